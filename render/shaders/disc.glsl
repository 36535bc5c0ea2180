// Points that cover the unit disc evenly: a spiral of opposite pairs.
struct Disc {
  vec2 direction;
  int next;
  float area_a_point;
};

Disc StartDisc(int count) { return Disc(vec2(1, 0), 0, 1.0 / max(count, 1)); }

vec2 NextPoint(inout Disc disc) {
  const float kTurn = 2.39996323 / 2;  // Half of the golden angle.
  const mat2 kTurning = mat2(cos(kTurn), sin(kTurn), -sin(kTurn), cos(kTurn));
  vec2 point = sqrt((disc.next | 1) * disc.area_a_point) * disc.direction;
  disc.direction = (disc.next++ & 1) == 0 ? -disc.direction : kTurning * disc.direction;
  return point;
}
