// The share of its ambient light that a real wall or box keeps beside one model. Having no shadowing plane, it
// sees the model as a few balls. It also gets less light from the ground where the model shadows that.
#include "balls.glsl"
#include "ground_plane.glsl"
#include "real.glsl"

uniform mat4x3 model_from_world;
uniform sampler2D ground_sky;
uniform sampler2D ground_all;
uniform float model_height;
uniform vec3 ambient[6];

out vec4 kept;

// The mean change of the ground before a wall, at six points that each take an equal part of its view.
vec3 GroundChange(vec3 in_model, vec3 normal) {
  const vec2 kAheadAndAside[3] = vec2[](vec2(0.5, 0.5), vec2(1.7, 0.6), vec2(2.6, 3.0));  // For a height of 1.
  vec2 ahead = max(in_model.z, 0) * normalize((mat3(model_from_world) * normal).xy + 1e-6);
  vec2 half_texel = 0.5 / textureSize(ground_all, 2);
  vec3 sum = vec3(0);
  for (int i = 0; i < 6; ++i) {
    vec2 step = kAheadAndAside[i / 2] * vec2(1, 1 - 2 * (i & 1));
    vec2 point = in_model.xy + step.x * ahead + step.y * vec2(-ahead.y, ahead.x);
    vec2 at = clamp(PlaneCoordinates(point), half_texel, 1 - half_texel);  // The texture repeats.
    sum += textureLod(ground_all, at, 2).rgb / kGroundLightUnit - 1;
  }
  return sum / 6;
}

void main() {
  float nearness = ThingNearness();
  vec3 point = eye + RayAt(gl_FragCoord.xy) / max(nearness, 1e-9);
  vec3 in_model = model_from_world * vec4(point, 1);
  float fade = PlaneFade(in_model.xy) * (1 - smoothstep(1.5, 2, in_model.z / model_height));
  if (fade == 0) discard;

  vec3 normal = texelFetch(real_receivers, ivec2(gl_FragCoord.xy), 0).xyz;
  vec3 change = GroundChange(in_model, normal) * ambient[5] * (1 - normal.z) / 2 - LostToBalls(point, normal);
  kept = vec4(clamp(1 + fade * change / (FromCube(ambient, normal) + 1e-6), 0, 1000), 1);
  bool is_bump = abs(dot(point, ground_normal)) < 0.12 && normal.z > 0.7;
  if (is_bump) kept = textureLod(ground_sky, PlaneCoordinates(in_model.xy), 0);
}
