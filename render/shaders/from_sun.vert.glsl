uniform mat4x3 sun_from_model;

layout(location = 0) in vec3 position;
layout(location = 2) in vec2 texture_coordinates;
layout(location = 3) in vec4 colour;

out vec2 uv;
out vec4 vertex_colour;

void main() {
  vec3 at = sun_from_model * vec4(position, 1);
  gl_Position = vec4(2 * at.xy - 1, at.z, 1);
  uv = texture_coordinates;
  vertex_colour = colour;
}
