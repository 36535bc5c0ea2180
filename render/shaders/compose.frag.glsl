// Relights the real picture and lays the models over it, in linear light.
#include "relight.glsl"

uniform sampler2D background;
uniform sampler2D layer;
uniform float layer_share;
uniform float gamma;

out vec4 composite;

#ifdef SRGB
vec3 Decode(vec3 value) {
  return mix(pow((value + 0.055) / 1.055, vec3(2.4)), value / 12.92, lessThanEqual(value, vec3(0.04045)));
}
vec3 Encode(vec3 light) {
  return mix(1.055 * pow(light, vec3(1 / 2.4)) - 0.055, 12.92 * light, lessThanEqual(light, vec3(0.0031308)));
}
#else
vec3 Decode(vec3 value) { return pow(max(value, 1e-9), vec3(gamma)); }
vec3 Encode(vec3 light) { return pow(max(light, 1e-30), vec3(1 / gamma)); }
#endif

// Linear up to the knee, so that the light can be measured there; above it, highlights roll off towards 1.
vec3 ToneMapped(vec3 light) {
  const float kKnee = 0.7;
  return min(light, kKnee) + (1 - kKnee) * (1 - exp(-max(light - kKnee, 0) / (1 - kKnee)));
}

void main() {
  vec4 models = layer_share * texelFetch(layer, ivec2(gl_FragCoord.xy), 0);
  vec3 real = texelFetch(background, ivec2(gl_FragCoord.xy), 0).rgb;
#ifdef BACKDROP
  composite = vec4(Encode(ToneMapped(models.rgb + (1 - models.a) * real)), models.a);
#else
  vec3 relighting = Relighting(Decode(real));
  bool untouched = models.a == 0 && relighting == vec3(1);
  composite = vec4(untouched ? real : Encode(models.rgb + (1 - models.a) * relighting * Decode(real)), models.a);
#endif
}
