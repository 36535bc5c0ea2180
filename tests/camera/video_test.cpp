#include <gmock/gmock.h>

#include "camera/open_source.h"
#include "camera/video/codec.h"
#include "camera/video/login_backoff.h"
#include "camera/video/video_writer.h"
#include "tests/camera/support/folder_server.h"
#include "tests/camera/support/pictures.h"
#include "tests/camera/support/rtsp_server.h"
#include "tests/service/support/process.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class VideoTest : public testing::Test {
 protected:
  static cv::Mat3b Eye(std::int64_t seed) {
    return SmoothPicture({96, 64}, static_cast<std::uint64_t>(seed));
  }

  // The left eye changes in every frame unless the scene is `still`.
  std::string WriteStereoVideo(const std::string& name, bool still = false) const {
    VideoWriter writer(scratch_ / name, {192, 64}, 10);
    for (int index = 0; index < 20; ++index) writer.Write(SideBySide(Eye(still ? 0 : index), Eye(100)));
    writer.Finish();
    return scratch_ / name;
  }

  std::string StereoRig(const std::string& more = "") const {
    return scratch_.Write(
        "rig.yaml",
        "camera: {width: 96, height: 64, fx: 90, fy: 90, cx: 48, cy: 32, baseline: 0.1, " + more + "}");
  }

  std::string Stream() const {
    WriteStereoVideo("stream.h264", true);
    return scratch_.Read("stream.h264");
  }

  static constexpr double kCompressionLoss = 4;
  Scratch scratch_;
};

TEST_F(VideoTest, ASideBySideFileGivesEveryPairWithItsTime) {
  for (const char* name : {"a: video.mp4", "video.mkv", "video.avi", "video.ts"}) {
    const auto source =
        OpenSource(WriteStereoVideo(name), StereoRig("start_time: 2026-06-10T09:55:00+02:00"));
    EXPECT_FALSE(source->IsLive());
    const std::vector<Frame> frames = ReadToEnd(*source);
    ASSERT_EQ(frames.size(), 20U) << name;
    for (const Frame& frame : frames) {
      EXPECT_LT(MeanDifference(frame.left, Eye(frame.index)), kCompressionLoss);
      EXPECT_LT(MeanDifference(frame.right, Eye(100)), kCompressionLoss);
      EXPECT_EQ(frame.captured.utc, std::chrono::sys_days{2026y / 6 / 10} + 7h + 55min + frame.index * 100ms)
          << name;
    }
  }
}

TEST_F(VideoTest, NeedsNoRigAndKeepsBrightnessAtAnySize) {
  for (const cv::Size size : {cv::Size(64, 48), cv::Size(70, 48), cv::Size(63, 47)}) {
    const cv::Mat3b dark(size, cv::Vec3b(60, 30, 20));
    VideoWriter(scratch_ / "dark.mp4", size, 25).Write(dark);
    EXPECT_LT(MeanDifference(AwaitFrame(*OpenSource(scratch_ / "dark.mp4", std::nullopt)).left, dark), 1)
        << size;
  }
}

TEST_F(VideoTest, AFileThatWasNeverFinishedPlays) {
  for (const std::string name : {"a.mp4", "a.mov", "a.mkv", "a.avi"}) {
    VideoWriter writer(scratch_ / name, {96, 64}, 10);
    for (int index = 0; index < 100; ++index) writer.Write(Eye(index));
    const std::string left_by_a_kill = scratch_.Write("killed-" + name, scratch_.Read(name));
    EXPECT_LT(MeanDifference(AwaitFrame(*OpenSource(left_by_a_kill, std::nullopt)).left, Eye(0)),
              kCompressionLoss);
    EXPECT_GT(ReadToEnd(*OpenSource(left_by_a_kill, std::nullopt)).size(), 30) << name;
    writer.Finish();
    EXPECT_EQ(OpenSource(scratch_ / name, std::nullopt)->FrameCount().value_or(100), 100) << name;
    EXPECT_EQ(scratch_.Read(name).find("moof"), std::string::npos) << name;
  }
}

TEST_F(VideoTest, TheRigsRateOverridesTheFiles) {
  EXPECT_EQ(
      ReadToEnd(*OpenSource(WriteStereoVideo("lapse.mp4"), StereoRig("fps: 0.5"))).back().captured.elapsed,
      38s);
}

TEST_F(VideoTest, OneThatIsCutShortPlaysWhatItHasWithOneWarning) {
  for (const std::string name : {"cut.mkv", "cut.avi", "cut.mp4"}) {
    const std::string file = scratch_ / name;
    RunToEnd(
        {"ffmpeg", "-i", WriteStereoVideo("whole-" + name), "-c", "copy", "-movflags", "faststart", file});
    std::filesystem::resize_file(file, std::filesystem::file_size(file) * 2 / 3);
    const Outcome outcome = RunToEnd({Program("gnomon"), "estimate", file});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_GT(WholeLines(outcome.output).size(), 3) << name;
    EXPECT_THAT(WholeLines(outcome.errors), testing::Contains(HasSubstr("cut short")).Times(1)) << name;
  }
}

TEST_F(VideoTest, WhatIsNoVideoIsAnError) {
  EXPECT_THAT(ErrorOf([&] { OpenSource(StereoRig(), std::nullopt); }), HasSubstr("not a video"));
  EXPECT_THAT(ErrorOf([&] { OpenSource(scratch_ / "absent.mp4", std::nullopt); }), HasSubstr("No such file"));
  EXPECT_THAT(ErrorOf([&] { VideoWriter(scratch_ / "video.txt", {64, 48}, 25); }), HasSubstr("try .mp4"));
}

TEST_F(VideoTest, AnRtspStreamIsALiveStereoSourceThatComesBack) {
  RtspServer server(Stream());
  const auto source = OpenSource(server.Url(), StereoRig("swap_eyes: true"));
  EXPECT_TRUE(source->IsLive());
  std::chrono::nanoseconds latest = AwaitFrame(*source).captured.elapsed;
  for (const auto fault : {RtspServer::Behaviour::kHangUp, RtspServer::Behaviour::kStall}) {
    server.behaviour = fault;
    const std::string cause =
        AwaitOutage(*source, fault == RtspServer::Behaviour::kStall ? "no answer" : "").cause;
    EXPECT_THAT(cause, AllOf(HasSubstr("rtsp://127.0.0.1"), Not(HasSubstr("s3cret"))));
    server.behaviour = RtspServer::Behaviour::kServe;
    const Frame frame = AwaitFrame(*source);
    EXPECT_LT(MeanDifference(frame.left, Eye(100)), kCompressionLoss);
    EXPECT_LT(MeanDifference(frame.right, Eye(0)), kCompressionLoss);
    EXPECT_GT(frame.captured.elapsed, std::exchange(latest, frame.captured.elapsed));
  }
}

TEST_F(VideoTest, AStreamInSegmentsPlaysAtItsOwnPace) {
  WriteStereoVideo("segment.ts");
  scratch_.Write("live.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nsegment.ts\n");
  const FolderServer server(scratch_.path());
  const auto source = OpenSource("http://127.0.0.1:" + server.port + "/live.m3u8", StereoRig());
  EXPECT_TRUE(source->IsLive());
  std::chrono::nanoseconds latest = AwaitFrame(*source).captured.elapsed;
  for (int count = 0; count < 4; ++count) {
    const std::chrono::nanoseconds next = AwaitFrame(*source).captured.elapsed;
    EXPECT_GE(next - std::exchange(latest, next), 100ms);
  }
}

TEST_F(VideoTest, ARefusedPasswordIsNotTriedAgainByTheNextDaemon) {
  const RtspServer server(Stream());
  const auto start = [&](const std::string& password) {
    return RunToEnd({Program("gnomond"), server.Url(password), "--listen=127.0.0.1:0", "--state-folder",
                     scratch_ / "state"})
        .errors;
  };
  EXPECT_THAT(start("wrong"), HasSubstr("401"));
  EXPECT_THAT(start("wrong"), HasSubstr("the next attempt waits"));
  const Daemon corrected({server.Url(), "--state-folder", scratch_ / "state"});
  EXPECT_TRUE(std::filesystem::is_empty(scratch_ / "state"));
}

TEST(LoginBackoffTest, TriesFourTimesInHalfAnHourHoweverOftenItRestarts) {
  const Scratch scratch;
  std::vector<int> minutes;
  for (int minute = 0; minute < 60; ++minute) {
    const auto log_in = [&] {
      minutes.push_back(minute);
      throw LoginRefused("401");
    };
    ErrorOf([&] {
      LoginBackoff("rtsp://a:b@cam", scratch / "file").Attempt(log_in, LoginBackoff::Time(minute * 1min));
    });
  }
  EXPECT_THAT(minutes, testing::ElementsAre(0, 1, 5, 21, 51));
}

TEST_F(VideoTest, AStreamsPasswordReachesNoOutputOrRecording) {
  const RtspServer server(Stream());
  const Outcome refused = RunToEnd({Program("gnomon"), "estimate", server.Url("wrong-s3cret")});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.errors, AllOf(HasSubstr("401"), Not(HasSubstr("s3cret"))));

  const Outcome saved =
      RunToEnd({Program("gnomon"), "record", server.Url(), "--count", "2", "--output", scratch_ / "take"});
  EXPECT_THAT(saved.output + saved.errors + scratch_.Read("take/rig.yaml"),
              AllOf(HasSubstr("Saved 2 frames"), Not(HasSubstr("s3cret"))));

  const Daemon daemon({server.Url()});
  const Outcome status = RunToEnd({Program("gnomon"), "status", "--server", daemon.address()});
  EXPECT_THAT(status.output, AllOf(HasSubstr("rtsp://127.0.0.1"), Not(HasSubstr("s3cret"))));
  EXPECT_THAT(daemon.errors(), Not(HasSubstr("s3cret")));
}

}  // namespace
}  // namespace gnomon
