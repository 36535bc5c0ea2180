// A blur over 3 x 3 pixels, whose variance along each side is `spread`, up to 0.5.
uniform sampler2D layer;
uniform float spread;

out vec4 softened;

void main() {
  softened = vec4(0);
  for (int i = 0; i < 4; ++i) {
    vec2 offset = spread * (2 * vec2(i & 1, i >> 1) - 1);
    softened += textureLod(layer, (gl_FragCoord.xy + offset) / textureSize(layer, 0), 0) / 4;
  }
}
