// A linked list of fragments for each sample, nearest first. Fragments count from 1; 0 ends a list.
struct Fragment {
  float nearness;
  uint first;   // Of glass, red and green; of a solid, which it is.
  uint second;  // Of glass, blue and opacity; of a solid, whether this is a front.
};

layout(std430, binding = 0) coherent buffer Links {
  uint used;
  uint links[];  // The head of each list, then the successor of each fragment.
};
layout(std430, binding = 1) coherent buffer Fragments { Fragment fragments[]; };

uniform ivec2 list_origin;
uniform int list_columns;
uniform int list_count;
uniform int capacity;

uint HeadOf(ivec2 sample_at) { return (sample_at.y - list_origin.y) * list_columns + sample_at.x - list_origin.x; }
uint LinkAfter(uint fragment) { return list_count + fragment; }

vec4 ColourOf(Fragment fragment) {
  return vec4(unpackHalf2x16(fragment.first), unpackHalf2x16(fragment.second));
}

// Ties go by content, so that the order of drawing never shows.
bool IsBefore(Fragment a, Fragment b) {
  if (a.nearness != b.nearness) return a.nearness > b.nearness;
  return a.first != b.first ? a.first > b.first : a.second > b.second;
}

// Puts a fragment at its place in this sample's list. No lock is taken: if another fragment gets there first, the
// search goes on from the same link.
void Insert(Fragment fragment) {
  if (gl_HelperInvocation) return;
  uint mine = atomicAdd(used, 1) + 1;
  if (mine > capacity) return;
  fragments[mine] = fragment;
  uint link = HeadOf(ivec2(gl_FragCoord.xy));
  uint next = links[link];
  for (bool inserted = false; !inserted;) {
    if (next != 0 && IsBefore(fragments[next], fragment)) {
      link = LinkAfter(next);
      next = links[link];
    } else {
      links[LinkAfter(mine)] = next;
      memoryBarrierBuffer();
      uint found = atomicCompSwap(links[link], next, mine);
      inserted = found == next;
      next = found;
    }
  }
}
