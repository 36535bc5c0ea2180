#include "simulation/random/tracer.h"

#include <embree3/rtcore.h>

namespace gnomon::simulation {
namespace {

/// A ray starts this far from its surface, so as not to meet it.
constexpr float kClearanceM = 0.01F;

RTCRay RayOf(const Eigen::Vector3f& from, const Eigen::Vector3f& direction, float farthest_m) {
  return {
      from.x(), from.y(), from.z(), kClearanceM, direction.x(), direction.y(), direction.z(), 0, farthest_m,
      ~0U,      0,        0};
}

}  // namespace

Tracer::Tracer(Mesh mesh) : mesh_(std::move(mesh)) {
  if (mesh_.triangles.empty()) return;
  static const std::shared_ptr<RTCDeviceTy> device(rtcNewDevice("threads=1"), rtcReleaseDevice);
  scene_.reset(rtcNewScene(device.get()), rtcReleaseScene);
  mesh_.points.emplace_back(Eigen::Vector3f::Zero());  // Embree reads past the last point.
  RTCGeometry geometry = rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, mesh_.points.data(), 0,
                             sizeof(Eigen::Vector3f), mesh_.points.size() - 1);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh_.triangles.data(), 0,
                             sizeof(Mesh::Triangle), mesh_.triangles.size());
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene_.get(), geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene_.get());
}

std::optional<SurfaceHit> Tracer::FirstHit(const Eigen::Vector3f& from, const Eigen::Vector3f& direction,
                                           float farthest_m) const {
  if (!scene_) return std::nullopt;
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  RTCRayHit query{RayOf(from, direction, farthest_m), {}};
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene_.get(), &context, &query);
  if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;

  const Mesh::Triangle& triangle = mesh_.triangles[query.hit.primID];
  const auto blend = [&](const std::vector<Eigen::Vector3f>& values) -> Eigen::Vector3f {
    return (1 - query.hit.u - query.hit.v) * values[triangle.corners[0]] +
           query.hit.u * values[triangle.corners[1]] + query.hit.v * values[triangle.corners[2]];
  };
  const bool from_behind = direction.dot(Eigen::Vector3f(query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z)) > 0;
  const Finish& finish = mesh_.finishes[triangle.finish];
  return SurfaceHit{query.ray.tfar, blend(mesh_.normals).normalized() * (from_behind ? -1 : 1),
                    finish.AlbedoAt(blend(mesh_.points_in_object)), &finish};
}

bool Tracer::Blocks(const Eigen::Vector3f& from, const Eigen::Vector3f& direction) const {
  if (!scene_) return false;
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  RTCRay ray = RayOf(from, direction, std::numeric_limits<float>::infinity());
  rtcOccluded1(scene_.get(), &context, &ray);
  return ray.tfar < 0;
}

}  // namespace gnomon::simulation
