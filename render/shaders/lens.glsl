// See Defocus in passes/depth_of_field.h.
#include "pi.glsl"

uniform float focus_nearness;
uniform float radius_per_nearness;
uniform float radius_limit;

// A blur is sampled on a grid of up to this many steps from its centre.
const int kMostSteps = 8;

float BlurRadius(float nearness) { return min(radius_per_nearness * abs(nearness - focus_nearness), radius_limit); }

// The share of a sample's light that its blur puts `offset` away, all in steps of the grid.
float Spread(float radius, vec2 offset) {
  radius = max(radius, 0.5);
  return clamp(radius + 0.5 - length(offset), 0, 1) / (kPi * (radius * radius - 0.25) + 1);
}
