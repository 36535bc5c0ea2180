// Cameras that sway, pan, roll or travel.

#include <Eigen/Geometry>
#include <numeric>

#include "estimation/geometry/ground_camera.h"
#include "estimation/stabilization/stabilizer.h"
#include "service/pipeline/pipeline.h"
#include "service/pipeline/solved_clip.h"
#include "tests/estimation/demo_run.h"

namespace gnomon {
namespace {

const cv::Matx33d kBentWarp(1.01, 0.012, -3.3, -0.008, 1.004, 2.6, 4e-5, -1e-5, 1);

TEST(Warp, ResamplesPicturesAndMapsAsOpenCvDoes) {
  const cv::Mat3b picture = DemoSource(SmallDemo()).Next().left;
  cv::Mat1i numbers(picture.size());
  std::iota(numbers.begin(), numbers.end(), 1);
  for (const Warp& warp : {Warp(cv::Point2f(-4.4F, 3.2F)), Warp(kBentWarp)}) {
    cv::Mat wanted;
    cv::warpPerspective(picture, wanted, warp.matrix(), picture.size(),
                        cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
    const cv::Rect inner(8, 8, 304, 224);
    EXPECT_LE(cv::norm(warp.Picture(picture)(inner), wanted(inner), cv::NORM_INF), 10);
    cv::warpPerspective(numbers, wanted, warp.matrix(), picture.size(),
                        cv::INTER_NEAREST | cv::WARP_INVERSE_MAP);
    // Places that lie halfway between two pixels may go to either.
    EXPECT_LT(cv::countNonZero(warp.Map(numbers) != wanted), numbers.total() / 20);
  }
}

TEST(Stabilizer, FindsAWarpWhateverTheExposure) {
  const cv::Mat3b picture = DemoSource(SmallDemo()).Next().left;
  cv::Mat1b green;
  cv::extractChannel(picture, green, 1);
  cv::Mat1f reference;
  green.convertTo(reference, CV_32F);
  const cv::Matx33d roll(1, 0.01, -1, -0.01, 1, 2, 0, 0, 1);
  for (const Warp& warp : {Warp(cv::Point2f(0.4F, -0.3F)), Warp(cv::Point2f(-4.5F, 3.2F)), Warp(roll)}) {
    const Alignment alignment = Stabilizer(reference).Align(warp.Inverse().Picture(cv::Mat3b(picture * 0.7)));
    EXPECT_TRUE(alignment.same_view);
    for (const cv::Point2f pixel : {cv::Point2f(60, 60), cv::Point2f(260, 180)})
      EXPECT_LT(cv::norm(alignment.warp(pixel) - warp(pixel)), 0.15);
  }
}

constexpr int kStillFrames = 40;
constexpr int kPanFrames = 40;

/// Holds still, and then pans 40° to the right and back, with a nod and a roll.
DemoOptions PanningDemo(DemoOptions::Depth depth) {
  DemoOptions options = SmallDemo();
  options.depth = depth;
  options.frame_count = kStillFrames + kPanFrames + 1;
  options.conditions.pose.heading_deg = 340;
  options.script = [](double time_s, DemoConditions& now) {
    const double phase = std::clamp((10 * time_s - kStillFrames) / kPanFrames, 0.0, 1.0);
    const double share = std::pow(std::sin(std::numbers::pi * phase), 2);
    now.pose.heading_deg += 40 * share;
    now.pose.pitch_deg += 2 * share;
    now.pose.roll_deg += 1.5 * share;
  };
  return options;
}

/// A point of the ground, which is chosen by its pixel in the first frame.
class GroundMark {
 public:
  cv::Point2f PixelUnder(const Intrinsics& lens, const Pose& pose) {
    const GroundCamera view(lens, std::nullopt, LevelGroundUnder(pose));
    const Eigen::AngleAxisf level_from_world(ToFloat(Radians(pose.heading_deg)), Eigen::Vector3f::UnitZ());
    if (!place_) place_ = level_from_world.inverse() * view.GroundAt({280, 170}).value();
    return view.PixelOf(level_from_world * *place_);
  }

 private:
  std::optional<Eigen::Vector3f> place_;
};

/// How far a model strays from the ground on which it was put, at most, in pixels.
double SlideOver(DemoSource& demo, const Rig& rig, const std::function<Estimate(Frame&)>& estimate_of) {
  GroundMark real;
  GroundMark model;
  double slide_px = 0;
  for (int i = 0; i < demo.FrameCount(); ++i) {
    Frame frame = demo.Next();
    const Estimate estimate = estimate_of(frame);
    const PartialPose& pose = estimate.pose;
    const cv::Point2f miss =
        real.PixelUnder(demo.rig().intrinsics.value(), demo.truth().pose) -
        model.PixelUnder(rig.intrinsics.value(), {pose.heading_deg.value(), pose.pitch_deg.value(),
                                                  pose.roll_deg.value(), pose.height_m.value()});
    slide_px = std::max(slide_px, cv::norm(miss));
    if (i < kStillFrames) continue;
    EXPECT_EQ(SaysSunny(estimate), true) << i << " " << estimate.status;
    EXPECT_NEAR(estimate.shadow.value_or(Rgb::Zero())[1] / demo.truth().shadow[1], 1, 0.2) << i;
  }
  testing::Test::RecordProperty("slide_px", std::to_string(slide_px));
  return slide_px;
}

TEST(Pan, KeepsTheLightAndThePlaceOfAStereoCamera) {
  DemoSource demo(PanningDemo(DemoOptions::Depth::kDisparity));
  Estimator estimator(demo.rig());
  EXPECT_LT(SlideOver(demo, demo.rig(), [&](Frame& frame) { return estimator.Process(frame); }), 2);
}

/// The demo's frames, with no word on the camera or the site.
class UntoldSource : public FrameSource {
 public:
  explicit UntoldSource(const DemoOptions& options) : demo_(options) { rig_.size = options.size; }
  const Rig& rig() const override { return rig_; }
  Reading Read(const std::stop_token& stop) override { return demo_.Read(stop); }

 private:
  DemoSource demo_;
  Rig rig_;
};

class PanWithoutNumbers : public testing::TestWithParam<int> {};

TEST_P(PanWithoutNumbers, KeepsAModelOnItsGroundOnceTheClipIsSolved) {
  DemoOptions options = PanningDemo(DemoOptions::Depth::kNone);
  options.frame_count = kStillFrames + GetParam() + 1;
  UntoldSource untold(options);
  const SolvedClip solved = SolveClip(untold, {}, [](std::int64_t) {});
  EXPECT_NEAR(solved.rig.pose.pitch_deg.value(), options.conditions.pose.pitch_deg, 1);

  DemoSource demo(options);
  Pipeline pipeline(solved.rig);
  const auto estimate_of = [&](Frame& frame) {
    if (frame.index == 0) pipeline.Resume(solved.scene.value(), frame);
    return pipeline.Process(frame);
  };
  EXPECT_LT(SlideOver(demo, solved.rig, estimate_of), 2);
}

INSTANTIATE_TEST_SUITE_P(ThereAndBackOrOnlyThere, PanWithoutNumbers,
                         testing::Values(kPanFrames, kPanFrames / 2));

TEST(Travel, LeavesTheLightStale) {
  DemoOptions options = SmallDemo();
  options.depth = DemoOptions::Depth::kNone;
  DemoRun run(options, [](Rig& rig) { rig.intrinsics.reset(); });
  run.Run(kLearningFrames);
  for (int i = 0; i < 20; ++i) {
    run.now.pose.height_m += 0.14;  // A walker's pace.
    run.Run(1);
    EXPECT_TRUE(i < 4 || run.estimate().status == LightStatus::kStale) << i << " " << run.estimate().status;
  }
}

}  // namespace
}  // namespace gnomon
