// Averages the samples of the models within one pixel of the picture.
#include "real.glsl"

uniform ivec2 origin;  // The picture's pixel at the samples' top left.
uniform int samples;
uniform sampler2D depth;
uniform sampler2D ambient_light;
uniform sampler2D sunlight;
uniform sampler2D sun_kept;

out vec4 layer;

// The share of a sample that no real thing hides. Its four nearest real pixels vote, which smooths the edge.
float Unhidden(vec4 real_nearness, vec2 between, float nearness) {
  vec4 shown = step(real_nearness, vec4(nearness));
  return mix(mix(shown.w, shown.z, between.x), mix(shown.x, shown.y, between.x), between.y);
}

void main() {
  layer = vec4(0);
  ivec2 first = (ivec2(gl_FragCoord.xy) - origin) * samples;
  for (int row = 0; row < samples; ++row) {
    for (int column = 0; column < samples; ++column) {
      ivec2 texel = first + ivec2(column, row);
      float nearness = texelFetch(depth, texel, 0).r / kNearPlane;
      if (nearness == 0) continue;
      vec3 colour = texelFetch(ambient_light, texel, 0).rgb;
#ifdef SUN
      colour += texelFetch(sunlight, texel, 0).rgb * texelFetch(sun_kept, texel, 0).r;
#endif
      vec2 pixel = origin + (texel + 0.5) / samples;
      vec4 real_nearness = textureGather(real_things, round(pixel) / textureSize(real_things, 0));
      layer += vec4(colour, 1) * Unhidden(real_nearness, pixel - round(pixel) + 0.5, nearness);
    }
  }
  layer /= samples * samples;
}
