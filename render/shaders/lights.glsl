// The dome's lights, and the basis images that say how much of each arrives; see planes/weights.h.
#if defined(LIGHTS_40)
const int kSkyLights = 40;
#elif defined(LIGHTS_160)
const int kSkyLights = 160;
#else
const int kSkyLights = 360;
#endif

struct Light {
  vec4 direction;
  vec4 open;
  vec4 blocked;
};

layout(std140, binding = 0) uniform Lights { Light lights[2 * kSkyLights]; };
uniform sampler2DArray basis;

// Sums over the lights.
struct Gathered {
  vec3 unshadowed;  // S d
  vec3 arriving;    // S I
  vec3 bounced;     // From the model, where it stands in a light's way.
  vec2 open;        // The cosines of what is open, and of all.
};

// `change` is how the light itself is changed by the model: for the ground's lights, by its shadow.
void Gather(int i, float share, vec3 normal, vec3 change, inout Gathered sums) {
  float cosine = max(dot(normal, lights[i].direction.xyz), 0);
  vec3 unshadowed = cosine * lights[i].open.rgb;
  sums.unshadowed += unshadowed;
  sums.arriving += share * change * unshadowed;
  sums.bounced += (1 - share) * cosine * lights[i].blocked.rgb;
  sums.open += cosine * vec2(share, 1);
}

Gathered GatherSky(vec3 normal) {
  Gathered sums = Gathered(vec3(0), vec3(0), vec3(0), vec2(0, 1e-9));
  for (int layer = 0; layer < kSkyLights / 4; ++layer) {
    vec4 shares = texelFetch(basis, ivec3(gl_FragCoord.xy, layer), 0);
    for (int k = 0; k < 4; ++k) Gather(4 * layer + k, shares[k], normal, vec3(1), sums);
  }
  return sums;
}

// A point that is shut in sees parts of the model that are dark themselves.
vec3 Irradiance(Gathered sums) { return sums.arriving + sums.bounced * min(1.5 * sums.open.x / sums.open.y, 1); }
