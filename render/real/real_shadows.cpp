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

}  // namespace

cv::Mat1b RealSunShare(const Shot& shot, const RealScene& scene, const Eigen::Affine3f& sun_from_world) {
  const DepthRayMarcher marcher(shot, scene);
  const Eigen::Vector3f& sun = shot.light.sun_in_world;
  const Eigen::Affine3f world_from_sun = sun_from_world.inverse();
  const auto likely = [&](cv::Point pixel, float) {
    return scene.movers(pixel) != 0 ? kMoverThicknessM : kStillThicknessM;
  };
  const auto possible = [&](cv::Point pixel, float step) {
    return scene.movers(pixel) != 0 ? 2 * kMoverThicknessM + step : kDeepestThingM;
  };

  // Each sunbeam through the model goes on to the real ground. If that is sunlit, so is the model. If it is
  // in shadow, and nothing beyond the model can be the cause, the model is in that shadow too, even of a
  // building behind the camera. Only what that leaves open is judged by depth.
  cv::Mat1b share(kShareSide, kShareSide);
  cv::Mat1f on_ground(share.size(), 0.0F);  // 1 more than the share, so that 0 is unknown.
  for (int row = 0; row < kShareSide; ++row) {
    for (int column = 0; column < kShareSide; ++column) {
      const Eigen::Array2f cell = (Eigen::Array2f(column, row) + 0.5F) / kShareSide;
      const Eigen::Vector3f middle = world_from_sun * Eigen::Vector3f(cell.x(), cell.y(), 0.5F);
      const float drop = std::min(marcher.DistanceToGround(middle, -sun), kFarthestCasterM);
      const std::optional<cv::Point> landing = marcher.GroundPixel(middle - drop * sun);
      if (landing && !shot.sunlit.empty()) {
        const std::uint8_t sunlit = shot.sunlit(*landing);
        if (sunlit > kFullySunlit ||
            !marcher.FirstHit(middle, -sun, drop, kFirstStepM, kStepGrowth, possible)) {
          on_ground(row, column) = static_cast<float>(sunlit) + 1;
          continue;
        }
      }
      const Eigen::Vector3f start = middle - std::min(drop, 0.0F) * sun;
      share(row, column) =
          marcher.FirstHit(start, sun, kFarthestCasterM, kFirstStepM, kStepGrowth, likely) ? 0 : 255;
    }
  }
  cv::Mat1b seen;
  on_ground.convertTo(seen, CV_8U, 1, -1);
  seen.copyTo(share, on_ground > 0);
  cv::medianBlur(share, share, 3);
  cv::GaussianBlur(share, share, {3, 3}, 0);
  return share;
}

}  // namespace gnomon::render
