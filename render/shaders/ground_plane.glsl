// The shadowing plane under a model; see GroundShadowingPlane in planes/layout.h.
uniform vec2 plane_centre;
uniform vec2 plane_reach;
uniform vec2 plane_knee;

vec2 PlaneCoordinates(vec2 point_in_model) {
  vec2 offset = point_in_model - plane_centre;
  return 0.5 + 0.5 * offset / (abs(offset) + plane_knee) * (plane_reach + plane_knee) / plane_reach;
}

// All the light on the ground with the model, over that without, is stored in bytes as a multiple of this.
const float kGroundLightUnit = 127.0 / 255;

vec2 PlanePoint(vec2 coordinates) {
  vec2 share = (2 * coordinates - 1) * plane_reach / (plane_reach + plane_knee);
  return plane_centre + plane_knee * share / (1 - abs(share));
}

// What little is left of a shadow fades out before the plane's edge.
float PlaneFade(vec2 point_in_model) {
  return 1 - smoothstep(0.65, 0.9, length((point_in_model - plane_centre) / plane_reach));
}
