#include "view.glsl"

uniform sampler2D real_things;     // Nearness; 0 on the ground and the sky.
uniform sampler2D real_receivers;  // Normal, and the share of the sun that arrives.
uniform vec3 ground_normal;

float GroundNearness(vec3 ray) { return max(-dot(ground_normal, ray) / dot(ground_normal, eye), 0); }

float ThingNearness() { return texelFetch(real_things, ivec2(gl_FragCoord.xy), 0).r; }

// 0 on the sky.
float RealNearness() {
  float thing = ThingNearness();
  return thing > 0 ? thing : GroundNearness(RayAt(gl_FragCoord.xy));
}

// The irradiance on a surface, from that on the six faces of a cube.
vec3 FromCube(vec3 cube[6], vec3 normal) {
  vec3 share = normal * normal;
  return share.x * (normal.x > 0 ? cube[0] : cube[1]) + share.y * (normal.y > 0 ? cube[2] : cube[3]) +
         share.z * (normal.z > 0 ? cube[4] : cube[5]);
}

// The four real pixels around a point of the picture. Each votes on what is hidden, which smooths the edge.
struct Occluders {
  vec4 nearness;
  vec2 between;
};

Occluders OccludersAt(vec2 pixel) {
  vec2 corner = clamp(round(pixel), vec2(1), view_size - 1);
  return Occluders(textureGather(real_things, corner / textureSize(real_things, 0)), clamp(pixel - corner + 0.5, 0, 1));
}

float Unhidden(Occluders occluders, float nearness) {
  vec4 shown = step(occluders.nearness, vec4(nearness));
  vec2 between = occluders.between;
  return mix(mix(shown.w, shown.z, between.x), mix(shown.x, shown.y, between.x), between.y);
}
