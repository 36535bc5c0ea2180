// One model as the sun sees it; see SunMap in passes/actor.h.
uniform mat4x3 sun_from_world;
uniform sampler2D sun_depth;
uniform sampler2D sun_glass;
uniform sampler2D real_sun;
uniform float sun_map_depth_m;
uniform float sun_map_texel_m;

vec3 InSunMap(vec3 point) { return sun_from_world * vec4(point, 1); }

// How far towards the sun an opaque surface lies, in metres; 0 if there is none.
float BlockerDistance(vec3 at) {
  float depth = textureLod(sun_depth, at.xy, 0).r;
  return depth > 0 ? max(depth - at.z, 0) * sun_map_depth_m : 0;
}

float GlassShare(vec3 at) {
  vec4 glass = textureLod(sun_glass, at.xy, 0);
  return glass.a > at.z + 0.01 ? glass.r : 1;
}

// See RealSunShare in real/real_shadows.h.
float RealSunShare(vec3 at) {
  vec2 beam = textureLod(real_sun, at.xy, 0).rg;
  return min(at.z, 0.99) < beam.g ? beam.r : 1;
}
