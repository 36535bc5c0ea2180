// Relights the real picture and lays the models over it, in linear light. See Layers in camera/video/layers.h.
#include "camera.glsl"
#include "relight.glsl"

uniform sampler2D picture;
uniform sampler2D backdrop;
uniform sampler2D layer;

layout(location = 0) out vec4 composite;
layout(location = 1) out vec4 fill;
layout(location = 2) out vec4 shadow;

// Linear up to the knee, so that the light can be measured there; above it, highlights roll off towards 1.
vec3 ToneMapped(vec3 light) {
  const float kKnee = 0.7;
  return min(light, kKnee) + (1 - kKnee) * (1 - exp(-max(light - kKnee, 0) / (1 - kKnee)));
}

void main() {
#ifdef MODELS
  vec4 models = texelFetch(layer, ivec2(gl_FragCoord.xy), 0);
#else
  const vec4 models = vec4(0);
#endif
  vec3 real = texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb;
  float uncovered = 1 - models.a;
#ifdef BACKDROP
  vec3 behind = texelFetch(backdrop, ivec2(gl_FragCoord.xy), 0).rgb;
  vec3 shadowed = Encode(ToneMapped(behind));
  vec3 whole = Encode(ToneMapped(models.rgb + uncovered * behind));
#else
  mat2x3 decoded = Decode(real);
  vec3 light = mix(decoded[0], max(decoded[0], clipped), smoothstep(0.965, 0.99, real));
  vec3 from_scene = max(light - veil, 0);
  vec3 relighting = Relighting(from_scene / Falloff());
  if (models.a == 0 && relighting == vec3(1)) {
    composite = vec4(real, 1);
    fill = vec4(0);
    shadow = vec4(1);
    return;
  }
  vec3 relit = max(light + (relighting - 1) * from_scene, min(light, black));
  vec3 shadowed = Encode(relit) + decoded[1];
  vec3 whole = shadowed;
  if (models.a > 0) {
    vec3 own = NoDarkerThan(black, Falloff() * gain * models.rgb / models.a + veil);
    whole = Encode(models.a * own + uncovered * relit) + uncovered * decoded[1];
  }
  vec3 grain_here = MissingGrain(uncovered * min(shadowed / max(real, 1e-3) + step(real, vec3(0)), 1));
  grain_here *= 1 - smoothstep(0.99, 1, whole);
  shadowed += uncovered * grain_here;
  whole = clamp(whole + grain_here, 0, 1);
#endif
  composite = vec4(whole, 1);
#ifdef LAYERS
  // A fill cannot subtract, so the shadow never leaves more than the composite has.
  vec3 left = clamp(min(shadowed, whole / max(uncovered, 1e-6)), vec3(0), real);
  shadow = vec4(mix(left / max(real, 1e-6), vec3(1), equal(real, vec3(0))), 1);
  fill = vec4(whole - uncovered * left, models.a);
#endif
}
