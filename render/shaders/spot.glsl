// See SpotLight in stage.h.
uniform vec3 spot_position;
uniform vec3 spot_axis;
uniform vec2 spot_cosines;  // Where its cone ends, and where it is full.
uniform vec3 spot_intensity;

vec3 ToSpot(vec3 point) { return normalize(spot_position - point); }

// On a surface that faces the lamp.
vec3 SpotIrradiance(vec3 point) {
  vec3 offset = spot_position - point;
  float cone = smoothstep(spot_cosines.x, spot_cosines.y, -dot(ToSpot(point), spot_axis));
  return spot_intensity * cone / max(dot(offset, offset), 1e-4);
}
