// See SphereMap in sphere_map.h.
vec2 SphereCoordinates(vec3 direction) {
  return vec2(0.5 - atan(direction.y, direction.x) / (2 * kPi), atan(length(direction.xy), direction.z) / kPi);
}
