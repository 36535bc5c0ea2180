// The ground's depth changes smoothly, so each pixel can average its own disc.
#include "lens.glsl"

uniform sampler2D backdrop;
uniform ivec2 last_pixel;

out vec4 blurred;

void main() {
  float radius = BlurRadius(texelFetch(backdrop, ivec2(gl_FragCoord.xy), 0).a);
  int steps = min(int(radius + 0.5), kMostSteps);
  float stride = max(radius / kMostSteps, 1);
  vec4 sum = vec4(0);
  for (int row = -steps; row <= steps; ++row) {
    for (int column = -steps; column <= steps; ++column) {
      ivec2 pixel = clamp(ivec2(gl_FragCoord.xy + stride * vec2(column, row)), ivec2(0), last_pixel);
      sum += Spread(radius / stride, vec2(column, row)) * vec4(texelFetch(backdrop, pixel, 0).rgb, 1);
    }
  }
  blurred = sum / sum.a;
}
