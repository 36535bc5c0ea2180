// The share of its ambient light that the real ground keeps beside one model, from its shadowing plane.
#include "ground_plane.glsl"
#include "real.glsl"

uniform mat4x3 model_from_world;
uniform sampler2D ground_sky;

out vec4 kept;

void main() {
  vec3 ray = RayAt(gl_FragCoord.xy);
  float nearness = GroundNearness(ray);
  vec2 in_model = (model_from_world * vec4(eye + ray / max(nearness, 1e-9), 1)).xy;
  if (ThingNearness() > 0 || PlaneFade(in_model) == 0) discard;
  kept = textureLod(ground_sky, PlaneCoordinates(in_model), 0);
}
