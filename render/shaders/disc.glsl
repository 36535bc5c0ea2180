// The i-th of `count` points that cover the unit disc evenly, in opposite pairs.
vec2 DiscPoint(int i, int count) {
  const float kGoldenAngle = 2.39996323;
  float pair = float(i >> 1);
  float angle = pair * kGoldenAngle / 2 + float(i & 1) * 3.14159265;
  return sqrt((2 * pair + 1) / count) * vec2(cos(angle), sin(angle));
}
