#include "render/real/real_shadows.h"

#include <opencv2/imgproc.hpp>

#include "render/real/depth_ray_marcher.h"

namespace gnomon::render {
namespace {

constexpr int kShareSide = 64;
constexpr int kFullySunlit = 240;  // Of 255.

// The camera sees only fronts, so how deep a thing is has to be assumed.
constexpr float kMoverThicknessM = 0.2F;
constexpr float kStillThicknessM = 0.6F;
constexpr float kDeepestThingM = 3;

constexpr float kFirstStepM = 0.06F;
constexpr float kStepGrowth = 1.04F;
constexpr float kFarthestCasterM = 30;

constexpr float kTallestMoverM = 3;

/// Where more than this share of the beams end in shadow, it is not a mover's.
constexpr float kStillShadeShare = 0.9F;

/// A sunbeam through the middle of a model.
struct Beam {
  Eigen::Vector3f middle;
  float drop_m;                         ///< From there to the ground.
  std::optional<std::uint8_t> landing;  ///< The sun's share where it ends, if the camera sees that.
};

class BeamTracer {
 public:
  BeamTracer(const Shot& shot, const RealScene& scene) : shot_(shot), scene_(scene), marcher_(shot, scene) {}

  Beam Through(const Eigen::Vector3f& middle) const {
    const float drop = std::min(marcher_.DistanceToGround(middle, -sun()), kFarthestCasterM);
    const std::optional<cv::Point> pixel = marcher_.GroundPixel(middle - drop * sun());
    return {middle, drop,
            pixel && !shot_.sunlit.empty() ? std::optional(shot_.sunlit(*pixel)) : std::nullopt};
  }

  /// Where a beam that ends in shadow enters a mover's visual hull: what lies both in the camera's outline of
  /// the mover, about where that stands, and in the sun's, which is its shadow.
  std::optional<Eigen::Vector3f> HullEntry(const Beam& beam) const {
    const float length = std::min(kTallestMoverM / sun().z(), kFarthestCasterM);
    const std::optional<cv::Point> pixel = marcher_.FirstHit(
        beam.middle + (length - beam.drop_m) * sun(), -sun(), length, kFirstStepM, 1,
        [&](cv::Point at, float step) { return IsMover(at) ? 2 * kMoverThicknessM + step : 0; });
    if (!pixel) return std::nullopt;
    return shot_.view.eye +
           shot_.view.Ray(static_cast<float>(pixel->x), static_cast<float>(pixel->y)) / scene_.things(*pixel);
  }

  /// Whether a thing between the model and the ground can be what stops the beam: one that is seen there, or
  /// any, if the shadow begins only after the model's foot.
  bool MayEndBeyond(const Beam& beam) const {
    for (const float share : {0.0F, 0.5F}) {
      const Eigen::Vector3f above = beam.middle - share * beam.drop_m * sun();
      const Eigen::Vector3f down = -Eigen::Vector3f::UnitZ();
      const std::optional<cv::Point> pixel =
          marcher_.GroundPixel(above + marcher_.DistanceToGround(above, down) * down);
      if (pixel && shot_.sunlit(*pixel) > kFullySunlit) return true;
    }
    return marcher_
        .FirstHit(beam.middle, -sun(), beam.drop_m, kFirstStepM, kStepGrowth,
                  [&](cv::Point at, float) { return IsMover(at) ? 0 : kDeepestThingM; })
        .has_value();
  }

  /// By depth alone. Stand-ins cast their own, exact shadows.
  bool IsBlocked(const Beam& beam) const {
    const auto thickness = [&](cv::Point at, float) {
      return IsMover(at) ? kMoverThicknessM : scene_.IsStandIn(at) ? 0 : kStillThicknessM;
    };
    return marcher_
        .FirstHit(beam.middle - std::min(beam.drop_m, 0.0F) * sun(), sun(), kFarthestCasterM, kFirstStepM,
                  kStepGrowth, thickness)
        .has_value();
  }

 private:
  const Eigen::Vector3f& sun() const { return shot_.light.sun_in_world; }
  bool IsMover(cv::Point pixel) const { return scene_.movers(pixel) >= kMostlyCovered; }

  const Shot& shot_;
  const RealScene& scene_;
  DepthRayMarcher marcher_;
};

}  // namespace

cv::Mat2b RealSunShare(const Shot& shot, const RealScene& scene, const Eigen::Affine3f& sun_from_world) {
  const BeamTracer tracer(shot, scene);
  const Eigen::Affine3f world_from_sun = sun_from_world.inverse();
  std::vector<Beam> beams;
  float seen = 0;
  float shaded = 0;
  for (int i = 0; i < kShareSide * kShareSide; ++i) {
    const Eigen::Array2f cell = (Eigen::Array2f(i % kShareSide, i / kShareSide) + 0.5F) / kShareSide;
    const Beam& beam =
        beams.emplace_back(tracer.Through(world_from_sun * Eigen::Vector3f(cell.x(), cell.y(), 0.5F)));
    seen += beam.landing ? 1.0F : 0.0F;
    shaded += beam.landing.value_or(255) <= kFullySunlit ? 1.0F : 0.0F;
  }
  const bool in_still_shade = shaded > kStillShadeShare * seen;

  // Each sunbeam through the model goes on to the real ground. If that is sunlit, so is the model. If it is
  // in shadow, the model is too: from a mover's hull on, or wholly if nothing beyond the model can be the
  // cause, as behind a building that is out of view. Only what that leaves open is judged by depth.
  cv::Mat1b share(kShareSide, kShareSide);
  cv::Mat1b from(share.size(), 0);
  for (int i = 0; i < kShareSide * kShareSide; ++i) {
    const Beam& beam = beams[static_cast<std::size_t>(i)];
    share(i) = beam.landing.value_or(in_still_shade ? 0 : 255);
    if (beam.landing.value_or(0) > kFullySunlit) continue;
    const std::optional<Eigen::Vector3f> hull =
        beam.landing && !in_still_shade ? tracer.HullEntry(beam) : std::nullopt;
    if (!hull && (beam.landing ? tracer.MayEndBeyond(beam) : !in_still_shade))
      share(i) = tracer.IsBlocked(beam) ? 0 : 255;
    if (share(i) < 255)
      from(i) = hull ? cv::saturate_cast<std::uint8_t>(255 * (sun_from_world * *hull).z()) : 255;
  }
  cv::medianBlur(share, share, 3);
  cv::GaussianBlur(share, share, {3, 3}, 0);
  cv::dilate(from, from, cv::Mat1b::ones(5, 5));
  cv::Mat2b both;
  cv::merge(std::vector<cv::Mat>{share, from}, both);
  return both;
}

}  // namespace gnomon::render
