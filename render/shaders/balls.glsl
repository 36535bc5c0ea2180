// Balls that hide as much of the sky as a model, from what has no shadowing plane of it.
#include "ambient_cube.glsl"

uniform vec4 balls[32];
uniform int ball_count;
uniform vec3 lost[6];

// The irradiance that a surface loses to them.
vec3 LostToBalls(vec3 point, vec3 normal) {
  vec4 hidden = vec4(0, 0, 1e-9, 0);  // Their mean direction, and the share of the view that they take.
  for (int i = 0; i < ball_count; ++i) {
    vec3 offset = balls[i].xyz - point;
    float closeness = inversesqrt(dot(offset, offset) + 1e-12);
    float sine = min(balls[i].w * closeness, 1);
    hidden += sine * sine * max(dot(normal, offset) * closeness, 0) * vec4(offset * closeness, 1);
  }
  return (1 - exp(-hidden.w)) * FromCube(lost, normalize(hidden.xyz));  // The balls overlap.
}
