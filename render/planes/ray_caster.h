#pragma once

#include <embree3/rtcore.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <stdexcept>

#include "render/model/model.h"

namespace gnomon::render {

/// Casts rays at a model, which must outlive it.
class RayCaster {
 public:
  explicit RayCaster(const Model& model) : model_(model) {
    if (!device_) throw std::runtime_error("Embree, the ray caster, does not run on this processor");
    scene_.reset(rtcNewScene(device_.get()));
    RTCGeometry mesh = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, model.vertices.data(), 0,
                               sizeof(Vertex), model.vertices.size());
    rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, model.triangles.data(), 0,
                               sizeof(Triangle), model.triangles.size());
    if (std::ranges::any_of(model.materials,
                            [](const Material& m) { return m.alpha != Material::Alpha::kOpaque; })) {
      rtcSetGeometryOccludedFilterFunction(mesh, PassThrough);
    }
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(scene_.get(), mesh);
    rtcReleaseGeometry(mesh);
    rtcCommitScene(scene_.get());
  }

  /// The share of the light from `direction` that reaches `origin`.
  float Transmission(const Eigen::Vector3f& origin, const Eigen::Vector3f& direction) const {
    Trace trace{.context = {}, .model = &model_};
    rtcInitIntersectContext(&trace.context);
    RTCRay ray = RayFrom(origin, direction);
    rtcOccluded1(scene_.get(), &trace.context, &ray);
    return ray.tfar < 0 ? 0 : trace.transmission;
  }

  /// Whether the first triangle on the ray is met from behind; nothing if there is none.
  std::optional<bool> MeetsBack(const Eigen::Vector3f& origin, const Eigen::Vector3f& direction) const {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    RTCRayHit cast{.ray = RayFrom(origin, direction), .hit = {}};
    cast.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene_.get(), &context, &cast);
    if (cast.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
    return model_.AreaVector(model_.triangles[cast.hit.primID]).dot(direction) > 0;
  }

 private:
  static RTCRay RayFrom(const Eigen::Vector3f& origin, const Eigen::Vector3f& direction) {
    RTCRay ray{};
    Eigen::Vector3f::Map(&ray.org_x) = origin;
    Eigen::Vector3f::Map(&ray.dir_x) = direction;
    ray.tfar = std::numeric_limits<float>::infinity();
    ray.mask = ~0U;
    return ray;
  }

  struct Trace {
    RTCIntersectContext context;  // First, since Embree hands back a pointer to it.
    const Model* model;
    float transmission = 1;
  };

  static void PassThrough(const RTCFilterFunctionNArguments* hits) {
    auto& trace = *reinterpret_cast<Trace*>(hits->context);
    const RTCHit hit = rtcGetHitFromHitN(hits->hit, hits->N, 0);
    trace.transmission *= 1 - trace.model->ColourAt(hit.primID, hit.u, hit.v)[3];
    if (trace.transmission > 1.0F / 512) hits->valid[0] = 0;
  }

  const Model& model_;
  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_{rtcNewDevice("threads=1"), rtcReleaseDevice};
  std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene_{nullptr, rtcReleaseScene};
};

}  // namespace gnomon::render
