// The weighted sum of the basis images of a model's planes and vertices.
#include "balls.glsl"
#include "ground_plane.glsl"
#include "irradiance_map.glsl"
#include "lights.glsl"

uniform sampler2D positions;
uniform sampler2D normals;
uniform sampler2D ground_all;
uniform float lift;  // Of the model above the ground, in its own units.
uniform mat4x3 world_from_model;

out vec4 irradiance_and_openness;

void main() {
  vec3 position = texelFetch(positions, ivec2(gl_FragCoord.xy), 0).xyz;
  vec3 normal = texelFetch(normals, ivec2(gl_FragCoord.xy), 0).xyz;
  int side = textureSize(ground_all, 1).x;
  Gathered sums = GatherSky(normal);
  for (int layer = kSkyLights / 4; layer < kSkyLights / 2; ++layer) {
    vec4 shares = texelFetch(basis, ivec3(gl_FragCoord.xy, layer), 0);
    for (int k = 0; k < 4; ++k) {
      vec3 direction = lights[4 * layer + k].direction.xyz;
      vec2 on_ground = position.xy - direction.xy / direction.z * max(position.z + lift, 0);
      ivec2 texel = clamp(ivec2(PlaneCoordinates(on_ground) * side), ivec2(0), ivec2(side - 1));
      vec3 change = texelFetch(ground_all, texel, 1).rgb / kGroundLightUnit;
      Gather(4 * layer + k, shares[k], normal, change, sums);
    }
  }
  sums.arriving *= UnshadowedIrradiance(mat3(world_from_model) * normal) / (sums.unshadowed + 1e-9);
  irradiance_and_openness = vec4(Irradiance(sums), sums.open.x / sums.open.y);
#ifdef BALLS  // Of the other models.
  vec3 taken = LostToBalls(world_from_model * vec4(position, 1), normalize(mat3(world_from_model) * normal + 1e-9));
  irradiance_and_openness.rgb = max(irradiance_and_openness.rgb - irradiance_and_openness.a * taken, 0);
#endif
}
