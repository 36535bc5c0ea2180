// See Material in model/model.h.
uniform vec4 base_colour;
uniform float alpha_cutoff;
uniform float base_metallic;
uniform float base_roughness;
uniform float gloss;
uniform vec3 base_emission;
uniform sampler2D colour_texture;
uniform sampler2D surface_texture;
uniform sampler2D normal_texture;
uniform sampler2D emission_texture;

in vec2 uv;
in vec4 vertex_colour;

vec4 ColourAndOpacity() {
  vec4 colour = base_colour * vertex_colour;
#ifdef COLOUR_TEXTURE
  colour *= texture(colour_texture, uv);
#endif
#ifdef MASKED
  if (colour.a < alpha_cutoff) discard;
#endif
  return colour;
}
