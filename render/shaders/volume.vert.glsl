#include "view.glsl"

uniform mat4x3 world_from_model;
uniform vec4 light;  // A point with w = 1, or a direction with w = 0.
uniform float near_push;
uniform float far_push;

layout(location = 0) in vec4 position_and_end;

void main() {
  vec3 point = world_from_model * vec4(position_and_end.xyz, 1);
  vec3 away = normalize(light.w * point - light.xyz);
  gl_Position = ClipPosition(point + away * mix(near_push, far_push, position_and_end.w));
}
