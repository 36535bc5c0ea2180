#include "irradiance_map.glsl"
#include "view.glsl"

uniform mat4x3 world_from_model;
uniform vec3 shown_side;  // The ground's normal, or its opposite.
uniform sampler2D atlas;
uniform int back_rows;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 texture_coordinates;
layout(location = 3) in vec4 colour;
layout(location = 4) in vec3 texel_and_plane;
layout(location = 5) in vec3 resting_normal;

out vec3 point;
out vec3 vertex_normal;
out vec2 uv;
out vec4 vertex_colour;
out vec3 in_atlas;
out vec4 front_light;
out vec4 back_light;
out vec3 front_turning;
out vec3 back_turning;

// The light of a surface that an animation has turned, over that which the atlas holds for it at rest.
vec3 Turning(float side) {
  return (UnshadowedIrradiance(side * vertex_normal) + 1e-6) /
         (UnshadowedIrradiance(side * mat3(world_from_model) * resting_normal) + 1e-6);
}

void main() {
  point = world_from_model * vec4(position, 1);
  vertex_normal = mat3(world_from_model) * normal;
  uv = texture_coordinates;
  vertex_colour = colour;
  in_atlas = texel_and_plane;
  front_light = texelFetch(atlas, ivec2(texel_and_plane.xy), 0);
#ifdef TWO_SIDED
  back_light = texelFetch(atlas, ivec2(texel_and_plane.xy) + ivec2(0, back_rows), 0);
#endif
#ifdef ANIMATED
  front_turning = Turning(1);
  back_turning = Turning(-1);
#endif
  gl_Position = ClipPosition(point);
  gl_ClipDistance[0] = dot(point, shown_side) + 1e-3;  // The ground hides what is under it.
}
