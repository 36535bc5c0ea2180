// What the renderer takes from the estimator: a clip that is solved first, and the movers.

#include "service/pipeline/solved_clip.h"

#include "estimation/sun/sun_direction.h"
#include "render/real/real_scene.h"
#include "render/real/video_memory.h"
#include "simulation/demo/demo_source.h"
#include "tests/render/drawing.h"

namespace gnomon::render {
namespace {

TEST(SolvedLight, HoldsFromTheFirstFrameAndKeepsAStepOfExposure) {
  DemoOptions options;
  options.size = {320, 240};
  options.fps = 10;
  options.frame_count = 50;
  options.script = [](double time_s, DemoConditions& now) { now.exposure_gain = time_s < 3 ? 1.0F : 0.7F; };
  DemoSource demo(options);
  const SolvedClip solved = SolveClip(demo, {}, [](std::int64_t) {});
  EXPECT_EQ(solved.frame_count, 50);
  for (const std::int64_t frame : {0, 29, 30, 49}) {
    Estimate estimate;
    estimate.frame = frame;
    estimate.sun_direction = demo.truth().sun_direction;
    solved.light.Revise(estimate);
    const float gain = frame < 30 ? 1 / 0.7F : 1;
    EXPECT_THAT(Rgb(estimate.light.value().sun / demo.truth().light.sun / gain), GreyNear(1, 0.06F)) << frame;
    EXPECT_THAT(Rgb(estimate.light->sky / demo.truth().light.sky / gain), GreyNear(1, 0.08F)) << frame;
  }
}

TEST(SolvedLight, IsSteadierAndInTheUnitsOfTheLastCameraModel) {
  const cv::Mat3b picture(48, 64, cv::Vec3b::all(128));
  const CameraModel first{.response = Response::Gamma(2)};
  const CameraModel last{.response = Response::Gamma(1)};
  LightTrack track;
  Estimate estimate;
  estimate.sun_direction = {0, 90};
  for (; estimate.frame < 200; ++estimate.frame) {
    // The same pixel values, 0.5 in the sun and 0.2 in the shade, as each model reads them.
    const float power = estimate.frame < 100 ? 2 : 1;
    const float lit = std::pow(0.5F, power);
    const float shaded = std::pow(0.2F, power) * (estimate.frame % 2 == 0 ? 1.1F : 1 / 1.1F);
    estimate.moment.elapsed = estimate.frame * std::chrono::milliseconds(40);
    estimate.light = {Rgb::Constant(5 * (lit - shaded)), Rgb::Constant(5 * shaded)};
    estimate.ground_radiance = Rgb::Constant(lit);
    track.Add(picture, estimate, estimate.frame < 100 ? first : last);
  }
  track.Smooth(last);
  for (const std::int64_t frame : {0, 50, 51, 199}) {
    estimate.frame = frame;
    track.Revise(estimate);
    EXPECT_THAT(estimate.light->sky, GreyNear(1, 0.005F)) << frame;
    EXPECT_THAT(estimate.light->sun, GreyNear(1.5, 0.005F)) << frame;
  }
}

TEST(SolvedLight, DoesNotDriftWhileTheAlbedoIsLearned) {
  const cv::Mat3b picture(48, 64, cv::Vec3b::all(128));
  LightTrack track;
  Estimate estimate;
  estimate.sun_direction = {0, 90};
  estimate.ground_radiance = Rgb::Constant(0.2F);
  for (; estimate.frame < 200; ++estimate.frame) {
    const float level = std::min(2 + static_cast<float>(estimate.frame) / 25, 4.0F);
    estimate.moment.elapsed = estimate.frame * std::chrono::milliseconds(40);
    estimate.light = {Rgb::Constant(0.8F * level), Rgb::Constant(0.2F * level)};
    track.Add(picture, estimate, {});
  }
  track.Smooth({});
  estimate.frame = 0;
  track.Revise(estimate);
  EXPECT_THAT(estimate.light->OnLevelGround(1), GreyNear(4, 0.05F));
}

TEST(SolvedSun, KeepsItsHeadingWhateverLaterShadowsSay) {
  Rig rig;
  rig.sun = {100, 40};
  SunDirectionEstimator sun(rig);
  ASSERT_TRUE(sun.Check({130, 25}, {1, 1}, true));
  EXPECT_EQ(sun.Heading(), 0);
  EXPECT_EQ(sun.LikeliestSun().elevation_deg, 40);
  std::vector<Warning> warnings;
  sun.AddWarnings(warnings);
  EXPECT_EQ(warnings.size(), 1);
}

TEST(Walkers, HideAWallOnlyWhereTheyAreInFrontOfItWithoutDepth) {
  DemoOptions options;
  options.depth = DemoOptions::Depth::kNone;
  options.fps = 10;
  DemoSource demo(options);
  Estimator estimator(demo.rig());
  const Pose pose = options.conditions.pose;
  Shot shot;
  shot.view =
      View::Centred(options.size, static_cast<float>(demo.rig().intrinsics.value().fx),
                    Eigen::Vector3d(0, 0, pose.height_m).cast<float>(), pose.heading_deg, pose.pitch_deg);
  VideoMemory memory;
  double overlap = 0;
  double wrong = 0;
  for (shot.frame = 0; shot.frame < 200; ++*shot.frame) {
    const Frame frame = demo.Next();
    estimator.Process(frame);
    shot.picture = frame.left;
    shot.movers = estimator.Maps().movers;
    memory.Follow(shot.view.Whole(), shot);
    const RealScene scene = ReconstructScene(shot, shot.view.Whole(), {}, &memory.tracker());
    if (shot.frame < 40) continue;  // Those who were there from the start have left their places by then.
    std::vector<cv::Point> pixels;
    cv::findNonZero(shot.movers | demo.truth().movers, pixels);
    for (const cv::Point pixel : pixels) {
      // Walls that run east, at each of these distances to the north.
      const Eigen::Vector3f ray = shot.view.Ray(static_cast<float>(pixel.x), static_cast<float>(pixel.y));
      for (const float wall_m : {6.0F, 9.0F, 12.0F}) {
        const bool is_walker = demo.truth().movers(pixel) != 0;
        const double walker_m = ray.y() * shot.view.fx * options.baseline_m * kDisparityUnitsPerPixel /
                                demo.truth().disparity(pixel);
        const bool is_in_wall = is_walker && std::abs(walker_m - wall_m) < 0.4;
        if (is_in_wall || shot.view.eye.z() + ray.z() / ray.y() * wall_m < 0) continue;
        const cv::Vec4f occluder = scene.occluders(pixel);
        overlap += is_walker ? 1 : 0;
        wrong += (occluder[2] > 0.5F && occluder[1] > ray.y() / wall_m) != (is_walker && walker_m < wall_m)
                     ? 1
                     : 0;
      }
    }
  }
  EXPECT_GT(overlap, 100'000);
  EXPECT_LT(100 * wrong / overlap, 5);
  RecordProperty("percent", std::to_string(100 * wrong / overlap));
}

}  // namespace
}  // namespace gnomon::render
