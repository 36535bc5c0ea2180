#include <gmock/gmock.h>

#include <csignal>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "base/picture_file.h"
#include "camera/open_source.h"
#include "camera/rectifier.h"
#include "tests/camera/support/pictures.h"
#include "tests/service/support/process.h"

namespace gnomon {
namespace {

using testing::HasSubstr;

class RecordCommandTest : public testing::Test {
 protected:
  size_t FramesSaved() const { return ReadToEnd(*OpenSource(take_, std::nullopt)).size(); }

  static std::string Estimates(const std::string& source, const std::string& count) {
    return RunToEnd({Program("gnomon"), "estimate", source, "--json", "--count", count}).output;
  }

  Scratch scratch_;
  const std::string take_ = scratch_ / "take";
};

TEST_F(RecordCommandTest, ReplaysToTheSameEstimates) {
  EXPECT_THAT(RunToEnd({Program("gnomon"), "record", "demo", "--duration", "0.99", "--output", take_}).output,
              HasSubstr("Saved 30 frames"));
  const std::string direct = Estimates("demo", "30");
  EXPECT_THAT(direct, HasSubstr("MEASURED"));
  EXPECT_EQ(Estimates(take_, "100"), direct);
}

TEST_F(RecordCommandTest, SavesADaemonsFrames) {
  const Daemon daemon({"demo"});
  EXPECT_EQ(
      RunToEnd({Program("gnomon"), "record", "--server", daemon.address(), "--count", "3", "--output", take_})
          .status,
      0);
  const auto source = OpenSource(take_, std::nullopt);
  EXPECT_TRUE(source->rig().site && source->rig().baseline_m);
  const std::vector<Frame> frames = ReadToEnd(*source);
  ASSERT_EQ(frames.size(), 3U);
  EXPECT_GT(cv::countNonZero(frames[2].disparity), 0);
}

TEST_F(RecordCommandTest, NeverOverwrites) {
  scratch_.Write("notes.txt", "mine");
  const Outcome outcome =
      RunToEnd({Program("gnomon"), "record", "demo", "--count", "1", "--output", scratch_.path()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("never overwrites"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch_.path()), {}), 1);
}

TEST_F(RecordCommandTest, KeepsItsFramesThroughAnySignal) {
  for (const int signal : {SIGKILL, SIGINT}) {
    std::filesystem::remove_all(take_);
    Process recorder({Program("gnomon"), "record", "demo", "--output", take_});
    ASSERT_TRUE(Eventually([&] { return std::filesystem::exists(take_ + "/left/000002.png"); }));
    recorder.Signal(signal);
    EXPECT_EQ(recorder.Wait(), signal == SIGINT ? 0 : 128 + SIGKILL);
    EXPECT_GE(FramesSaved(), 3U);
  }
}

// A limit on the size of files stands in for the disk: timestamps.txt is the first to meet it, in mid-line.
TEST_F(RecordCommandTest, KeepsItsFramesOnAFullDisk) {
  std::filesystem::create_directories(scratch_ / "source/left");
  scratch_.Write("source/rig.yaml", "camera: {fps: 10, start_time: 2026-06-10T07:55:00Z}");
  for (int i = 0; i < 40; ++i)
    WritePicture(scratch_ / ("source/left/" + std::to_string(i) + ".png"), cv::Mat1b(4, 4, 99));
  const Outcome outcome = RunToEnd(
      {"prlimit", "--fsize=1000", Program("gnomon"), "record", scratch_ / "source", "--output", take_});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors,
              HasSubstr("timestamps.txt: File too large; the 32 frames before that are saved"));
  EXPECT_EQ(FramesSaved(), 1000U / 31);
}

// A board of 9 by 6 inner corners and squares of 30 mm, before two lenses that stand 80 mm apart.
class CalibrateCommandTest : public testing::Test {
 protected:
  cv::Mat3b Photograph(int eye, const cv::Vec3d& turn, cv::Vec3d place) const {
    constexpr int kSquare = 40;
    cv::Mat3b board(9 * kSquare, 12 * kSquare, cv::Vec3b::all(220));
    for (int square = 0; square < 70; ++square) {
      const cv::Point at(square % 10 + 1, square / 10 + 1);
      if ((at.x + at.y) % 2 == 0)
        board(cv::Rect(at * kSquare, cv::Size(kSquare, kSquare))) = cv::Vec3b::all(30);
    }
    cv::GaussianBlur(board, board, {}, 2);
    cv::Matx33d r;
    cv::Rodrigues(turn, r);
    place[0] += eye == 0 ? 0.04 : -0.04;
    const cv::Matx33d camera_from_plane(r(0, 0), r(0, 1), place[0], r(1, 0), r(1, 1), place[1], r(2, 0),
                                        r(2, 1), place[2]);
    const cv::Matx33d plane_from_pixel(0.03 / kSquare, 0, -0.18, 0, 0.03 / kSquare, -0.135, 0, 0, 1);
    cv::Mat3b ideal;
    cv::warpPerspective(board, ideal, CameraMatrix(pinhole_) * camera_from_plane * plane_from_pixel,
                        {480, 360}, cv::INTER_LINEAR, cv::BORDER_CONSTANT, cv::Scalar::all(220));
    return lens_.Of(ideal);
  }

  void WritePairs(double tilt, bool swapped_side_by_side) const {
    for (int i = 0; i < 8; ++i) {
      const double angle = i * CV_PI / 4;
      const cv::Vec3d turn(tilt * std::cos(angle), tilt * std::sin(angle), 0.05);
      const cv::Vec3d place(0.1 * std::cos(angle), 0.08 * std::sin(angle), 0.62);
      const cv::Mat3b left = Photograph(0, turn, place);
      const cv::Mat3b right =
          Photograph(1, turn, place + cv::Vec3d(0, i == 3 ? 0.01 : 0, 0));  // Once, it moved.
      if (swapped_side_by_side) {
        WritePicture(scratch_ / (std::to_string(i) + ".png"), SideBySide(right, left));
      } else {
        WritePicture(scratch_ / ("left" + std::to_string(i) + ".png"), left);
        WritePicture(scratch_ / ("right" + std::to_string(i) + ".png"), right);
      }
    }
  }

  Outcome Calibrate(Arguments more) const {
    more.insert(more.begin(), {Program("gnomon"), "calibrate", scratch_.path(), "--square=0.03", "--output",
                               scratch_ / "stereo.yaml"});
    return RunToEnd(more);
  }

  void ExpectTrueRig(const std::string& keys) const {
    const Rig rig =
        FitGeometry(
            ReadRigFile(scratch_.Write("rig.yaml", "camera: {calibration: stereo.yaml, " + keys + "}")),
            {960, 360}, DepthInput::kNone)
            .rig;
    EXPECT_NEAR(rig.baseline_m.value_or(0), 0.08, 0.0005);
    EXPECT_NEAR(rig.intrinsics.value_or(Intrinsics()).fx, 400, 4);
  }

  const Intrinsics pinhole_{400, 400, 240, 180};
  const LensView lens_{{pinhole_, {-0.15, 0.03, 0, 0}}, cv::Matx33d::eye(), pinhole_, {480, 360}};
  Scratch scratch_;
};

TEST_F(CalibrateCommandTest, FindsTheLensesAndLeavesOutABadPair) {
  WritePairs(0.45, false);
  EXPECT_THAT(Calibrate({"--board=9x6"}).output,
              testing::AllOf(HasSubstr("left3.png"), HasSubstr("Reprojection error  0.0")));
  ExpectTrueRig("");
  EXPECT_THAT(Calibrate({"--board=9x6"}).errors, HasSubstr("not overwritten"));
}

TEST_F(CalibrateCommandTest, NoticesSwappedEyes) {
  WritePairs(0.45, true);
  EXPECT_THAT(Calibrate({"--board=9x6"}).errors, HasSubstr("--side-by-side"));
  EXPECT_THAT(Calibrate({"--board=9x6", "--side-by-side"}).output, HasSubstr("swap_eyes: true"));
  ExpectTrueRig("swap_eyes: true");
}

TEST_F(CalibrateCommandTest, RefusesBoardsThatCannotFixTheLenses) {
  WritePairs(0, false);
  EXPECT_THAT(Calibrate({"--board=9x6"}).errors, HasSubstr("tilt it"));
  EXPECT_THAT(Calibrate({"--board=10x7"}).errors, HasSubstr("count where four squares meet"));
  EXPECT_EQ(Calibrate({"--board=nine"}).status, 2);
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "stereo.yaml"));
}

TEST_F(CalibrateCommandTest, FindsASingleCamerasLensWithoutTheSquaresSize) {
  WritePairs(0.45, false);
  for (int i = 0; i < 8; ++i) std::filesystem::remove(scratch_ / ("right" + std::to_string(i) + ".png"));
  const Outcome outcome = RunToEnd(
      {Program("gnomon"), "calibrate", scratch_.path(), "--board=9x6", "--output", scratch_ / "lens.yaml"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const Rig rig = FitGeometry(ReadRigFile(scratch_.Write("rig.yaml", "camera: {calibration: lens.yaml}")),
                              {480, 360}, DepthInput::kNone)
                      .rig;
  EXPECT_NEAR(rig.intrinsics.value_or(Intrinsics()).fx, 400, 4);
  EXPECT_FALSE(rig.baseline_m);
}

TEST(CalibrateFromScene, AddsWhatItSolvesToWhatTheRigStates) {
  const Scratch scratch;
  const std::string take = scratch / "take";
  RunToEnd({Program("gnomon"), "record", "demo", "--count", "60", "--output", take});
  const std::string stated = scratch.Write("stated.yaml", "camera: {layout: single}\npose: {height: 2.8}");
  const auto calibrate = [&](const std::string& source, const std::string& output) {
    return RunToEnd({Program("gnomon"), "calibrate", source, "--scene", "--rig", stated, "--output", output});
  };
  const Outcome outcome = calibrate(take, scratch / "solved.yaml");
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output,
              testing::AllOf(HasSubstr("pose.pitch"), testing::Not(HasSubstr("pose.height"))));
  const Rig rig = OpenSource(take, scratch / "solved.yaml")->rig();
  EXPECT_FALSE(rig.baseline_m);
  EXPECT_EQ(rig.pose.height_m, 2.8);
  EXPECT_NEAR(rig.pose.pitch_deg.value_or(0), -11, 2);
  EXPECT_NEAR(rig.intrinsics.value_or(Intrinsics()).fx, 522, 60);
  EXPECT_NEAR(rig.sun.value_or(StatedSun()).azimuth_deg, 103, 8);
  EXPECT_THAT(calibrate(take, stated).errors, HasSubstr("not overwritten"));
  EXPECT_THAT(calibrate("demo", scratch / "endless.yaml").errors, HasSubstr("gnomon record"));
}

}  // namespace
}  // namespace gnomon
