// The stages that work on pixels.

#include <gtest/gtest.h>

#include "estimation/geometry/hole_filling.h"
#include "estimation/shadows/depth_labeller.h"
#include "estimation/shadows/segmenter.h"
#include "estimation/view_keeper.h"
#include "tests/estimation/demo_run.h"
#include "tests/estimation/painted_scene.h"

namespace gnomon {
namespace {

class Stages : public testing::Test {
 protected:
  /// Runs the stages that every frame goes through, a tenth of a second after the last.
  FrameContext& Show(Frame frame, const Warp& warp = {}) {
    frame.captured.elapsed = elapsed_ += std::chrono::milliseconds(100);
    FrameContext& context = context_.emplace(frame, warp);
    context.is_analysed = true;
    Stabilize(*scene_, context);
    CompareWithBackground(*scene_, context);
    return context;
  }

  /// A box that stands before the ground, its shadow, and a wet patch.
  Frame WithMover() const {
    PaintedScene dark = painted_;
    dark.light.irradiance *= dark.light.sky_share;
    PaintedScene wet = painted_;
    wet.ground_factor = 0.55F;
    Frame frame = painted_.Paint();
    dark.Paint().left(shadow_).copyTo(frame.left(shadow_));
    wet.Paint().left(puddle_).copyTo(frame.left(puddle_));
    frame.left(mover_) = cv::Vec3b(20, 30, 200);
    frame.disparity(mover_) = 30 * 256;
    return frame;
  }

  Labelling Label(const FrameContext& context) const {
    Labelling labelling = LabelByDepth(scene_->DifferenceOf(context), ShadowTint(), {});
    AcceptShadows(
        scene_->DifferenceOf(context), ShadowTint(), [](cv::Point) { return Reach::kOutOfReach; }, labelling);
    return labelling;
  }

  PaintedScene painted_;
  std::unique_ptr<SceneState> scene_ = painted_.Surveyed();
  std::optional<FrameContext> context_;
  std::chrono::nanoseconds elapsed_{};
  cv::Rect mover_{40, 196, 16, 30};
  cv::Rect shadow_{100, 205, 40, 16};
  cv::Rect puddle_{220, 205, 30, 16};
};

TEST_F(Stages, SwayIsMeasuredToATenthOfAPixelAndUndone) {
  const cv::Point2f sway_px(2, -4);
  Frame frame = painted_.Paint();
  const cv::Mat3b steady = frame.left;
  frame.left = Warp(-sway_px).Picture(steady);
  const Alignment alignment = scene_->stabilizer.Align(frame.left);
  EXPECT_TRUE(alignment.is_sure);
  EXPECT_LT(cv::norm(alignment.warp.Shift().value() - sway_px), 0.1);
  const cv::Rect inner(8, 8, 300, 220);
  EXPECT_EQ(cv::norm(Show(frame, Warp(sway_px)).frame.left(inner), steady(inner)), 0);
}

TEST_F(Stages, ExposureIsMatchedInEachChannelAndChangesNoPixel) {
  const Rgb gain(0.7F, 0.8F, 1.1F);
  painted_.light.irradiance *= gain;
  const FrameContext& context = Show(painted_.Paint());
  EXPECT_TRUE(context.changes.pixels.empty());
  EXPECT_TRUE(scene_->ground.level().isApprox(gain, 0.01F));
}

TEST_F(Stages, DepthAndTintTellMoverShadowAndPuddleApart) {
  const Labelling labelling = Label(Show(WithMover()));
  EXPECT_EQ(cv::boundingRect(labelling.movers), mover_);
  EXPECT_EQ(cv::boundingRect(labelling.shadows), shadow_);
  EXPECT_EQ(cv::boundingRect(labelling.candidates), shadow_ | puddle_);
}

TEST_F(Stages, BackgroundTakesInAPuddleAtOnceAndAMoverOnceItIsParked) {
  const Frame frame = WithMover();
  const auto changed_after = [&](int frames) {
    for (int i = 0; i < frames; ++i) {
      const FrameContext& context = Show(frame);
      scene_->background.Absorb(scene_->DifferenceOf(context), Label(context).labels, scene_->age, false);
    }
    return Show(frame).changes.bits.clone();
  };
  const cv::Mat1b soon = changed_after(6);
  EXPECT_EQ(cv::countNonZero(soon(puddle_)), 0);
  EXPECT_GE(cv::countNonZero(soon(mover_)), mover_.area() - 4) << "its corners are specks";
  EXPECT_NEAR(scene_->background.HiddenFor(mover_.tl() + cv::Point(5, 5), scene_->age).count(), 0.5, 0.25);
  EXPECT_EQ(cv::countNonZero(changed_after(320)), 0);
}

TEST_F(Stages, KeeperGoesBackToTheSceneThatALorryHid) {
  ViewKeeper keeper(painted_.StatedRig());
  Frame open = painted_.Paint();
  Frame blocked = open;
  cv::RNG(2).fill(blocked.left = cv::Mat3b(open.left.size()), cv::RNG::UNIFORM, 0, 255);
  const auto recognises = [&](Frame& frame, int at_s) {
    frame.captured.elapsed = std::chrono::seconds(at_s);
    return keeper.Recognise(frame).has_value();
  };
  EXPECT_TRUE(recognises(open, 0));
  const SceneState* first = keeper.scene();
  EXPECT_FALSE(recognises(blocked, 1));
  EXPECT_TRUE(recognises(blocked, 3));
  EXPECT_NE(keeper.scene(), first);
  EXPECT_TRUE(recognises(open, 4));
  EXPECT_EQ(keeper.scene(), first);
}

TEST(HoleFilling, BridgesOneSurfaceAndDividesTwoByColour) {
  std::vector<cv::Vec3b> colours(14, cv::Vec3b::all(10));
  std::fill(colours.begin() + 6, colours.end(), cv::Vec3b::all(200));
  std::vector<float> row = {10, kHole, 10.5F, 10.5F, kHole, kHole, kHole,
                            3,  kHole, kHole, kHole, kHole, kHole, 3};
  FillHoles(colours, 4, row);
  EXPECT_EQ(row, (std::vector<float>{10, 10.25F, 10.5F, 10.5F, 10.5F, 10.5F, 3, 3, 0, 0, 0, 0, 0, 3}));
}

/// The demo scene comes from another renderer than the segmenter's training pictures.
class SegmenterOnDemo : public testing::TestWithParam<cv::Size> {
 protected:
  Labelling Segment(float sun_gain) {
    DemoOptions options;
    options.size = GetParam();
    options.depth = DemoOptions::Depth::kNone;
    options.conditions.sun_gain = sun_gain;
    demo_.emplace(options);
    DemoConditions empty = options.conditions;
    empty.walkers = 0;
    SceneState scene(demo_->rig(), demo_->Render({{}, options.start}, empty).left, {});
    FrameContext context(demo_->Render({std::chrono::seconds(2), options.start}, options.conditions), {});
    context.is_analysed = true;
    CompareWithBackground(scene, context);
    return Segmenter().Label(scene.DifferenceOf(context), {});
  }

  static double Overlap(const cv::Mat1b& a, const cv::Mat1b& b) {
    return cv::sum(a & b)[0] / cv::sum(a | b)[0];
  }

  std::optional<DemoSource> demo_;
};

TEST_P(SegmenterOnDemo, FindsWalkersTheirShadowsAndTheWeather) {
  const Labelling sunny = Segment(1);
  EXPECT_GT(Overlap(sunny.labels.MaskOf(kMover), demo_.value().truth().movers), 0.7);
  EXPECT_GT(Overlap(sunny.labels.MaskOf(kCandidate), demo_.value().truth().moving_shadow), 0.6);
  EXPECT_GT(sunny.evidence.log_odds, 2);
  const Labelling overcast = Segment(0);
  EXPECT_LT(overcast.candidates.size(), overcast.movers.size() / 20);
  EXPECT_LT(overcast.evidence.log_odds, -1);
}

INSTANTIATE_TEST_SUITE_P(AtAnySize, SegmenterOnDemo,
                         testing::Values(cv::Size(333, 251), cv::Size(1280, 720)));

}  // namespace
}  // namespace gnomon
