#include "camera/camera_model.h"
#include "tests/estimation/demo_run.h"

namespace gnomon {
namespace {

/// Films an sRGB frame's light again through a lens.
std::function<void(Frame&)> Through(const CameraModel& lens) {
  return [lens](Frame& frame) {
    const std::array<float, 256> linear = Response().DecodingTable();
    const cv::Vec3f veil = lens.Veil(frame.left);
    cv::Mat3b picture = frame.left.clone();
    picture.forEach([&](cv::Vec3b& bgr, const int* at) {
      const float falloff = lens.Falloff(cv::Point(at[1], at[0]), picture.size());
      for (int channel = 0; channel < 3; ++channel)
        bgr[channel] = cv::saturate_cast<std::uint8_t>(
            255 * Response().Encode(falloff * linear[bgr[channel]] + veil[channel]));
    });
    frame.left = picture;
  };
}

void ExpectErrorBarsHold(const DemoRun& run) {
  const Estimate& estimate = run.estimate();
  const float sun_up = DirectionInWorld(estimate.sun_direction.value()).z();
  const SunAndSky& truth = run.truth().light;
  const float level = truth.OnLevelGround(sun_up)[1];
  EXPECT_LT(std::abs(std::log(estimate.shadow.value()[1] * level / truth.sky[1])),
            std::log(estimate.uncertainty.value().shadow));
  EXPECT_LT(std::abs(std::log(estimate.light.value().OnLevelGround(sun_up)[1] / level)),
            std::log(estimate.uncertainty.value().strength));
}

std::string LargestDoubt(const DemoRun& run) {
  const auto& warnings = run.estimate().warnings;
  const auto found = std::ranges::find(warnings, Warning::Kind::kUncertain, &Warning::kind);
  return found == warnings.end() ? "" : found->sentence;
}

TEST(Uncertainty, IsSmallAndUnremarkedWhenTheRigStatesAll) {
  DemoRun run;
  run.Run(50);
  ExpectErrorBarsHold(run);
  EXPECT_LT(run.estimate().uncertainty.value().shadow, 1.15F);
  EXPECT_EQ(LargestDoubt(run), "");
}

TEST(Uncertainty, CoversAndNamesAnUnknownCurve) {
  DemoOptions options = SmallDemo();
  options.response = Response::Bt709();
  DemoRun run(options, [](Rig& rig) {
    rig.response = {};
    rig.response_origin = ResponseOrigin::kUnknown;
  });
  run.spoil = [](Frame& frame) { cv::GaussianBlur(frame.left, frame.left = frame.left.clone(), {}, 0.6); };
  run.Run(50);
  ExpectErrorBarsHold(run);
  EXPECT_NE(LargestDoubt(run).find("camera.response"), std::string::npos);
}

TEST(Uncertainty, CoversAndNamesAnUnknownAlbedo) {
  DemoRun stated;
  DemoRun unknown(SmallDemo(), [](Rig& rig) { rig.ground_albedo.reset(); });
  stated.Run(50);
  unknown.Run(50);
  ExpectErrorBarsHold(unknown);
  EXPECT_LT(unknown.estimate().confidence.value(), stated.estimate().confidence.value() - 0.15F);
  EXPECT_NE(LargestDoubt(unknown).find("site.ground_albedo"), std::string::npos);
}

TEST(Uncertainty, GrowsWhileTheLightIsOnlyRepeated) {
  DemoRun run;
  run.Run(kLearningFrames);
  Moment later = run.estimate().moment;
  float before = run.estimate().uncertainty.value().shadow;
  for (int i = 0; i < 3; ++i) {
    later.elapsed += std::chrono::seconds(20);
    const float now = run.estimator().ProcessOutage(later, "unplugged").uncertainty.value().shadow;
    EXPECT_GT(now, std::exchange(before, now));
  }
}

TEST(CameraModel, WhatTheRigStatesIsUndone) {
  DemoOptions options = SmallDemo();
  options.response = Response::Bt709();
  DemoRun curved(options);
  curved.Run(50);
  EXPECT_LT(curved.Error(), kPromisedError);

  const CameraModel lens{.response = {}, .glare = 0.05F, .vignetting = 0.4F};
  DemoRun veiled(SmallDemo(), [&](Rig& rig) {
    rig.glare = lens.glare;
    rig.vignetting = lens.vignetting;
  });
  veiled.spoil = Through(lens);
  veiled.Run(50);
  EXPECT_LT(veiled.Error(), 0.1F);
  EXPECT_EQ(veiled.estimator().Maps().camera, lens);
}

TEST(CameraModel, GlareIsInferredBesideAMeasuredCurveAndAgainAfterARestart) {
  DemoRun run(SmallDemo(), [](Rig& rig) { rig.response_origin = ResponseOrigin::kMeasured; });
  run.spoil = Through({.response = {}, .glare = 0.06F});
  run.Run(60);
  EXPECT_NEAR(run.estimator().Maps().camera.glare, 0.06, 0.02);
  EXPECT_LT(run.Error(), 0.1F);

  const LearnedScene saved = run.estimator().Learned().value();
  run.Restart();
  ASSERT_TRUE(run.estimator().Resume(saved, run.NextFrame()));
  run.Run(60);
  EXPECT_LT(run.Error(), 0.1F);
}

}  // namespace
}  // namespace gnomon
