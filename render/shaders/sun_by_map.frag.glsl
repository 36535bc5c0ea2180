// Reads one model's sun map. For a closed model it only finds how wide the penumbra is, from the distance to
// the caster. For an open one it also averages the map over that width.
#include "receiver.glsl"
#include "sun_map.glsl"

// Red: the share of the sun past an open model. Green: minus the penumbra's radius in metres, or 0 where the
// hard shadow is right. Alpha: the share through glass.
out vec4 found;

void main() {
  Receiver receiver;
  if (!FindReceiver(receiver)) discard;
  found = vec4(1, 0, 0, 1);
  vec3 at = InSunMap(receiver.point + 1.5 * sun_map_texel_m * receiver.normal);
  mat2x3 along = mat3(sun_from_world) * receiver.along;
  float slant = max(abs(dot(receiver.normal, normalize(receiver.point - eye))), 0.2);
  float blur = antialias_pixels / (receiver.nearness * focal_length * slant);
  float reach = max(1 - at.z, 0) * sun_map_depth_m * kSunRadius + 2 * sun_map_texel_m + blur;

  vec2 margin = reach * vec2(length(vec2(along[0].x, along[1].x)), length(vec2(along[0].y, along[1].y)));
  if (any(greaterThan(abs(at.xy - 0.5), 0.5 + margin))) discard;

  const int kSearch = 6;
  float nearest = BlockerDistance(at);
  vec2 blockers = vec2(nearest, nearest > 0);  // Their distances and their number.
  for (int i = 0; i < kSearch; ++i) {
    float angle = 2 * kPi * i / kSearch;
    float blocker = BlockerDistance(at + along * (reach * vec2(cos(angle), sin(angle))));
    blockers += vec2(blocker, blocker > 0);
  }
  bool on_edge = blockers.y > 0 && blockers.y <= kSearch;
  float radius = on_edge ? blockers.x / blockers.y * kSunRadius + 1e-4 : 0;
#ifdef OPEN
  radius = max(radius, max(sun_map_texel_m, blur * slant));
  found.r = blockers.y > 0 ? 0 : 1;
  Disc disc = StartDisc(2 * kPenumbraSamples);
  for (int i = 0; i < (on_edge ? 2 * kPenumbraSamples : 0); ++i) {
    vec3 tap = at + along * (radius * NextPoint(disc));
    found.r += BlockerDistance(tap) > 0 ? 0 : 0.5 / kPenumbraSamples;
  }
#else
  found.g = radius * receiver.nearness * focal_length + antialias_pixels > 0.5 ? -radius : 0;
#endif
#ifdef GLASS
  found.a = GlassShare(at);
#endif
}
