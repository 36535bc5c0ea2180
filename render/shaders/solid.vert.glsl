// A model's bare surface.
#include "view.glsl"

uniform mat4x3 world_from_model;
uniform vec3 ground_normal;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

out vec3 point;
out vec3 vertex_normal;

void main() {
  point = world_from_model * vec4(position, 1);
  vertex_normal = mat3(world_from_model) * normal;
  gl_Position = ClipPosition(point);
  gl_ClipDistance[0] = dot(point, ground_normal) + 1e-3;
}
