// The metallic-roughness model of glTF, at one fragment of a model.
#include "material.glsl"
#include "view.glsl"
#include "sphere_map.glsl"

uniform sampler2D atlas;
uniform int back_rows;
uniform sampler2D surroundings;
uniform float brightness;

in vec3 point;
in vec3 vertex_normal;
in vec3 in_atlas;
in vec4 front_light;
in vec4 back_light;
in vec3 front_turning;
in vec3 back_turning;

struct Surface {
  vec3 normal;
  vec3 to_eye;
  vec3 diffuse;
  vec3 reflectance;  // Head on.
  float grazing_reflectance;
  float roughness;
  float opacity;
  vec3 emission;
  vec3 mirrored;  // The share of even light that is reflected.
  bool is_back;
};

// The texture's axes come from its derivatives, so a file needs no tangents.
vec3 Bumped(vec3 normal) {
  vec3 across = cross(dFdy(point), normal);
  vec3 down = cross(normal, dFdx(point));
  float handedness = sign(dot(across, dFdx(point)));
  vec3 right = handedness * (across * dFdx(uv.x) + down * dFdy(uv.x));
  vec3 up = -handedness * (across * dFdx(uv.y) + down * dFdy(uv.y));
  vec3 bump = 2 * texture(normal_texture, uv).xyz - 1;
  float scale = inversesqrt(max(max(dot(right, right), dot(up, up)), 1e-30));
  return normalize(scale * (bump.x * right + bump.y * up) + max(bump.z, 0.01) * normal);
}

Surface FindSurface() {
  Surface surface;
  surface.to_eye = normalize(eye - point);
  surface.normal = normalize(vertex_normal + 1e-9);
  surface.is_back = false;
#ifdef TWO_SIDED
  // The normals say which side is the front, since files disagree on the winding.
  vec3 facing = cross(dFdx(point), dFdy(point));
  surface.is_back = dot(facing, surface.normal) * dot(facing, surface.to_eye) < 0;
  if (surface.is_back) surface.normal = -surface.normal;
#endif
#ifdef NORMAL_TEXTURE
  surface.normal = Bumped(surface.normal);
#endif
  float metallic = base_metallic;
  surface.roughness = base_roughness;
#ifdef SURFACE_TEXTURE
  vec4 texel = texture(surface_texture, uv);
  surface.roughness *= texel.g;
  metallic *= texel.b;
#endif
  surface.emission = base_emission;
#ifdef EMISSION_TEXTURE
  surface.emission *= texture(emission_texture, uv).rgb;
#endif
  // This may discard, after which derivatives are undefined: no texture() can follow.
  vec4 colour = ColourAndOpacity();
  surface.opacity = colour.a;
  surface.reflectance = mix(vec3(0.04 * gloss), colour.rgb, metallic);
  surface.grazing_reflectance = mix(gloss, 1, metallic);
  surface.mirrored = vec3(0);
#ifdef GLOSSY
  // Rough surfaces have no true grazing angle.
  float grazing = pow(1 - clamp(dot(surface.normal, surface.to_eye), 0, 0.999), 5);
  vec3 brightest = max(vec3(surface.grazing_reflectance * (1 - surface.roughness)), surface.reflectance);
  surface.mirrored = mix(surface.reflectance, brightest, grazing);
#endif
  surface.diffuse = colour.rgb * (1 - metallic) * (1 - surface.mirrored);
  return surface;
}

// The radiance that one light sends to the eye: Lambert, and GGX with Smith's masking.
vec3 Lit(Surface surface, vec3 to_light, vec3 irradiance) {
  const float kBrightest = 16;  // Brighter highlights would defeat the antialiasing.
  float cosine = max(dot(surface.normal, to_light), 0);
  vec3 result = surface.diffuse / kPi;
#ifdef GLOSSY
  vec3 halfway = normalize(to_light + surface.to_eye);
  float width = max(surface.roughness * surface.roughness, 0.01);  // No highlight is smaller than the sun.
  float facing = max(dot(surface.normal, halfway), 0);
  float lobe = width / (facing * facing * (width * width - 1) + 1);
  float to_eye = max(dot(surface.normal, surface.to_eye), 0.01);
  float masking = 0.5 / mix(2 * cosine * to_eye, cosine + to_eye, width);
  float grazing = pow(1 - clamp(dot(halfway, to_light), 0, 0.999), 5);
  result += lobe * lobe / kPi * masking * mix(surface.reflectance, vec3(surface.grazing_reflectance), grazing);
#endif
  return brightness * min(result * cosine * irradiance, kBrightest);
}

// The radiance from the sky, the ground and the surface's own glow.
vec3 AmbientRadiance(Surface surface) {
  vec4 light = front_light;
#ifdef TWO_SIDED
  if (surface.is_back) light = back_light;
#endif
#ifdef PLANES
  vec2 texel = in_atlas.xy + vec2(0, surface.is_back ? back_rows : 0);
  if (in_atlas.z > -0.5) light = textureLod(atlas, texel / textureSize(atlas, 0), 0);
#endif
#ifdef ANIMATED
  light.rgb *= surface.is_back ? back_turning : front_turning;
#endif
  vec3 mean = light.rgb / kPi;
  vec3 radiance = surface.emission;
#ifdef GLOSSY
  float width = surface.roughness * surface.roughness;
  float level = log2(max(0.4 * width * textureSize(surroundings, 0).x, 1));
  vec3 seen = textureLod(surroundings, SphereCoordinates(reflect(-surface.to_eye, surface.normal)), level).rgb;
  radiance += surface.mirrored * mix(mean, seen, light.a * (1 - smoothstep(0.1, 0.7, width)));
#endif
  return brightness * (radiance + surface.diffuse * mean);
}
