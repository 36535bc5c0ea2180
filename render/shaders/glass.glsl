// A linked list of blended fragments for each sample, nearest first. Fragments count from 1; 0 ends a list.
struct Fragment {
  float nearness;
  uint red_green;
  uint blue_opacity;
};

layout(std430, binding = 0) coherent buffer Links {
  uint used;
  uint links[];  // The head of each list, then the successor of each fragment.
};
layout(std430, binding = 1) coherent buffer Fragments { Fragment fragments[]; };

uniform int list_columns;
uniform int list_count;
uniform int capacity;

uint HeadOf(ivec2 sample_at) { return sample_at.y * list_columns + sample_at.x; }
uint LinkAfter(uint fragment) { return list_count + fragment; }

vec4 ColourOf(Fragment fragment) {
  return vec4(unpackHalf2x16(fragment.red_green), unpackHalf2x16(fragment.blue_opacity));
}
