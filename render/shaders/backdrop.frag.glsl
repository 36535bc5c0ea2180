// A panorama as the surroundings. Its lower half lies on the ground, as seen from where it was shot.
#include "relight.glsl"
#include "sphere_map.glsl"

uniform sampler2D panorama;
uniform float panorama_height;

out vec4 radiance_and_nearness;

void main() {
  vec3 ray = RayAt(gl_FragCoord.xy);
  float nearness = GroundNearness(ray);
  vec2 at = SphereCoordinates(ray + nearness * (eye - vec3(0, 0, panorama_height)));
  float level = log2(max(textureSize(panorama, 0).x / (2 * kPi * focal_length), 1));
  vec3 radiance = textureLod(panorama, at, level).rgb;
  radiance_and_nearness = vec4(radiance * (nearness > 0 ? Relighting(radiance) : vec3(1)), nearness);
}
