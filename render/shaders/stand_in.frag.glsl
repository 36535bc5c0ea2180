// See StandInMap in real/real_scene.h.
#include "view.glsl"

in vec3 point;
in vec3 vertex_normal;

out vec4 surface;

void main() {
  vec3 normal = normalize(vertex_normal + 1e-9);
  surface = vec4(faceforward(normal, point - eye, normal), gl_FragCoord.z / kNearPlane);
}
