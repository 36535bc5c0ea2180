// What the videos that are written keep of their original, as FFmpeg's own programs see it.

#include <gmock/gmock.h>
#include <netinet/in.h>

#include <opencv2/imgproc.hpp>

#include "base/descriptor.h"
#include "camera/video/video_writer.h"
#include "tests/render/programs.h"

namespace gnomon::render {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Delivery : public testing::Test {
 protected:
  /// A second of 96 x 64 pictures and a tone, at 25 frames/s.
  std::string Make(const std::string& name, const Arguments& options,
                   const std::string& picture = "testsrc2") const {
    Arguments command = {"ffmpeg",
                         "-f",
                         "lavfi",
                         "-i",
                         picture + (picture == "testsrc2" ? "=" : ":") + "s=96x64:d=1",
                         "-f",
                         "lavfi",
                         "-i",
                         "sine=d=1:r=48000"};
    command.insert(command.end(), options.begin(), options.end());
    command.push_back(folder / name);
    const Outcome outcome = RunToEnd(command);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return folder / name;
  }

  /// The left half of `kPatch` is shadow that keeps half, and the right half is covered by a grey of 0.6.
  std::string Deliver(const std::string& original, const std::string& name, VideoOptions options = {},
                      cv::Size size = {96, 64}, int frames = 25) const {
    Layers layers{kPatch, cv::Mat4w(kPatch.size(), cv::Vec4w()),
                  cv::Mat4w(kPatch.size(), cv::Vec4w(32768, 32768, 32768, 65535))};
    layers.fill.colRange(kPatch.width / 2, kPatch.width) = cv::Vec4w(39321, 39321, 39321, 65535);
    options.original = OriginalVideo{original};
    VideoWriter writer(folder / name, size, 1, options);
    for (int i = 0; i < frames; ++i) writer.Write(cv::Mat3b(size), layers);
    writer.Finish();
    return folder / name;
  }

  static std::string Probe(const std::string& file) {
    return RunToEnd({"ffprobe", "-v", "error", "-count_frames", "-show_streams", "-show_format", file})
        .output;
  }

  static std::string Decoded(const std::string& file, const Arguments& options) {
    Arguments command = {"ffmpeg", "-i", file};
    command.insert(command.end(), options.begin(), options.end());
    command.emplace_back("-");
    return RunToEnd(command).output;
  }

  /// The first frame's luma, of a video of 10 bits.
  static cv::Mat1w Luma(const std::string& file, cv::Size size = {96, 64}) {
    std::string bytes = Decoded(file, {"-frames:v", "1", "-f", "rawvideo"});
    bytes.resize(static_cast<std::size_t>(size.area()) * 2);
    return cv::Mat(size, CV_16U, bytes.data()).clone();
  }

  inline static const cv::Rect kPatch{16, 8, 32, 16};
  Scratch folder;
};

TEST_F(Delivery, ProresKeepsItsSoundTimecodeTagsAndDepth) {
  const std::string original = Make(
      "in.mov",
      {"-c:v", "prores", "-pix_fmt", "yuv422p10le", "-c:a", "pcm_s24le", "-timecode", "10:20:30:05", "-vf",
       "setparams=color_trc=bt709:color_primaries=bt709:colorspace=bt709", "-metadata", "title=Take 1"});
  const auto kept = AllOf(HasSubstr("timecode=10:20:30:05"), HasSubstr("color_transfer=bt709"),
                          HasSubstr("color_primaries=bt709"), HasSubstr("title=Take 1"),
                          HasSubstr("nb_read_frames=25\n"), HasSubstr("r_frame_rate=25/1"));
  const std::string same = Deliver(original, "out.mov");
  EXPECT_THAT(Probe(same), AllOf(kept, HasSubstr("pix_fmt=yuv422p10le"), HasSubstr("codec_name=prores"),
                                 HasSubstr("codec_name=pcm_s24le")));
  const std::string sound = Decoded(original, {"-f", "s16le"});
  EXPECT_TRUE(Decoded(same, {"-f", "s16le"}) == sound);

  const std::string other = Deliver(original, "out.mp4");
  EXPECT_THAT(Probe(other), AllOf(kept, HasSubstr("pix_fmt=yuv420p10le"), HasSubstr("codec_name=h264"),
                                  HasSubstr("codec_name=aac")));
  std::string converted = Decoded(other, {"-f", "s16le"});
  ASSERT_GE(converted.size(), sound.size());
  const cv::Mat1s before(1, 48'000, reinterpret_cast<std::int16_t*>(const_cast<char*>(sound.data())));
  const cv::Mat1s after(1, 48'000, reinterpret_cast<std::int16_t*>(converted.data()));
  EXPECT_LT(cv::norm(after, before, cv::NORM_L2 | cv::NORM_RELATIVE), 0.05) << "in step to the sample";
  EXPECT_NEAR(
      static_cast<double>(Decoded(Deliver(original, "short.mov", {}, {96, 64}, 10), {"-f", "s16le"}).size()),
      2 * 48'000 * 0.4, 2200);
}

TEST_F(Delivery, LayersChangeTheirOwnSamplesOfTenBitsAndNoOthers) {
  const std::string original = Make("in.mkv", {"-c:v", "ffv1", "-pix_fmt", "yuv420p10le"});
  const cv::Mat1w before = Luma(original);
  cv::Mat1w after = Luma(Deliver(original, "out.mkv"));
  for (int column = kPatch.x; column < kPatch.br().x; ++column) {
    const double wanted = column < 32 ? 64 + (before(12, column) - 64) / 2.0 : 64 + 0.6 * 876;
    EXPECT_NEAR(after(12, column), wanted, 0.6) << column;
  }
  before(kPatch).copyTo(after(kPatch));
  EXPECT_EQ(cv::norm(after, before, cv::NORM_INF), 0);
}

TEST_F(Delivery, HdrGetsTheLayersInItsOwnCurve) {
  const std::string original = Make("in.mkv",
                                    {"-c:v", "ffv1", "-pix_fmt", "yuv420p10le", "-color_trc", "smpte2084",
                                     "-colorspace", "bt2020nc", "-color_primaries", "bt2020"},
                                    "color=c=gray");
  const std::string delivered =
      Deliver(original, "out.mp4", {.codec = VideoCodec::kHevc, .quality = VideoQuality::kLossless});
  EXPECT_THAT(Probe(delivered), AllOf(HasSubstr("codec_name=hevc"), HasSubstr("color_transfer=smpte2084")));
  const cv::Mat1w luma = Luma(delivered);
  const auto working = [&](int row, int column) {
    return WorkingOfLight(bt2100::Decode(Transfer::kPq, static_cast<float>(luma(row, column) - 64) / 876));
  };
  EXPECT_NEAR(working(12, 20), working(40, 20) / 2, 0.003);
  EXPECT_NEAR(working(12, 40), 0.6, 0.003);
}

TEST_F(Delivery, SidewaysAndSqueezedVideoGetsTheLayersWhereTheyAreSeen) {
  const std::string lying = Make("lying.mov", {"-c:v", "prores", "-vf", "setsar=2"}, "color=c=black");
  RunToEnd({"ffmpeg", "-i", lying, "-c", "copy", "-metadata:s:v", "rotate=90", folder / "in.mov"});
  const std::string delivered =
      Deliver(folder / "in.mov", "out.mkv", {.codec = VideoCodec::kFfv1}, {64, 192});
  EXPECT_THAT(Probe(delivered), AllOf(HasSubstr("\nwidth=64"), HasSubstr("sample_aspect_ratio=1:2")));
  EXPECT_EQ(cv::boundingRect(Luma(delivered, {64, 96}) > 300), cv::Rect(32, 4, 16, 8));
}

TEST_F(Delivery, OverlayKeepsItsAlphaInEachContainer) {
  for (const std::string name : {"a.mov", "a.mkv"}) {
    VideoWriter(folder / name, {32, 32}, 25, {.has_alpha = true})
        .Write(cv::Mat4w(32, 32, cv::Vec4w(50 * 257, 100 * 257, 200 * 257, 80 * 257)));
    const std::string pixels = Decoded(folder / name, {"-f", "rawvideo", "-pix_fmt", "bgra"});
    ASSERT_EQ(pixels.size(), 32 * 32 * 4) << name;
    EXPECT_LE(cv::norm(cv::Vec4i(cv::Vec4b(reinterpret_cast<const std::uint8_t*>(pixels.data()))) -
                           cv::Vec4i(50, 100, 200, 80),
                       cv::NORM_INF),
              2)
        << name;
  }
}

/// A loopback port that the system has just given out.
std::string SparePort(int kind) {
  const FileDescriptor holder(socket(AF_INET, kind, 0));
  sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t length = sizeof address;
  EXPECT_EQ(bind(holder.get(), reinterpret_cast<sockaddr*>(&address), length), 0);
  getsockname(holder.get(), reinterpret_cast<sockaddr*>(&address), &length);
  return std::to_string(ntohs(address.sin_port));
}

TEST_F(Delivery, LiveOutputOutlastsItsReceivers) {
  for (const std::string scheme : {"udp", "srt", "rtmp"}) {
    const std::string address = scheme +
                                "://127.0.0.1:" + SparePort(scheme == "rtmp" ? SOCK_STREAM : SOCK_DGRAM) +
                                (scheme == "rtmp" ? "/live/key" : "");
    VideoWriter writer(address, {96, 64}, 5);
    for (const int level : {60, 180}) {
      Arguments command = {"ffmpeg",
                           "-analyzeduration",
                           "1",
                           "-probesize",
                           "4000",
                           "-i",
                           address + (scheme == "srt" ? "?mode=listener" : ""),
                           "-frames:v",
                           "1",
                           "-f",
                           "rawvideo",
                           "-pix_fmt",
                           "gray",
                           "-"};
      if (scheme == "rtmp") command.insert(command.begin() + 1, {"-listen", "1"});
      const cv::Mat3b picture(64, 96, cv::Vec3b::all(static_cast<std::uint8_t>(level)));
      for (int i = 0; i < 10; ++i) writer.Write(picture);
      Process receiver(command);
      ASSERT_TRUE(Eventually([&] {
        writer.Write(picture);
        return receiver.HasEnded();
      }));
      ASSERT_EQ(receiver.output().size(), 96 * 64) << scheme << receiver.errors();
      EXPECT_NEAR(static_cast<std::uint8_t>(receiver.output()[0]), level, 2) << scheme;
    }
    writer.Finish();
  }
}

TEST_F(Delivery, PacedFramesNeverComeEarly) {
  VideoWriter writer(folder / "paced.mkv", {32, 32}, 50, {.is_paced = true});
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i <= 10; ++i) writer.Write(cv::Mat3b(32, 32, cv::Vec3b()));
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(200));
}

TEST_F(Delivery, StandardOutputIsMatroskaAndEndsQuietlyWithItsReader) {
  Arguments command = {
      "bash", "-c",
      R"(set -o pipefail; "$@" | ffmpeg -v error -f matroska -i - -ss 0.5 -frames:v 1 -f rawvideo -pix_fmt gray -)",
      "-"};
  for (const std::string& argument : RenderCommand(folder, {"demo", "--video", "-", "--quality", "low"}))
    command.push_back(argument);
  const Outcome outcome = RunToEnd(command);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_EQ(outcome.output.size(), 640 * 480);
}

}  // namespace
}  // namespace gnomon::render
