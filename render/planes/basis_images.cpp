#include "render/planes/basis_images.h"

#include <algorithm>
#include <opencv2/core/utility.hpp>
#include <span>

#include "render/planes/ray_caster.h"

namespace gnomon::render {
namespace {

/// Planes and vertices gather their light this share of the model's size off the surface, which would
/// otherwise fight with them for the same depth.
constexpr float kOffsetShare = 0.002F;

std::uint8_t ArrivingShare(const RayCaster& caster, const GeodesicDome::Light& light,
                           const Eigen::Vector3f& point, const Eigen::Vector3f& normal) {
  float arriving = 0;
  float unshadowed = 0;
  for (const Eigen::Vector3f& ray : light.rays) {
    const float cosine = ray.dot(normal);
    if (cosine <= 0) continue;
    unshadowed += cosine;
    arriving += cosine * caster.Transmission(point, ray);
  }
  return cv::saturate_cast<std::uint8_t>(unshadowed > 0 ? 255 * arriving / unshadowed : 255);
}

std::vector<std::uint8_t> Gather(const RayCaster& caster, std::span<const GeodesicDome::Light> lights,
                                 const Receivers& receivers, float offset_m,
                                 const std::function<void(int)>& count_texels) {
  constexpr int kTexelsAStep = 2048;
  const std::size_t texels = receivers.positions.total();
  std::vector<std::uint8_t> images(texels * lights.size());
  const auto gather = [&](const cv::Range& range) {
    for (int texel = range.start; texel < range.end; ++texel) {
      const Eigen::Vector3f normal(receivers.normals(texel).val);
      const Eigen::Vector3f point = Eigen::Vector3f(receivers.positions(texel).val) + offset_m * normal;
      for (std::size_t i = 0; i < lights.size(); ++i) {
        images[(i / 4 * texels + static_cast<std::size_t>(texel)) * 4 + i % 4] =
            ArrivingShare(caster, lights[i], point, normal);
      }
    }
  };
  for (int start = 0; start < static_cast<int>(texels); start += kTexelsAStep) {
    const cv::Range step(start, std::min(start + kTexelsAStep, static_cast<int>(texels)));
    cv::parallel_for_(step, gather, kTexelsAStep / 32.0);
    count_texels(step.size());
  }
  return images;
}

}  // namespace

BasisImages RenderBasisImages(const Model& model, const GeodesicDome& dome,
                              const GroundShadowingPlane& ground, const Receivers& receivers,
                              const Progress& progress) {
  constexpr int kSide = GroundShadowingPlane::kSide;
  Receivers floor{cv::Mat3f(kSide, kSide), cv::Mat3f(kSide, kSide, cv::Vec3f(0, 0, 1))};
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      floor.positions(row, column) = cv::Vec3f(ground.PointAt(column, row).data());
    }
  }
  const auto total = static_cast<float>(floor.positions.total() + receivers.positions.total());
  int done = 0;
  const auto count_texels = [&](int texels) {
    done += texels;
    if (progress) progress(static_cast<float>(done) / total);
  };
  const RayCaster caster(model);
  const float offset_m = kOffsetShare * model.Bounds().sizes().maxCoeff();
  const std::span lights(dome.lights());
  return {.ground = Gather(caster, lights.first(dome.sky_lights()), floor, offset_m / 4, count_texels),
          .object = Gather(caster, lights, receivers, offset_m, count_texels)};
}

}  // namespace gnomon::render
