// Shades a blended surface, and keeps it in the sample's list.
#include "fragment_lists.glsl"
#include "spot.glsl"
#include "sun_map.glsl"
#include "surface.glsl"

layout(early_fragment_tests) in;

uniform vec3 sun;
uniform vec3 sun_irradiance;

void main() {
  Surface surface = FindSurface();
  vec3 radiance = AmbientRadiance(surface);
#ifdef SUN
  vec3 at = InSunMap(point + 3 * sun_map_texel_m * surface.normal);
  if (BlockerDistance(at) == 0) radiance += Lit(surface, sun, sun_irradiance) * RealSunShare(at) * GlassShare(at);
#endif
#ifdef SPOT
  radiance += Lit(surface, ToSpot(point), SpotIrradiance(point));
#endif
  if (surface.opacity == 0) return;
  Insert(Fragment(gl_FragCoord.z / kNearPlane, packHalf2x16(radiance.rg), packHalf2x16(vec2(radiance.b, surface.opacity))));
}
