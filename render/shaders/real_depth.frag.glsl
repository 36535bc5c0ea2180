#include "real.glsl"

void main() { gl_FragDepth = kNearPlane * RealNearness(); }
