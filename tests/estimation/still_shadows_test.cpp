#include <opencv2/imgproc.hpp>

#include "tests/estimation/demo_run.h"

namespace gnomon {
namespace {

const cv::Size kPhotoSize(400, 300);
const Rgb kSkyShare(0.14F, 0.19F, 0.29F);

/// Grainy ground, which is darkened by `ratio` where `cover` is 1.
Frame PhotoOf(const cv::Mat1f& cover, const Rgb& ratio) {
  Frame frame;
  frame.left.create(kPhotoSize);
  cv::RNG grain(1);
  for (cv::Point pixel; pixel.y < kPhotoSize.height; ++pixel.y) {
    for (pixel.x = 0; pixel.x < kPhotoSize.width; ++pixel.x) {
      const Rgb radiance = grain.uniform(0.25F, 0.35F) * (1 + cover(pixel) * (ratio - 1));
      for (int channel = 0; channel < 3; ++channel)
        frame.left(pixel)[2 - channel] =
            cv::saturate_cast<std::uint8_t>(255 * Response().Encode(radiance[channel]));
    }
  }
  return frame;
}

cv::Mat1f SoftOval() {
  cv::Mat1f cover(kPhotoSize, 0);
  cv::ellipse(cover, {200, 220}, {90, 40}, 20, 0, 360, 1, cv::FILLED);
  cv::GaussianBlur(cover, cover, {}, 2.5);
  return cover;
}

Estimator PhotoEstimator() {
  Rig rig;
  rig.size = kPhotoSize;
  rig.response_origin = ResponseOrigin::kStated;
  return Estimator(rig);
}

TEST(StillShadows, GiveThePhotosLightAndItsShade) {
  Estimator estimator = PhotoEstimator();
  const Estimate estimate = estimator.Process(PhotoOf(SoftOval(), kSkyShare));
  EXPECT_EQ(estimate.status, LightStatus::kTracked);
  EXPECT_LT((estimate.shadow.value() / kSkyShare - 1).abs().maxCoeff(), 0.08F);
  const cv::Mat1b sunlit = estimator.Maps().sunlit;
  EXPECT_EQ(sunlit(220, 200), 0);
  EXPECT_EQ(sunlit(220, 40), 255);
}

TEST(StillShadows, AStainOrAChangeOfPavingIsNone) {
  EXPECT_FALSE(PhotoEstimator().Process(PhotoOf(SoftOval(), Rgb::Constant(0.2F))).shadow);
  cv::Mat1f half(kPhotoSize, 0);
  half.colRange(0, 200) = 1;
  EXPECT_FALSE(PhotoEstimator().Process(PhotoOf(half, kSkyShare)).shadow);
}

TEST(StillShadows, WithDepthGiveTheLightFromTheFirstFrameWhileNobodyMoves) {
  DemoRun run;
  run.now.walker_clock_s = 3;
  EXPECT_LT(run.Run(1), 0.25F);
  EXPECT_EQ(run.estimate().status, LightStatus::kTracked);
  run.Run(30);
  EXPECT_LT(run.Error(), 0.25F);
}

TEST(StillShadows, AreNotFoundUnderAnOvercastSky) {
  for (const DemoOptions::Depth depth : {DemoOptions::Depth::kNone, DemoOptions::Depth::kDisparity}) {
    DemoOptions options = SmallDemo();
    options.depth = depth;
    DemoRun run(options);
    run.now.walker_clock_s = 3;
    run.now.sun_gain = 0;
    run.Run(30);
    EXPECT_EQ(run.estimate().status, LightStatus::kWaiting);
  }
}

}  // namespace
}  // namespace gnomon
