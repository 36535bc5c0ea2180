// See AmbientCube in planes/weights.h.

// The irradiance on a surface, from that on the six faces of a cube.
vec3 FromCube(vec3 cube[6], vec3 normal) {
  vec3 share = normal * normal;
  return share.x * (normal.x > 0 ? cube[0] : cube[1]) + share.y * (normal.y > 0 ? cube[2] : cube[3]) +
         share.z * (normal.z > 0 ? cube[4] : cube[5]);
}
