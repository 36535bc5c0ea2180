// See SphereMap in sphere_map.h.
#include "pi.glsl"

vec2 SphereCoordinates(vec3 direction) {
  if (direction.xy == vec2(0)) direction.x = 1e-12;  // atan(0, 0) is undefined.
  return vec2(0.5 - atan(direction.y, direction.x) / (2 * kPi), atan(length(direction.xy), direction.z) / kPi);
}
