// See planes/irradiance_map.h.
#include "sphere_map.glsl"

uniform sampler2D irradiance_map;

vec3 UnshadowedIrradiance(vec3 normal_in_world) {
  vec2 size = textureSize(irradiance_map, 0);
  return textureLod(irradiance_map, (SphereCoordinates(normal_in_world) * (size - 1) + 0.5) / size, 0).rgb;
}
