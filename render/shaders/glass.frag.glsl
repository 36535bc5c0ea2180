// Shades a blended surface, and inserts it at its place in the sample's list. No lock is taken: if another
// fragment gets there first, the search goes on from the same link.
#include "glass.glsl"
#include "spot.glsl"
#include "sun_map.glsl"
#include "surface.glsl"

layout(early_fragment_tests) in;

uniform vec3 sun;
uniform vec3 sun_irradiance;

// Ties go by colour, so that the order of drawing never shows.
bool IsBefore(Fragment a, Fragment b) {
  if (a.nearness != b.nearness) return a.nearness > b.nearness;
  return a.red_green != b.red_green ? a.red_green > b.red_green : a.blue_opacity > b.blue_opacity;
}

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
  if (gl_HelperInvocation || surface.opacity == 0) return;

  uint mine = atomicAdd(used, 1) + 1;
  if (mine > capacity) return;
  Fragment fragment = Fragment(gl_FragCoord.z / kNearPlane, packHalf2x16(radiance.rg),
                               packHalf2x16(vec2(radiance.b, surface.opacity)));
  fragments[mine] = fragment;
  uint link = HeadOf(ivec2(gl_FragCoord.xy));
  uint next = links[link];
  for (bool inserted = false; !inserted;) {
    if (next != 0 && IsBefore(fragments[next], fragment)) {
      link = LinkAfter(next);
      next = links[link];
    } else {
      links[LinkAfter(mine)] = next;
      memoryBarrierBuffer();
      uint found = atomicCompSwap(links[link], next, mine);
      inserted = found == next;
      next = found;
    }
  }
}
