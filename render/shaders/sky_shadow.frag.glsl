// The share of its ambient light that a real pixel keeps beside one model. The ground reads it from the
// shadowing plane. Walls and boxes have no plane, so for them the model is a few balls.
#include "ground_plane.glsl"
#include "real.glsl"

uniform mat4x3 model_from_world;
uniform sampler2D ground_sky;
uniform vec4 balls[8];
uniform vec3 ambient[6];
uniform vec3 lost[6];

out vec4 kept;

void main() {
  float nearness = RealNearness(gl_FragCoord.xy);
  vec3 point = eye + RayAt(gl_FragCoord.xy) / max(nearness, 1e-6);
  vec3 normal = texelFetch(real_receivers, ivec2(gl_FragCoord.xy), 0).xyz;
  vec2 in_model = (model_from_world * vec4(point, 1)).xy;
  float fade = nearness > 0 && normal != vec3(0) ? PlaneFade(in_model) : 0;
  kept = vec4(1);
  if (fade == 0) return;

  if (abs(dot(point, ground_normal)) < 0.12 && normal.z > 0.7) {
    kept.rgb = textureLod(ground_sky, PlaneCoordinates(in_model), 0).rgb;
    return;
  }
  vec4 hidden = vec4(0, 0, 1e-9, 0);  // The mean direction of the model, and the share of the view it takes.
  for (int i = 0; i < balls.length(); ++i) {
    vec3 offset = balls[i].xyz - point;
    float inverse_distance = inversesqrt(dot(offset, offset));
    float sine = min(balls[i].w * inverse_distance, 1);
    hidden += sine * sine * max(dot(normal, offset) * inverse_distance, 0) * vec4(offset * inverse_distance, 1);
  }
  float share = fade * (1 - exp(-hidden.w));  // The balls overlap.
  kept.rgb = clamp(1 - share * FromCube(lost, normalize(hidden.xyz)) / (FromCube(ambient, normal) + 1e-6), 0, 1000);
}
