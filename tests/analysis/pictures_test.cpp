#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "base/file.h"
#include "base/text.h"
#include "service/cli/analysis/drawing.h"
#include "service/cli/analysis/estimate_csv.h"
#include "service/cli/analysis/inspection_sheet.h"
#include "service/cli/analysis/light_ball.h"
#include "service/cli/analysis/light_plot.h"
#include "tests/analysis/morning.h"
#include "tests/service/support/scratch.h"

namespace gnomon::analysis {
namespace {

int PixelsOf(const cv::Mat3b& picture, const cv::Vec3b& colour) {
  cv::Mat1b same;
  cv::inRange(picture, colour, colour, same);
  return cv::countNonZero(same);
}

TEST(LightBall, ShowsItsAlbedoUnderEvenLightAndIsBrighterOnTheSunnySide) {
  const Response linear{.curve = Response::Curve::kGamma, .gamma = 1};
  const Environment even{.light = {.sky = Rgb::Constant(kPi)},
                         .sky_shape = {},
                         .sun_direction = {},
                         .ground_radiance = Rgb::Ones()};
  EXPECT_EQ(DrawLightBall(even, 0, linear, {100, 100})(40, 50), cv::Vec3b::all(102));

  const cv::Mat3b northwards = DrawLightBall(MorningLight(), 0, linear, {100, 100});
  EXPECT_GT(northwards(35, 65)[1], 2 * northwards(35, 35)[1]);
  const cv::Mat3b southwards = DrawLightBall(MorningLight(), 180, linear, {100, 100});
  EXPECT_GT(southwards(35, 35)[1], 2 * southwards(35, 65)[1]);
}

TEST(InspectionSheet, DrawsAFrameOfAnyShapeWithNothingKnown) {
  const cv::Vec3b colour(11, 222, 33);
  for (const cv::Size size : {cv::Size(16, 16), cv::Size(1242, 375), cv::Size(200, 900)}) {
    Snapshot snapshot;
    snapshot.frame.left = cv::Mat3b(size, colour);
    snapshot.frame.disparity = DisparityMap(size, 0);
    EXPECT_GT(PixelsOf(DrawInspectionSheet(snapshot), colour), 70000) << size;
  }
}

TEST(InspectionSheet, ShowsTheVotesOfEachChannel) {
  Snapshot snapshot;
  snapshot.frame.left = cv::Mat3b(48, 64, cv::Vec3b());
  snapshot.estimate = MorningEstimate();
  snapshot.inspection.sun_votes[2] = {1, 10, {0, 1, 4, 1, 0}};
  const cv::Mat3b sheet = DrawInspectionSheet(snapshot);
  EXPECT_GT(PixelsOf(sheet, kChannelInks[2]), 5000);
  EXPECT_LT(PixelsOf(sheet, kChannelInks[0]), 500);
}

TEST(EstimateCsv, LeavesTheUnknownEmptyAndKeepsTextInItsField) {
  const Scratch folder;
  EstimateCsv csv(folder.path() / "light.csv");
  csv.Add({});
  Estimate estimate = MorningEstimate();
  estimate.frame = 7;
  estimate.uncertainty = {1.1F, 1.5F};
  estimate.moment.elapsed = std::chrono::milliseconds(700);
  estimate.warnings = {{Warning::Kind::kCameraLost, "=a, \"b\""}};
  csv.Add(estimate);
  const std::string text = ReadFile(folder.path() / "light.csv", kMebibyte);
  const std::vector<std::string_view> rows = Split(text, "\n");
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(Split(rows[0], ",").size(), Split(rows[1], ",").size());
  EXPECT_EQ(rows[1], "0,,0.000,WAITING,,,,,,,,,,,,,,,,,,,,");
  EXPECT_EQ(rows[2],
            R"(7,,0.700,MEASURED,,,111,40,5,4,3,0.25,0.45,0.6,,,,8,-11,2,2.8,"Warning: =a, ""b""",1.1,1.5)");
}

TEST(LightPlot, KeepsTheProportionsOfALongRun) {
  LightPlot plot;
  Estimate estimate = MorningEstimate();
  for (int second = 0; second < 50000; ++second) {
    estimate.moment.elapsed = std::chrono::seconds(second);
    estimate.status = second < 12500 ? LightStatus::kTracked : LightStatus::kNight;
    plot.Add(estimate);
  }
  const cv::Mat3b picture = plot.Draw();
  EXPECT_NEAR(1.0 * PixelsOf(picture, StatusColour(LightStatus::kNight)) /
                  PixelsOf(picture, StatusColour(LightStatus::kTracked)),
              3, 0.1);
}

TEST(LightPlot, DrawsAnEmptyRun) { EXPECT_FALSE(LightPlot().Draw().empty()); }

}  // namespace
}  // namespace gnomon::analysis
