// Follows a sample's ray through the solids, to where it first enters their combination. See Cut in model/model.h.
#include "fragment_lists.glsl"

// Bit masks of the operands.
uniform int added;
uniform int subtracted;
uniform int intersected;
uniform int ground;

out vec4 first;  // The depth of that surface, or 0, and its operand.

// Four bits for each operand count how often the ray has entered it, less how often it has left.
const uint kOutsideAll = 0x88888888u;

uint Crossing(Fragment fragment) { return (2 * fragment.second - 1) << 4 * fragment.first; }

bool IsInside(uint counts) {
  int inside = 0;
  for (int i = 0; i < 8; ++i) inside |= ((counts >> 4 * i & 15) != 8 ? 1 : 0) << i;
  bool in_solid = (inside & added) != 0 && (inside & subtracted) == 0 && (inside & intersected) == intersected;
  return ground == 0 ? in_solid : (inside & ground) != 0 && !in_solid;
}

void main() {
  // The ray ends outside all of them, which tells where it starts.
  uint head = links[HeadOf(ivec2(gl_FragCoord.xy))];
  uint counts = kOutsideAll;
  for (uint next = head; next != 0; next = links[LinkAfter(next)]) counts -= Crossing(fragments[next]);

  bool was_inside = IsInside(counts);
  const vec4 kNone = vec4(0, 8, 0, 0);
  vec4 front = kNone;
  first = kNone;
  for (uint next = head; next != 0;) {
    Fragment fragment = fragments[next];
    next = links[LinkAfter(next)];
    counts += Crossing(fragment);
    if (fragment.second == 1 && fragment.first < front.g) front.rg = vec2(fragment.nearness, fragment.first);
    // Faces that are flush with each other are crossed at once.
    if (next != 0 && fragment.nearness - fragments[next].nearness < 1e-4 * abs(fragment.nearness)) continue;
    bool is_inside = IsInside(counts);
    if (is_inside && !was_inside) {
      first = front;
      break;
    }
    was_inside = is_inside;
    front = kNone;
  }
#ifdef DEPTH
  gl_FragDepth = first.r;
#endif
}
