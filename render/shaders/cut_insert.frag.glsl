// Keeps each place where a sample's ray crosses the surface of a solid.
#include "fragment_lists.glsl"

uniform int operand;

void main() { Insert(Fragment(gl_FragCoord.z, operand, gl_FrontFacing ? 1 : 0)); }
