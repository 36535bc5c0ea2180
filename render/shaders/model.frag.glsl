// Shades a model. The sun's light is kept apart until its shadows are known.
#include "spot.glsl"
#include "sun_map.glsl"
#include "surface.glsl"

uniform int screen_door_seed;
uniform sampler2D cut_surface;  // See cut_resolve.frag.glsl.
uniform int operand;
uniform vec3 sun;
uniform vec3 sun_irradiance;

layout(location = 0) out vec4 ambient_light;
layout(location = 1) out vec4 sunlight;
layout(location = 2) out vec4 normal;
layout(location = 3) out vec4 spot_light;

// Bayer's order within each 4 x 4 tile, started at a random point for each tile and triangle: one surface
// covers its exact share, and several hide each other as chance would.
float ScreenDoorThreshold() {
  uvec2 pixel = uvec2(gl_FragCoord.xy);
  uint mixed = pixel.x ^ pixel.y;
  uint order = (mixed & 1) << 3 | (pixel.y & 1) << 2 | (mixed & 2) | (pixel.y & 2) >> 1;
  uint hash = (pixel.x >> 2) * 0x9E3779B1u + (pixel.y >> 2) * 0x85EBCA77u +
              uint(gl_PrimitiveID + screen_door_seed) * 0xC2B2AE3Du;
  hash = (hash ^ hash >> 15) * 0x2C1B3C6Du;
  hash = (hash ^ hash >> 13) * 0x297A2D39u;
  return fract(order / 16.0 + (hash >> 8) / 16777216.0);
}

void main() {
  Surface surface = FindSurface();
#ifdef CUT
  vec2 first = texelFetch(cut_surface, ivec2(gl_FragCoord.xy), 0).rg;
  if (first.g != operand || abs(gl_FragCoord.z - first.r) > 1e-4 * first.r) discard;
#endif
#ifdef SCREEN_DOOR
  if (surface.opacity <= ScreenDoorThreshold()) discard;
#endif
  ambient_light = vec4(AmbientRadiance(surface), 1);
  normal = vec4(surface.normal, 0);
#ifdef SUN
  sunlight = vec4(Lit(surface, sun, sun_irradiance) * RealSunShare(InSunMap(point)), 1);
#endif
#ifdef SPOT
  spot_light = vec4(Lit(surface, ToSpot(point), SpotIrradiance(point)), 1);
#endif
}
