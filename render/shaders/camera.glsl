// See CameraModel in camera/camera_model.h, and Look in real/look.h.
#include "view.glsl"

uniform sampler2D decoding;  // For each 8-bit value: its light, and what encoding that light again leaves over.
uniform sampler2D encoding;  // By the square root of the light.
uniform vec3 veil;
uniform float vignetting;

uniform vec3 black;
uniform vec3 clipped;
uniform sampler2D noise;  // Four channels, each of variance 1.
uniform ivec2 noise_shift;
uniform vec2 grain;  // Grey and colour.

mat2x3 Decode(vec3 value) {
  ivec3 level = ivec3(255 * value + 0.5);
  return transpose(mat3x2(texelFetch(decoding, ivec2(level.r, 0), 0).rg, texelFetch(decoding, ivec2(level.g, 0), 0).rg,
                          texelFetch(decoding, ivec2(level.b, 0), 0).rg));
}

vec3 Encode(vec3 light) {
  ivec3 at = ivec3(sqrt(clamp(light, 0, 1)) * (textureSize(encoding, 0).x - 1) + 0.5);
  return vec3(texelFetch(encoding, ivec2(at.r, 0), 0).r, texelFetch(encoding, ivec2(at.g, 0), 0).r,
              texelFetch(encoding, ivec2(at.b, 0), 0).r);
}

float Falloff() {
  vec2 offset = gl_FragCoord.xy - view_size / 2;
  vec2 corner = (view_size - 1) / 2;
  return 1 - vignetting * dot(offset, offset) / max(dot(corner, corner), 1);
}

// Light that is well above the floor stays as it is.
vec3 NoDarkerThan(vec3 floor_light, vec3 light) {
  vec3 overlap = max(2 * floor_light - light, 0);
  return light + overlap * overlap / (4 * floor_light + 1e-9);
}

// The noise that a pixel lacks when only the share `kept` of the real one is left.
vec3 MissingGrain(vec3 kept) {
  vec4 random = texelFetch(noise, (ivec2(gl_FragCoord.xy) + noise_shift) & (textureSize(noise, 0) - 1), 0);
  return (grain.x * random.a + grain.y * random.rgb) * sqrt(max(1 - kept * kept, 0));
}
