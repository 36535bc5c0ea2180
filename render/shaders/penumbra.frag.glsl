// Softens the shadow volumes' hard shadow. Another point of the sun's disc would shift it along the receiver,
// so the mean over those shifts is the share of the disc in view.
#include "receiver.glsl"

uniform sampler2D hard;
uniform sampler2D by_maps;

out vec4 share;

void main() {
  vec4 found = texelFetch(by_maps, ivec2(gl_FragCoord.xy), 0);
  vec2 lit = 1e-3 * vec2(texelFetch(hard, ivec2(gl_FragCoord.xy), 0).r, 1);  // The sum and the count.
  if (found == vec4(1, 0, 0, 1) && lit.x > 0) discard;  // In full sun, as the target was cleared.

  Receiver receiver;
  FindReceiver(receiver);
  vec3 centre = pixel_from_ray * (receiver.point - eye);
  mat2x3 along = pixel_from_ray * receiver.along * -found.g;
  // A penumbra under a pixel wide is widened to one, which antialiases the edge.
  float width = length(along[0].xy - along[0].z * gl_FragCoord.xy) * receiver.nearness;
  float blur = max(antialias_pixels - width, 0);
  int count = found.g >= 0 ? 0 : width < 1.5 ? kPenumbraSamples / 2 : kPenumbraSamples;
  Disc disc = StartDisc(count);
  for (int i = 0; i < count; ++i) {
    vec2 step = NextPoint(disc);
    vec3 tap = centre + along * step;
    vec2 pixel = clamp(tap.xy / tap.z + blur * step, vec2(0.5), view_size - 0.5);
    bool same_surface = abs(texelFetch(receiver_depth, ivec2(pixel), 0).r / kNearPlane * tap.z - 1) < 0.03;
    if (same_surface) lit += vec2(textureLod(hard, pixel / textureSize(hard, 0), 0).r, 1);
  }
  share = vec4(min(lit.x / lit.y, found.r) * found.a);
}
