// The pinhole camera. Pixel centres are at halves, and row 0 is the top.
#include "pi.glsl"

uniform mat3 pixel_from_ray;
uniform mat3 ray_from_pixel;
uniform vec3 eye;
uniform vec2 view_size;
uniform float focal_length;

// The depth buffer gets kNearPlane times nearness.
vec4 ClipPosition(vec3 point) {
  vec3 pixel = pixel_from_ray * (point - eye);
  return vec4(2 * pixel.xy / view_size - pixel.z, kNearPlane, pixel.z);
}

vec3 RayAt(vec2 pixel) { return ray_from_pixel * vec3(pixel, 1); }
