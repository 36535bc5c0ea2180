#include "real.glsl"
#include "spot.glsl"

uniform sampler2D sky_kept;
uniform sampler2D sun_kept;
uniform sampler2D spot_kept;
uniform sampler2D past_stand_ins;
uniform float shadow_density;
uniform vec3 ambient[6];
uniform vec3 gain;  // See RealLayer in passes/real_layer.h.
uniform vec3 sun;
uniform vec3 sun_irradiance;

// A real pixel's irradiance with the virtual things over that without. Where it is already in shadow the sun
// is in neither, so that no shadow is darkened twice.
vec3 Relighting(vec3 radiance) {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec4 receiver = texelFetch(real_receivers, pixel, 0);
  if (receiver.a < 0) return vec3(1);
  vec3 skylight = gain * FromCube(ambient, receiver.xyz) + 1e-6;
#ifdef STAND_INS
  receiver.a *= texelFetch(past_stand_ins, pixel, 0).r;
#endif
  // What is brighter than white could be in the shade is sunlit, whatever the map says.
  float sunlit = max(receiver.a, smoothstep(0.9, 1.2, kPi * radiance.g / skylight.g));
  vec3 sunlight = sun_irradiance * max(dot(receiver.xyz, sun), 0) * sunlit;
  vec3 change = skylight * (texelFetch(sky_kept, pixel, 0).rgb - 1);
#ifdef SUN
  change += sunlight * (texelFetch(sun_kept, pixel, 0).r - 1);
#endif
#ifdef DENSITY
  change = (sunlight + skylight) * (pow(max(1 + change / (sunlight + skylight), 1e-6), vec3(shadow_density)) - 1);
#endif
#ifdef SPOT
  vec3 point = eye + RayAt(gl_FragCoord.xy) / max(RealNearness(), 1e-6);
  float reached = texelFetch(spot_kept, pixel, 0).r;
  change += SpotIrradiance(point) * max(dot(receiver.xyz, ToSpot(point)), 0) * reached;
#endif
  return 1 + change / (sunlight + skylight);
}
