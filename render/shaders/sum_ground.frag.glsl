// The weighted sum of the ground plane's basis images, which hold only for a rigid model on the ground.
#include "balls.glsl"
#include "ground_plane.glsl"
#include "lights.glsl"
#include "sun_map.glsl"

uniform mat4x3 world_from_plane;
uniform vec3 sun_on_ground;
uniform float ball_share;  // How far the balls take the place of the basis images.

layout(location = 0) out vec4 sky_kept;
layout(location = 1) out vec4 all_kept;

void main() {
  vec2 coordinates = gl_FragCoord.xy / textureSize(basis, 0).xy;
  Gathered sums = GatherSky(vec3(0, 0, 1));
  vec3 without = sums.unshadowed + 1e-6;
  vec3 with = Irradiance(sums) + 1e-6;
#ifdef BALLS
  vec3 point = world_from_plane * vec4(PlanePoint(coordinates), 0, 1);
  with = mix(with, max(without - LostToBalls(point, vec3(0, 0, 1)), 0), ball_share);
#endif
  with = mix(without, with, PlaneFade(PlanePoint(coordinates)));
  sky_kept = vec4(min(with / without, 1000), 1);
#ifdef SUN
  for (int i = 0; i < 4; ++i) {
    vec2 quarter = coordinates + (vec2(i & 1, i >> 1) - 0.5) / textureSize(basis, 0).xy;
    vec3 at = InSunMap(world_from_plane * vec4(PlanePoint(quarter), 0, 1));
    vec3 sunlight = sun_on_ground * RealSunShare(at) / 4;
    without += sunlight;
    with += BlockerDistance(at) > 0 ? vec3(0) : sunlight;
  }
#endif
  all_kept = vec4(kGroundLightUnit * with / without, 1);
}
