#include "view.glsl"

uniform mat4x3 world_from_model;
uniform vec3 ground_normal;
uniform sampler2D atlas;
uniform int back_rows;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 texture_coordinates;
layout(location = 3) in vec4 colour;
layout(location = 4) in vec3 texel_and_plane;

out vec3 point;
out vec3 vertex_normal;
out vec2 uv;
out vec4 vertex_colour;
out vec3 in_atlas;
out vec4 front_light;
out vec4 back_light;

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
  gl_Position = ClipPosition(point);
  gl_ClipDistance[0] = dot(point, ground_normal) + 1e-3;  // The ground hides what is under it.
}
