#include "ambient_cube.glsl"
#include "view.glsl"

uniform sampler2D real_things;     // Nearness; 0 on the ground and the sky.
uniform sampler2D real_receivers;  // Normal, and the share of the sun that arrives.
uniform sampler2D real_occluders;  // See RealScene in real/real_scene.h.
uniform vec3 ground_normal;

float GroundNearness(vec3 ray) { return max(-dot(ground_normal, ray) / dot(ground_normal, eye), 0); }

float ThingNearness() { return texelFetch(real_things, ivec2(gl_FragCoord.xy), 0).r; }

// 0 on the sky.
float RealNearness() {
  float thing = ThingNearness();
  return thing > 0 ? thing : GroundNearness(RayAt(gl_FragCoord.xy));
}

// What may hide the models at a point of the picture. Each of the four still pixels around it has a vote, which
// smooths their edges; a mover has a soft outline of its own.
struct Occluders {
  vec4 nearness;
  vec2 between;
  vec2 mover;  // Its nearness, and the share of the pixel that it covers.
};

Occluders OccludersAt(vec2 pixel) {
  vec2 corner = clamp(round(pixel), vec2(1), view_size - 1);
  return Occluders(textureGather(real_occluders, corner / textureSize(real_occluders, 0)),
                   clamp(pixel - corner + 0.5, 0, 1), texelFetch(real_occluders, ivec2(gl_FragCoord.xy), 0).gb);
}

float Unhidden(Occluders occluders, float nearness) {
  vec4 shown = step(occluders.nearness, vec4(nearness));
  vec2 between = occluders.between;
  float past_mover = occluders.mover.x > nearness ? 1 - occluders.mover.y : 1;
  return past_mover * mix(mix(shown.w, shown.z, between.x), mix(shown.x, shown.y, between.x), between.y);
}
