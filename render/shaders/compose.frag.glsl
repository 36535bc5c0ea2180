// Relights the real picture and lays the models over it, in linear light.
#include "relight.glsl"

uniform sampler2D picture;
uniform sampler2D layer;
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

void main() {
  vec4 models = texelFetch(layer, ivec2(gl_FragCoord.xy), 0);
  vec3 real = texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb;
  vec3 relighting = Relighting(Decode(real));
  bool untouched = models.a == 0 && relighting == vec3(1);
  composite = vec4(untouched ? real : Encode(models.rgb + (1 - models.a) * relighting * Decode(real)), models.a);
}
