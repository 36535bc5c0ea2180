#include <gmock/gmock.h>

#include "base/text.h"
#include "camera/open_source.h"
#include "tests/camera/support/pictures.h"
#include "tests/service/support/process.h"

// Videos as other programs make them, and as they get damaged.

namespace gnomon {
namespace {

class OddVideo : public testing::Test {
 protected:
  // Of 30 frames. `options` are FFmpeg's, parted by spaces.
  std::string Make(const std::string& name, const std::string& options,
                   const std::string& scene = "testsrc2=320x240:10") const {
    Arguments command = {"ffmpeg", "-v", "error", "-f", "lavfi", "-i", scene, "-frames:v", "30"};
    for (const std::string_view word : Split(options, " ")) command.emplace_back(word);
    command.push_back(scratch_ / name);
    const Outcome outcome = RunToEnd(command);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return scratch_ / name;
  }

  std::vector<Frame> Play(const std::string& file, const std::string& keys = "") const {
    return ReadToEnd(*OpenSource(file, scratch_.Write("rig.yaml", "camera: {" + keys + "}")));
  }

  Scratch scratch_;
};

TEST_F(OddVideo, AfterALostPacketOnlyWholeFramesComeEachAtItsOwnIndexAndTime) {
  constexpr size_t kPacketBytes = 188;
  const std::vector<Frame> clean = Play(Make("clean.ts", "-c:v libx264 -g 10 -crf 15"));
  const std::string whole = scratch_.Read("clean.ts");
  const size_t packets = whole.size() / kPacketBytes;
  size_t skipped = 0;
  for (size_t lost = packets * 2 / 5; lost < packets * 3 / 5; lost += 3) {
    const std::vector<Frame> frames =
        Play(scratch_.Write("lost.ts", std::string(whole).erase(lost * kPacketBytes, kPacketBytes)));
    skipped += clean.size() - frames.size();
    ASSERT_EQ(frames.back().index, 29) << lost;
    for (const Frame& frame : frames) {
      const Frame& original = clean.at(static_cast<size_t>(frame.index));
      ASSERT_EQ(MeanDifference(frame.left, original.left), 0) << lost << " " << frame.index;
      ASSERT_EQ(frame.captured.elapsed, original.captured.elapsed);
    }
  }
  EXPECT_GT(skipped, 0);
}

TEST_F(OddVideo, JoinedFilesGiveAllFramesAtTheFirstOnesSize) {
  Make("a.ts", "-c:v libx264");
  Make("b.ts", "-c:v libx264 -s 160x120");
  const std::vector<Frame> frames =
      Play(scratch_.Write("joined.ts", scratch_.Read("a.ts") + scratch_.Read("b.ts")), "fx: 300");
  ASSERT_EQ(frames.size(), 60);
  EXPECT_EQ(frames.back().captured.elapsed, std::chrono::milliseconds(5900));
  EXPECT_LT(MeanDifference(frames[59].left, frames[29].left), 12);
}

TEST_F(OddVideo, AnAnamorphicOneIsTakenAsDisplayedUnlessTheRigIsForTheStoredPixels) {
  const std::string file = Make("squeezed.mp4", "-vf scale=240:240");
  EXPECT_EQ(Play(file)[0].left.size(), cv::Size(320, 240));
  EXPECT_EQ(Play(file, "fx: 300, cx: 159.5, cy: 119.5")[0].left.size(), cv::Size(320, 240));
  EXPECT_EQ(Play(file, "fx: 225, fy: 300, cx: 119.5, cy: 119.5")[0].left.size(), cv::Size(240, 240));
}

TEST_F(OddVideo, AnInterlacedOneShowsOneMomentAFrame) {
  const std::string flicker = "nullsrc=64x64:20,geq=lum='50+150*mod(N,2)':cb=128:cr=128";
  const cv::Mat3b picture =
      Play(Make("fields.mp4", "-vf interlace=lowpass=0 -flags +ildct", flicker))[3].left;
  EXPECT_LT(MeanDifference(picture.rowRange(0, 63), picture.rowRange(1, 64)), 1);
}

TEST_F(OddVideo, UntaggedHdIsBt709UnlessTheRigSaysOtherwise) {
  const cv::Mat3b green(720, 1280, cv::Vec3b(40, 200, 40));
  const auto first_frame = [&](const std::string& matrix, const std::string& keys) {
    const std::string options =
        "-frames:v 1 -vf scale=out_color_matrix=" + matrix + ",format=yuv420p,setparams=colorspace=unknown";
    return Play(Make(matrix + ".mp4", options, "color=0x28C828:1280x720,format=rgb24"), keys)[0].left;
  };
  EXPECT_LT(MeanDifference(first_frame("bt709", ""), green), 2);
  EXPECT_LT(MeanDifference(first_frame("bt601", "yuv_matrix: bt601"), green), 2);
}

}  // namespace
}  // namespace gnomon
