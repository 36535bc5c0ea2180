// A surface on which the sun's shadows fall, and the plane that touches it.
#include "disc.glsl"
#include "view.glsl"

uniform sampler2D receiver_depth;
uniform sampler2D receiver_normals;
uniform vec3 sun;
uniform float antialias_pixels;

const float kSunRadius = 0.265 * kPi / 180;
const int kPenumbraSamples = 16;

struct Receiver {
  vec3 point;
  vec3 normal;
  mat2x3 along;  // From a step across the sunbeams to the step on the plane that it shades.
  float nearness;
};

// False where there is no surface, or it faces away from the sun.
bool FindReceiver(out Receiver receiver) {
  receiver.nearness = texelFetch(receiver_depth, ivec2(gl_FragCoord.xy), 0).r / kNearPlane;
  receiver.normal = texelFetch(receiver_normals, ivec2(gl_FragCoord.xy), 0).xyz;
  receiver.point = eye + RayAt(gl_FragCoord.xy) / receiver.nearness;
  vec3 across = normalize(cross(sun, abs(sun.z) < 0.9 ? vec3(0, 0, 1) : vec3(1, 0, 0)));
  vec3 up = cross(sun, across);
  vec3 slide = sun / max(dot(receiver.normal, sun), 0.05);
  receiver.along = mat2x3(across - slide * dot(across, receiver.normal), up - slide * dot(up, receiver.normal));
  return receiver.nearness > 0 && dot(receiver.normal, sun) > -0.3;
}
