// Opaque surfaces leave only their depth; panes also what they let through.
#include "material.glsl"

out vec4 glass;

void main() { glass = vec4(vec3(1 - ColourAndOpacity().a), gl_FragCoord.z); }
