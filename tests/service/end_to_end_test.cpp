#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <opencv2/core.hpp>

#include "base/picture_file.h"
#include "service/server/estimate_message.h"
#include "tests/service/support/fixtures.h"

namespace gnomon {
namespace {

// A thin, level, grey plate that floats: its top shows the light on level ground, and it hides next to no sky
// from the ground where its shadow falls.
constexpr float kPlateAlbedo = 0.4F;
constexpr const char* kPlateMaterial = "newmtl grey\nKd 0.4 0.4 0.4\nKs 0 0 0\n";
constexpr const char* kPlate = R"(mtllib plate.mtl
usemtl grey
v -0.25 1.2 -0.25
v -0.25 1.2 0.25
v 0.25 1.2 0.25
v 0.25 1.2 -0.25
v -0.25 1.18 -0.25
v -0.25 1.18 0.25
v 0.25 1.18 0.25
v 0.25 1.18 -0.25
f 1 2 3 4
f 8 7 6 5
f 1 5 6 2
f 2 6 7 3
f 3 7 8 4
f 4 8 5 1
)";

/// Linear light around where a point of the world shows.
Rgb LightAt(const cv::Mat3b& picture, const Eigen::Vector3f& point_in_world, const DemoSource& demo) {
  const Pose& pose = demo.truth().pose;
  const Eigen::Vector3f ray = WorldFromCamera(pose).transpose() *
                              (point_in_world - Eigen::Vector3f(0, 0, static_cast<float>(pose.height_m)));
  const Intrinsics lens = demo.rig().intrinsics.value_or(Intrinsics());
  const cv::Point pixel(cvRound(lens.fx * ray.x() / ray.z() + lens.cx),
                        cvRound(lens.fy * ray.y() / ray.z() + lens.cy));
  const cv::Scalar bgr = cv::mean(picture(cv::Rect(pixel - cv::Point(2, 2), cv::Size(5, 5)))) / 255;
  return Eigen::Array3d(bgr[2], bgr[1], bgr[0]).cast<float>().unaryExpr([&](float encoded) {
    return demo.rig().response.Decode(encoded);
  });
}

float WorstError(const Rgb& measured, const Rgb& truth) { return (measured / truth - 1).abs().maxCoeff(); }

std::map<std::int64_t, std::filesystem::path> PicturesByIndex(const std::string& folder) {
  std::map<std::int64_t, std::filesystem::path> pictures;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    pictures[std::stoll(file.path().stem())] = file.path();
  }
  return pictures;
}

TEST(EndToEnd, TheDaemonTheCommandLineAndTheRendererAgreeWithTheDemosTruth) {
  const Scratch scratch;
  const Daemon daemon({"demo"});
  EstimateSubscriber settling(Connection({.address = daemon.address()}));
  NextWhere(settling, [](const v1::Estimate& estimate) { return estimate.frame() >= 90; });

  scratch.Write("plate.mtl", kPlateMaterial);
  Process renderer({Program("gnomon-render"), "--server", daemon.address(), "--model",
                    scratch.Write("plate.obj", kPlate), "--at=1.2,3.9", "--no-cache", "--output",
                    scratch / "pictures", "--count=15"});
  const Outcome watched =
      RunToEnd({Program("gnomon"), "watch", "--server", daemon.address(), "--json", "--count=15"});
  ASSERT_EQ(watched.status, 0) << watched.errors;
  ASSERT_EQ(renderer.Wait(), 0) << renderer.errors();

  DemoSource demo;
  Frame frame = demo.Next();
  ASSERT_EQ(WholeLines(watched.output).size(), 15);
  for (const std::string& line : WholeLines(watched.output)) {
    const v1::Estimate estimate = ParseEstimate(line);
    const DemoTruth& truth = demo.truth();  // The day moves on too slowly to matter.
    EXPECT_TRUE(estimate.status() == v1::Estimate::MEASURED || estimate.status() == v1::Estimate::TRACKED)
        << line;
    EXPECT_NEAR(estimate.sun().azimuth(), truth.sun_direction.azimuth_deg, 0.5);
    EXPECT_LT(WorstError(FromMessage(estimate.sun().irradiance()), truth.light.sun), 0.1) << line;
    EXPECT_LT(WorstError(FromMessage(estimate.sky().irradiance()), truth.light.sky), 0.15) << line;
    EXPECT_LT(WorstError(FromMessage(estimate.shadow()), truth.shadow), 0.12) << line;
  }

  std::vector<float> plate_errors;
  std::vector<float> shadow_errors;
  for (const auto& [index, file] : PicturesByIndex(scratch / "pictures")) {
    while (frame.index < index) frame = demo.Next();
    const cv::Mat3b drawn = ReadPicture(file);
    const DemoTruth& truth = demo.truth();
    const Eigen::Vector3f sun = DirectionInWorld(truth.sun_direction);
    const Eigen::Vector3f plate(1.2F, 3.9F, 1.2F);  // No walker comes this near, whichever frames are drawn.
    const Eigen::Vector3f shadow = plate - sun * plate.z() / sun.z();
    plate_errors.push_back(
        WorstError(LightAt(drawn, plate, demo), truth.light.OnLevelGround(sun.z()) * kPlateAlbedo / kPi));
    shadow_errors.push_back(
        WorstError(LightAt(drawn, shadow, demo) / LightAt(frame.left, shadow, demo), truth.shadow));
    const cv::Rect sky(280, 0, 80, 20);
    EXPECT_EQ(cv::norm(drawn(sky), frame.left(sky), cv::NORM_INF), 0) << file;
  }
  ASSERT_EQ(plate_errors.size(), 15);
  EXPECT_LT(std::ranges::max(plate_errors), 0.12);
  std::ranges::sort(shadow_errors);  // The grain that a shadow gets moves a few dark pixels by a tenth.
  EXPECT_LT(shadow_errors[shadow_errors.size() / 2], 0.08);
  EXPECT_LT(shadow_errors.back(), 0.2);
}

}  // namespace
}  // namespace gnomon
