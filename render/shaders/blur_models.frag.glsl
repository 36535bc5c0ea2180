// Gathers what each pixel of the models spreads onto this one.
#include "lens.glsl"
#include "real.glsl"

uniform sampler2D layer;
uniform sampler2D layer_nearness;
uniform int widest;

out vec4 blurred;

int steps;
float stride;

ivec2 PixelAt(int column, int row) {
  return ivec2(clamp(gl_FragCoord.xy + stride * vec2(column, row), vec2(0), view_size - 0.5));
}

void main() {
  steps = min(widest, kMostSteps);
  stride = max(float(widest) / kMostSteps, 1);
  float own = texelFetch(layer_nearness, ivec2(gl_FragCoord.xy), 0).r;
  vec4 sum = vec4(0);
  float weights = 0;
  float nearness_sum = 0;
  for (int row = -steps; row <= steps; ++row) {
    for (int column = -steps; column <= steps; ++column) {
      float nearness = texelFetch(layer_nearness, PixelAt(column, row), 0).r;
      // What is behind this pixel's own surface cannot spread over it.
      float radius = nearness < own ? min(BlurRadius(nearness), BlurRadius(own)) : BlurRadius(nearness);
      float weight = nearness > 0 ? Spread(radius / stride, vec2(column, row)) : 0;
      sum += weight * texelFetch(layer, PixelAt(column, row), 0);
      weights += weight;
      nearness_sum += weight * nearness;
    }
  }
  // The gaps between the models weigh as much as the models around them, so that the weights add up to 1.
  float nearness = nearness_sum / max(weights, 1e-9);
  int gap_steps = weights > 0 ? min(int(BlurRadius(nearness) / stride + 0.5), steps) : -1;
  for (int row = -gap_steps; row <= gap_steps; ++row) {
    for (int column = -gap_steps; column <= gap_steps; ++column) {
      bool is_gap = texelFetch(layer_nearness, PixelAt(column, row), 0).r == 0;
      if (is_gap) weights += Spread(BlurRadius(nearness) / stride, vec2(column, row));
    }
  }
  blurred = sum / max(weights, own > 0 ? 1e-9 : 1) * Unhidden(OccludersAt(gl_FragCoord.xy), nearness);
}
