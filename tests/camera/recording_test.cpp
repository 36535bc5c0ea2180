#include <gmock/gmock.h>

#include <filesystem>

#include "base/picture_file.h"
#include "camera/open_source.h"
#include "camera/recording/recording_writer.h"
#include "tests/camera/support/pictures.h"
#include "tests/service/support/scratch.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

// Pictures 8 to 11, whose natural order is not that of their letters.
class RecordingTest : public testing::Test {
 protected:
  RecordingTest() {
    scratch_.Write("rig.yaml", "camera: {fps: 10, fx: 60, fy: 60, cx: 32, cy: 24, baseline: 0.1}");
    Fill("left", [](int number) { return Picture(number); });
  }

  static cv::Mat3b Picture(int number) { return SmoothPicture({64, 48}, static_cast<std::uint64_t>(number)); }

  void Fill(const std::string& folder, const std::function<cv::Mat(int)>& picture) const {
    std::filesystem::create_directory(scratch_ / folder);
    for (int number = 8; number <= 11; ++number) {
      WritePicture(scratch_ / (folder + "/" + std::to_string(number) + ".png"), picture(number));
    }
  }

  std::vector<Frame> Play() const { return ReadToEnd(*OpenSource(scratch_.path(), std::nullopt)); }
  std::string PlayError() const {
    return ErrorOf([this] { Play(); });
  }

  Scratch scratch_;
};

TEST_F(RecordingTest, PlaysInNaturalOrderAtTheRigsRate) {
  scratch_.Write("left/._8.png", "what a Mac leaves behind");
  scratch_.Write("left/Thumbs.db", "");
  const std::vector<Frame> frames = Play();
  ASSERT_EQ(frames.size(), 4U);
  for (const Frame& frame : frames) {
    EXPECT_EQ(MeanDifference(frame.left, Picture(8 + static_cast<int>(frame.index))), 0);
    EXPECT_EQ(frame.captured.elapsed, frame.index * 100ms);
    EXPECT_EQ(frame.captured.utc, std::nullopt);
  }
  EXPECT_EQ(OpenSource(scratch_.path(), std::nullopt)->rig().baseline_m, std::nullopt);
}

TEST_F(RecordingTest, GivesTheRightPictureOrElseDisparity) {
  Fill("right", [](int number) { return Picture(100 + number); });
  EXPECT_EQ(MeanDifference(Play().back().right, Picture(111)), 0);
  Fill("disparity", [](int number) { return DisparityMap(48, 64, static_cast<std::uint16_t>(number)); });
  EXPECT_EQ(Play().back().disparity(0, 0), 11);
  EXPECT_TRUE(Play().back().right.empty());
}

TEST_F(RecordingTest, TimestampsComeBeforeTheRate) {
  scratch_.Write("timestamps.txt",
                 "2026-06-10T07:55:00Z\r\n2026-06-10 "
                 "09:55:01+02:00\r\n\r\n2026-06-10T07:55:01.5Z\r\n2026-06-10T07:55:03Z");
  EXPECT_EQ(Play()[2].captured.elapsed, 1500ms);
  EXPECT_EQ(Play()[1].captured.utc, std::chrono::sys_days{2026y / 6 / 10} + 7h + 55min + 1s);
}

TEST_F(RecordingTest, NamesTheLineOfABadTimestamp) {
  scratch_.Write("timestamps.txt", "2026-06-10T07:55:00Z\n2026-06-10T07:55:01\n");
  EXPECT_THAT(PlayError(), AllOf(HasSubstr("timestamps.txt:2"), HasSubstr("no time zone")));
  scratch_.Write("timestamps.txt", "2026-06-10T07:55:00Z\n2026-06-10T07:54:00Z\n");
  EXPECT_THAT(PlayError(), AllOf(HasSubstr("timestamps.txt:2"), HasSubstr("earlier")));
  scratch_.Write("timestamps.txt", "2026-06-10T07:55:00Z\n");
  EXPECT_THAT(PlayError(), HasSubstr("has 1 times"));
}

TEST_F(RecordingTest, NamesAMissingPicture) {
  Fill("right", Picture);
  std::filesystem::remove(scratch_ / "right/10.png");
  EXPECT_THAT(PlayError(), HasSubstr("right/10.png is missing"));
  std::filesystem::remove_all(scratch_ / "right");
  std::filesystem::remove(scratch_ / "left/9.png");
  EXPECT_THAT(PlayError(), HasSubstr("left/9.png is missing"));
}

TEST_F(RecordingTest, PlaysUpToADamagedPictureAndNamesIt) {
  scratch_.Write("left/10.png", EncodePng(Picture(10)).substr(0, 500));
  const auto source = OpenSource(scratch_.path(), std::nullopt);
  AwaitFrame(*source);
  EXPECT_EQ(AwaitFrame(*source).index, 1);
  EXPECT_THAT(ErrorOf([&] { AwaitFrame(*source); }), HasSubstr("left/10.png: damaged PNG"));
}

TEST_F(RecordingTest, NamesAWronglySizedPicture) {
  WritePicture(scratch_ / "left/10.png", SmoothPicture({32, 48}, 0));
  EXPECT_THAT(PlayError(), AllOf(HasSubstr("left/10.png: its size is 32x48"), HasSubstr("64x48")));
  scratch_.Write("rig.yaml", "camera: {fps: 10, width: 640, height: 360}");
  EXPECT_THAT(PlayError(), AllOf(HasSubstr("left/8.png"), HasSubstr("640x360"), HasSubstr("64x48")));
}

TEST_F(RecordingTest, PlainPicturesPlayAsAFolderAPatternOrOne) {
  std::filesystem::create_directory(scratch_ / "card");
  for (const std::string name : {"IMG_0009.JPG", "IMG_0010.JPG", "IMG_0012.JPG", "map.png"})
    WritePicture(scratch_ / ("card/" + name), Picture(1));
  const auto play = [&](const std::string& name,
                        const std::optional<std::filesystem::path>& rig = std::nullopt) {
    return ReadToEnd(*OpenSource(scratch_ / name, rig));
  };
  EXPECT_EQ(play("card").size(), 4);
  EXPECT_EQ(play("card/map.png").size(), 1);
  EXPECT_EQ(play("card/IMG_%04d.JPG").size(), 3);
  EXPECT_EQ(
      play("card/IMG_%04d.JPG", scratch_.Write("a.yaml", "camera: {fps: 1/60}")).back().captured.elapsed,
      2min);
  EXPECT_THAT(
      ErrorOf([&] { play("card", scratch_.Write("a.yaml", "camera: {start_time: 2026-06-10T07:55Z}")); }),
      HasSubstr("must give camera.fps"));
  EXPECT_THAT(ErrorOf([&] { play("card/DSC%d.JPG"); }), HasSubstr("have such a name"));
}

TEST_F(RecordingTest, APhonesPhotoIsTakenUprightAtItsFullSize) {
  cv::Mat3b photo(6048, 8064, cv::Vec3b(0, 0, 0));
  photo(cv::Rect(0, 0, 64, 64)) = cv::Vec3b(255, 255, 255);
  const std::string turn_clockwise(
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0",
      36);
  const Frame frame = AwaitFrame(
      *OpenSource(scratch_.Write("photo.jpg", EncodeJpeg(photo).insert(2, turn_clockwise)), std::nullopt));
  ASSERT_EQ(frame.left.size(), cv::Size(6048, 8064));
  EXPECT_GT(frame.left(10, 6040)[1], 200);
}

TEST_F(RecordingTest, SwappedEyesAreExchanged) {
  scratch_.Write("rig.yaml", "camera: {fps: 10, fx: 300, baseline: 0.1}");
  cv::Mat3b wall(240, 330);
  cv::RNG(1).fill(wall, cv::RNG::UNIFORM, 0, 256);
  cv::Mat3b left = wall.colRange(0, 320);
  cv::Mat3b right = wall.colRange(10, 330);
  for (const bool swapped : {false, true}) {
    Fill(swapped ? "right" : "left", [&](int) { return left; });
    Fill(swapped ? "left" : "right", [&](int) { return right; });
    for (const Frame& frame : Play()) EXPECT_EQ(MeanDifference(frame.left, left), 0) << swapped;
  }
}

TEST_F(RecordingTest, SaysWhatTheRigLacks) {
  scratch_.Write("rig.yaml", "");
  EXPECT_THAT(PlayError(), HasSubstr("must give camera.fps"));
  scratch_.Write("rig.yaml", "camera: {fps: 10}");
  Fill("right", Picture);
  EXPECT_THAT(PlayError(), HasSubstr("depth needs camera.fx"));
}

TEST(RecordingWriterTest, ReplaysEverythingExactlyThroughAStepOfTheClock) {
  Rig rig;
  rig.size = {64, 48};
  rig.response = {Response::Curve::kGamma, 2.2F};
  rig.intrinsics = {100.0 / 3, 60, 31.1, 23.9};
  rig.baseline_m = 0.1 + 0.02;
  rig.site = {-33.123456789012, 151.2, 3};
  rig.ground_albedo = 1.0F / 3;
  rig.pose.roll_deg = -1e-7;
  rig.sun = {200.5, 31};
  rig.known_lengths = {{{9, 40}, {10, 8.5}, 1.8, true}, {{1, 30}, {50, 31}, 4, false}};
  rig.reference_patch = {{1, 2, 3, 4}, {0.1F, 0.2F, 0.3F}};
  rig.ignore = cv::Mat1b::eye(rig.size);
  const Scratch scratch;
  std::vector<Frame> frames(3);
  {
    RecordingWriter writer(scratch.path(), rig);
    for (Frame& frame : frames) {
      frame.index = &frame - frames.data();
      frame.captured = {frame.index * 33'333'333ns, UtcTime(480'000h - frame.index * 1h)};
      frame.left = SmoothPicture(rig.size, static_cast<std::uint64_t>(frame.index));
      frame.disparity = DisparityMap(rig.size, static_cast<std::uint16_t>(1000 + frame.index));
      writer.Write(frame);
    }
    writer.Finish();
  }
  const auto source = OpenSource(scratch.path(), std::nullopt);
  const Rig& read = source->rig();
  EXPECT_EQ(read.response, rig.response);
  EXPECT_EQ(read.intrinsics.value_or(Intrinsics()).fx, 100.0 / 3);
  EXPECT_EQ(read.baseline_m, rig.baseline_m);
  EXPECT_EQ(read.site.value_or(Site()).latitude_deg, -33.123456789012);
  EXPECT_EQ(read.ground_albedo, rig.ground_albedo);
  EXPECT_EQ(read.pose.roll_deg, rig.pose.roll_deg);
  EXPECT_EQ(read.sun.value_or(StatedSun()).azimuth_deg, 200.5);
  EXPECT_EQ(read.known_lengths.at(0).to_px, rig.known_lengths[0].to_px);
  EXPECT_FALSE(read.known_lengths.at(1).is_height);
  EXPECT_EQ(read.reference_patch.value_or(ReferencePatch()).albedo[2], 0.3F);
  EXPECT_EQ(MeanDifference(read.ignore, rig.ignore != 0), 0);
  EXPECT_EQ(source->FrameCount(), 3);
  for (const Frame& frame : frames) {
    const Frame replayed = AwaitFrame(*source);
    EXPECT_EQ(replayed.captured.elapsed, frame.captured.elapsed);
    EXPECT_EQ(replayed.captured.utc, frame.captured.utc);
    EXPECT_EQ(MeanDifference(replayed.left, frame.left), 0);
    EXPECT_EQ(MeanDifference(replayed.disparity, frame.disparity), 0);
  }
}

TEST_F(RecordingTest, AnUnfinishedOneOpensWithoutItsHalfFrame) {
  Fill("right", Picture);
  std::filesystem::remove(scratch_ / "left/11.png");
  scratch_.Write("elapsed.txt", "0\n0.1\n0.2\n0.");
  scratch_.Write("timestamps.txt",
                 "2026-06-10T07:55:00Z\n2026-06-10T07:55:01Z\n2026-06-10T07:55:02Z\n2026-06-1");
  EXPECT_THAT(PlayError(), HasSubstr("left/11.png is missing"));
  scratch_.Write("unfinished", "");
  EXPECT_EQ(Play().size(), 3U);
}

TEST_F(RecordingTest, AfterAPowerCutItOpensWithTheFramesThatHaveAllParts) {
  Fill("right", Picture);
  scratch_.Write("unfinished", "");
  std::filesystem::remove(scratch_ / "right/11.png");
  scratch_.Write("elapsed.txt", "0\n0.1\n0.2\n0.3\n");
  EXPECT_EQ(Play().size(), 3U);
  scratch_.Write("timestamps.txt",
                 "2026-06-10T07:55:00Z\n2026-06-10T07:55:01Z\n2026-06" + std::string(40, '\0'));
  EXPECT_EQ(Play().size(), 2U);
}

}  // namespace
}  // namespace gnomon
