// A single camera that solves itself.

#include "estimation/background/background.h"
#include "estimation/geometry/camera_solver.h"
#include "tests/estimation/demo_run.h"

namespace gnomon {
namespace {

DemoOptions SingleCameraDemo() {
  DemoOptions options = SmallDemo();
  options.depth = DemoOptions::Depth::kNone;
  return options;
}

void ForgetTheCamera(Rig& rig) {
  rig.site.reset();
  rig.intrinsics.reset();
  rig.pose = {};
}

void ExpectTruthWithinBounds(const DemoRun& run) {
  const Estimate& estimate = run.estimate();
  const GeometryUncertainty bounds = estimate.geometry_uncertainty.value();
  const double focal_px = DemoSource(SingleCameraDemo()).rig().intrinsics.value().fx;
  EXPECT_LT(std::abs(std::log(estimate.focal_length_px.value() / focal_px)), std::log(bounds.focal_length));
  EXPECT_LT(std::abs(std::log(estimate.pose.height_m.value() / run.truth().pose.height_m)),
            std::log(bounds.height));
  EXPECT_NEAR(estimate.pose.pitch_deg.value(), run.truth().pose.pitch_deg, bounds.tilt_deg);
}

TEST(SelfCalibration, WalkersGiveLensAndPoseWithinTheirBounds) {
  DemoRun run(SingleCameraDemo(), ForgetTheCamera);
  run.Run(3 * kLearningFrames);
  ExpectTruthWithinBounds(run);
  EXPECT_LT(run.estimate().geometry_uncertainty.value().height, 1.15F);
  EXPECT_FALSE(run.Warns(Warning::Kind::kGeometryGuessed));
}

TEST(SelfCalibration, EmptySceneAdmitsThatItsScaleIsAGuess) {
  DemoOptions options = SingleCameraDemo();
  options.conditions.walkers = 0;
  DemoRun run(options, ForgetTheCamera);
  run.Run(2);
  ExpectTruthWithinBounds(run);
  EXPECT_GT(run.estimate().geometry_uncertainty.value().height, 2);
  EXPECT_GT(run.estimate().geometry_uncertainty.value().sun_azimuth_deg, 90);
}

TEST(SelfCalibration, StatedSunAndHeightAreKept) {
  DemoRun run(SingleCameraDemo(), [](Rig& rig) {
    ForgetTheCamera(rig);
    rig.pose.height_m = 2.8;
    rig.sun = {103, 40};
  });
  run.Run(kLearningFrames);
  EXPECT_EQ(run.estimate().pose.height_m, 2.8);
  EXPECT_EQ(run.estimate().sun_direction.value().azimuth_deg, 103);
  EXPECT_EQ(run.estimate().geometry_uncertainty.value().height, 1);
}

TEST(SolveCamera, KnownHeightOrDistanceGivesTheScale) {
  CameraEvidence evidence;
  evidence.picture = {640, 480};
  evidence.intrinsics = {600, 600, 319.5, 239.5};
  evidence.pose = {.heading_deg = {}, .pitch_deg = -20, .roll_deg = 0, .height_m = {}};
  const GroundCamera view(*evidence.intrinsics, std::nullopt, LevelGroundUnder({0, -20, 0, 9}));
  const cv::Point2d foot = view.PixelOf({2, 20, 0});
  for (const KnownLength& known : {KnownLength{foot, view.PixelOf({2, 20, 3}), 3, true},
                                   KnownLength{foot, view.PixelOf({-1, 24, 0}), 5, false}}) {
    evidence.known_lengths = {known};
    const SolvedCamera solved = SolveCamera(evidence);
    EXPECT_NEAR(solved.pose.height_m, 9, 0.1);
    EXPECT_LT(solved.deviations.height_log, 0.05);
  }
}

TEST(SolveCamera, HorizonLiesBelowTheSky) {
  cv::Mat3b picture(480, 640, cv::Vec3b(70, 90, 80));
  CameraEvidence evidence;
  evidence.picture = picture.size();
  const auto find_dip = [&] {
    return FindSkylineDip(Background(ResponseTable(Response()), Grid(picture.size()), picture, {}), {});
  };
  EXPECT_FALSE(find_dip());
  EXPECT_LT(SolveCamera(evidence).pose.pitch_deg, -10);
  picture(cv::Rect(0, 0, 400, 260)) = cv::Vec3b(230, 180, 140);
  evidence.skyline = find_dip();
  EXPECT_NEAR(evidence.skyline.value().pixel.y, 260, 8);
  EXPECT_NEAR(SolveCamera(evidence).pose.pitch_deg, 4, 3);
}

TEST(SolveCamera, SeveralKnownLengthsGiveTheWholeCamera) {
  CameraEvidence evidence;
  evidence.picture = {640, 480};
  const GroundCamera view({800, 800, 319.5, 239.5}, std::nullopt, LevelGroundUnder({0, -25, 1, 6}));
  for (const Eigen::Vector3f& foot : {Eigen::Vector3f(-3, 9, 0), {3, 11, 0}, {0, 20, 0}}) {
    const cv::Point2d pixel = view.PixelOf(foot);
    evidence.known_lengths.push_back({pixel, view.PixelOf(foot + Eigen::Vector3f(0, 0, 2)), 2, true});
    evidence.known_lengths.push_back({pixel, view.PixelOf(foot + Eigen::Vector3f(0, 4, 0)), 4, false});
  }
  const SolvedCamera solved = SolveCamera(evidence);
  EXPECT_NEAR(solved.intrinsics.fx, 800, 20);
  EXPECT_NEAR(solved.pose.pitch_deg, -25, 0.7);
  EXPECT_NEAR(solved.pose.height_m, 6, 0.15);
}

}  // namespace
}  // namespace gnomon
