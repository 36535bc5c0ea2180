// Averages the samples of the models within one pixel of the picture.
#include "real.glsl"
#ifdef GLASS
#include "fragment_lists.glsl"
#endif

uniform ivec2 origin;  // The picture's pixel at the samples' top left.
uniform int samples;
uniform sampler2D depth;
uniform sampler2D ambient_light;
uniform sampler2D sunlight;
uniform sampler2D sun_kept;
uniform sampler2D spot_light;
uniform sampler2D spot_kept;

layout(location = 0) out vec4 layer;
layout(location = 1) out vec4 nearest;

vec3 OpaqueRadiance(ivec2 texel) {
  vec3 radiance = texelFetch(ambient_light, texel, 0).rgb;
#ifdef SUN
  radiance += texelFetch(sunlight, texel, 0).rgb * texelFetch(sun_kept, texel, 0).r;
#endif
#ifdef SPOT
  radiance += texelFetch(spot_light, texel, 0).rgb * texelFetch(spot_kept, texel, 0).r;
#endif
  return radiance;
}

// Lays a surface behind what a sample has so far.
void Add(vec4 colour, float nearness, Occluders occluders, inout vec4 sum) {
#ifndef LENS  // A lens blurs the models first.
  colour.a *= Unhidden(occluders, nearness);
#endif
  sum += (1 - sum.a) * colour.a * vec4(colour.rgb, 1);
  nearest = max(nearest, nearness);
}

void main() {
  layer = vec4(0);
  nearest = vec4(0);
  ivec2 first = (ivec2(gl_FragCoord.xy) - origin) * samples;
  ivec2 texel = first;
  for (int i = 0; i < samples * samples; ++i) {
    Occluders occluders = OccludersAt(origin + (texel + 0.5) / samples);
    vec4 sum = vec4(0);
#ifdef GLASS
    for (uint next = links[HeadOf(texel)]; next != 0; next = links[LinkAfter(next)]) {
      Add(ColourOf(fragments[next]), fragments[next].nearness, occluders, sum);
    }
#endif
    float nearness = texelFetch(depth, texel, 0).r / kNearPlane;
    if (nearness > 0) Add(vec4(OpaqueRadiance(texel), 1), nearness, occluders, sum);
    layer += sum / (samples * samples);
    texel = texel.x + 1 < first.x + samples ? texel + ivec2(1, 0) : ivec2(first.x, texel.y + 1);
  }
}
