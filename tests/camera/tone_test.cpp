#include <fmt/format.h>
#include <gmock/gmock.h>
#include <hwy/targets.h>
#include <rapidcheck.h>

#include "base/picture_file.h"
#include "base/utc_text.h"
#include "camera/open_source.h"
#include "camera/recording/recording_writer.h"
#include "camera/rig_file.h"
#include "camera/tone/tone_mapper.h"
#include "tests/camera/support/pictures.h"
#include "tests/service/support/process.h"

// Stated and tagged tone curves, and what a photo says of itself.

namespace gnomon {
namespace {

using testing::HasSubstr;

TEST(HdrSignals, MeetTheStandardsReferenceLevelsAndInvert) {
  const auto grey_of = [](Transfer transfer, float signal) {
    return LightOfHdr(transfer, cv::Vec3f::all(signal))[1];
  };
  EXPECT_NEAR(grey_of(Transfer::kHlg, 0.75F), 1, 1e-4);
  EXPECT_NEAR(grey_of(Transfer::kHlg, 1), 1000.0 / 203, 0.01);
  EXPECT_NEAR(grey_of(Transfer::kHlgScene, 0.378F), 0.18, 1e-3);
  EXPECT_NEAR(grey_of(Transfer::kPq, 0.5807F), 1, 1e-3);
  EXPECT_TRUE(rc::check([] {
    const float signal = static_cast<float>(*rc::gen::inRange(1, 1024)) / 1023;
    const cv::Vec3f colour(signal, 0.8F * signal, 0.6F * signal);
    for (const Transfer transfer : {Transfer::kHlg, Transfer::kHlgScene, Transfer::kPq})
      RC_ASSERT(cv::norm(HdrOfLight(transfer, LightOfHdr(transfer, colour)) - colour) < 5e-4);
    RC_ASSERT(std::abs(WorkingOfLight(LightOfWorking(signal)) - signal) < 1e-5F);
  }));
}

class Tone : public testing::Test {
 protected:
  std::unique_ptr<FrameSource> Open(const std::string& file, const std::string& keys = "") const {
    return OpenSource(file, scratch_.Write("rig.yaml", "camera: {" + keys + "}"));
  }

  // The light that Gnomon takes the first frame to show.
  cv::Mat3f LightIn(const std::string& file, const std::string& keys = "") const {
    const std::unique_ptr<FrameSource> source = Open(file, keys);
    cv::Mat3f light;
    cv::LUT(AwaitFrame(*source).left, source->rig().response.DecodingTable(), light);
    return light;
  }

  std::string Picture(const cv::Mat3b& picture) const { return scratch_.Write("a.png", EncodePng(picture)); }

  std::string Video(const cv::Mat3b& picture, const std::string& filter) const {
    const Outcome outcome = RunToEnd({"ffmpeg", "-v", "error", "-y", "-i", Picture(picture), "-vf", filter,
                                      "-c:v", "ffv1", scratch_ / "a.mkv"});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return scratch_ / "a.mkv";
  }

  // Twelve stops, with mid grey at half the signal.
  static float LightOfLog(float signal) { return 0.18F * std::exp2(12 * (signal - 0.5F)); }

  void WriteLogCube(int dimensions, int side, const Response& output = Response::Gamma(1),
                    float most = 99) const {
    std::string text =
        fmt::format("# A log curve\r\nTITLE \"log\"\r\nLUT_{}D_SIZE {}\r\n\r\n", dimensions, side);
    for (int i = 0; i < std::pow(side, dimensions); ++i) {
      for (const int step : {1, side, side * side}) {
        const auto place = static_cast<float>(dimensions == 1 ? i : i / step % side);
        const float light = LightOfLog(place / static_cast<float>(side - 1));
        text += fmt::format("{} ", light < 1 ? output.Encode(light) : std::min(light, most));
      }
      text += "\r\n";
    }
    scratch_.Write("log.cube", text);
  }

  Scratch scratch_;
};

TEST_F(Tone, HlgAndPqCopiesByFfmpegShowTheLightOfTheOriginal) {
  const cv::Mat3b picture = SmoothPicture({64, 48}, 1);
  const cv::Mat3f original = LightIn(Picture(picture));
  for (const std::string transfer : {"arib-std-b67", "smpte2084"}) {
    const std::string video =
        Video(picture, "zscale=tin=iec61966-2-1:pin=bt709:t=" + transfer +
                           ":p=bt2020:m=bt2020nc:r=tv:npl=203:agamma=0,format=yuv444p10le");
    EXPECT_LT(MeanDifference(LightIn(video), original), 0.002) << transfer;
    EXPECT_EQ(Open(video)->rig().response_origin, ResponseOrigin::kTagged);
  }
}

TEST_F(Tone, TheUsualTenBitFormatsKeepTheirColoursInEachMatrixAndRange) {
  const cv::Mat3b picture(6, 70, cv::Vec3b(40, 130, 210));
  for (const std::string encoding : {"m=bt2020nc:r=tv,format=yuv420p10le", "m=bt709:r=pc,format=yuv422p10le",
                                     "m=170m:r=tv,format=yuv420p10le"}) {
    const cv::Mat3b read = AwaitFrame(*Open(Video(picture, "zscale=" + encoding))).left;
    EXPECT_EQ(cv::norm(read, picture, cv::NORM_INF), 0) << encoding;
  }
}

TEST(ToneMapper, FollowsTheFormulasOnEverySimdTarget) {
  cv::Mat3w signals(5, 37);
  cv::RNG(1).fill(signals, cv::RNG::UNIFORM, 20'000, 50'000);
  signals(0, 0) = cv::Vec3w::all(UINT16_MAX);
  for (const Transfer transfer : {Transfer::kHlg, Transfer::kPq}) {
    cv::Mat3b expected(signals.size());
    std::transform(signals.begin(), signals.end(), expected.begin(), [&](const cv::Vec3w& bgr) {
      const cv::Vec3f light = LightOfHdr(transfer, cv::Vec3f(bgr[2], bgr[1], bgr[0]) / UINT16_MAX);
      const auto level = [&](int channel) { return 255 * WorkingOfLight(std::max(light[channel], 0.0F)); };
      return cv::Vec3b(cv::Vec3f(level(2), level(1), level(0)));
    });
    const ToneMapper mapper(transfer);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_LT(MeanDifference(mapper.Apply(signals), expected), 0.2) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST_F(Tone, ATagNamesTheCurveUnlessTheRigDoes) {
  const cv::Mat3b picture = SmoothPicture({64, 48}, 1);
  EXPECT_EQ(Open(Video(picture, "setparams=color_trc=unknown"))->rig().response_origin,
            ResponseOrigin::kUnknown);
  const std::string video = Video(picture, "format=yuv444p10le,setparams=color_trc=bt709");
  EXPECT_EQ(Open(video)->rig().response, Response::Bt709());
  EXPECT_EQ(Open(video, "response: 2")->rig().response, Response::Gamma(2));
  EXPECT_LT(MeanDifference(AwaitFrame(*Open(video)).left, picture), 0.3);
}

TEST_F(Tone, ALogCubeGivesLinearLightWithHeadroom) {
  const std::string picture = Picture(cv::Mat3b(16, 16, cv::Vec3b(70, 128, 200)));
  const auto expect_light = [&](const std::string& keys, int channels) {
    const cv::Vec3f light = LightIn(picture, keys)(0, 0);
    for (int channel = 0; channel < channels; ++channel)
      EXPECT_NEAR(light[channel] / LightOfLog(cv::Vec3f(70, 128, 200)[channel] / 255), 1, 0.03) << keys;
  };
  WriteLogCube(1, 1024);
  expect_light("response: log.cube", 3);
  WriteLogCube(3, 33);
  expect_light("response: log.cube", 3);
  WriteLogCube(3, 33, Response::Bt709(), 1);
  EXPECT_THAT(ErrorOf([&] { Open(picture, "response: log.cube"); }), HasSubstr("camera.cube_output"));
  expect_light("response: log.cube, cube_output: bt709", 2);
}

TEST_F(Tone, TenBitsOfALogCurveReachEveryLevelWhereEightLeaveGaps) {
  WriteLogCube(1, 1024);
  const ToneMapper mapper(ReadCube(scratch_ / "log.cube"), Response::Gamma(1));
  cv::Mat3w ramp(1, 1024);
  for (int code = 0; code < ramp.cols; ++code) ramp(code) = cv::Vec3w::all(static_cast<ushort>(code * 64));
  const auto widest_step = [&](const cv::Mat& signals) {
    const cv::Mat3b levels = mapper.Apply(signals);
    return cv::norm(levels.colRange(1, 1024), levels.colRange(0, 1023), cv::NORM_INF);
  };
  EXPECT_EQ(widest_step(ramp), 1);
  cv::Mat eight_bits;
  ramp.convertTo(eight_bits, CV_8U, 1.0 / 257);
  EXPECT_GT(widest_step(eight_bits), 2);
}

TEST_F(Tone, BadCurvesAreRefusedWithTheirCause) {
  const std::string picture = Picture(SmoothPicture({16, 16}, 1));
  const auto error_of = [&](const std::string& keys, const std::string& cube = "") {
    scratch_.Write("a.cube", cube);
    return ErrorOf([&] { Open(picture, keys); });
  };
  EXPECT_THAT(error_of("response: slog3"), HasSubstr("a .cube file"));
  EXPECT_THAT(error_of("response: [0, 0.5, 0.2]"), HasSubstr("must rise"));
  EXPECT_THAT(error_of("response: hlg, black_level: 16"), HasSubstr("has its own"));
  EXPECT_THAT(error_of("response: a.cube"), HasSubstr("neither LUT_1D_SIZE"));
  EXPECT_THAT(error_of("response: a.cube", "LUT_3D_SIZE 2\n0 0 0\n"), HasSubstr("has 1 entries"));
  EXPECT_THAT(error_of("response: a.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1\n"), HasSubstr("a.cube:3: expected 3"));
  EXPECT_THAT(error_of("response: a.cube", "LUT_3D_SIZE 9999\n"), HasSubstr("outside 2..129"));
}

TEST_F(Tone, ABlackLevelShiftsTheCurve) {
  const cv::Vec3f light =
      LightIn(Picture(cv::Mat3b(16, 16, cv::Vec3b(10, 155, 255))), "response: linear, black_level: 55")(0, 0);
  EXPECT_LT(cv::norm(light, cv::Vec3f(0, 0.5F, 1)), 1e-6);
}

TEST_F(Tone, ARecordingKeepsTheCurveAndHowWellItIsKnown) {
  const std::string picture = Picture(SmoothPicture({16, 16}, 1));
  for (const std::string keys : {"", "black_level: 12", "response: srgb, glare: 0", "response: pq",
                                 "response: bt709, response_origin: tagged, vignetting: 20%",
                                 "response: [0, 0.2, 1], response_origin: measured, glare: 0.02"}) {
    const Scratch folder;
    const std::unique_ptr<FrameSource> source = Open(picture, keys);
    const Frame frame = AwaitFrame(*source);
    RecordingWriter(folder.path(), source->rig()).Write(frame);
    const std::unique_ptr<FrameSource> replay = OpenSource(folder.path(), std::nullopt);
    const auto tone = [](const Rig& rig) {
      return std::tie(rig.response, rig.response_origin, rig.glare, rig.vignetting, rig.ground_albedo);
    };
    EXPECT_TRUE(tone(replay->rig()) == tone(source->rig())) << keys;
    EXPECT_EQ(MeanDifference(AwaitFrame(*replay).left, frame.left), 0) << keys;
  }
}

class Photo : public testing::Test {
 protected:
  std::unique_ptr<FrameSource> Open(Arguments tags, const std::string& rig = "") const {
    const std::string photo = scratch_.Write("a.jpg", EncodeJpeg(SmoothPicture({400, 300}, 1)));
    tags.insert(tags.begin(), {"exiftool", "-n", "-overwrite_original", photo, "-GPSLatitude=33.875",
                               "-GPSLatitudeRef=S", "-GPSLongitude=70.5", "-GPSLongitudeRef=W"});
    EXPECT_EQ(RunToEnd(tags).status, 0);
    return OpenSource(photo, scratch_.Write("rig.yaml", rig));
  }

  const std::string local_time_ = "-DateTimeOriginal=2026:01:10 09:55:00";
  Scratch scratch_;
};

TEST_F(Photo, GivesItsLensPlaceAndTimeUnlessTheRigDoes) {
  const Arguments tags = {"-FocalLengthIn35mmFormat=26", local_time_, "-OffsetTimeOriginal=-03:00"};
  std::unique_ptr<FrameSource> photo = Open(tags);
  EXPECT_NEAR(photo->rig().intrinsics.value_or(Intrinsics()).fx, 500 * 26 / 43.267, 0.01);
  EXPECT_EQ(photo->rig().site.value_or(Site()).latitude_deg, -33.875);
  EXPECT_EQ(photo->rig().site.value_or(Site()).longitude_deg, -70.5);
  EXPECT_EQ(AwaitFrame(*photo).captured.utc, ParseUtcTime("2026-01-10T12:55Z"));

  photo = Open(tags, "{site: {coordinates: 1 2}, camera: {fx: 700, start_time: 2020-01-01T10:00Z}}");
  EXPECT_EQ(photo->rig().intrinsics.value_or(Intrinsics()).fx, 700);
  EXPECT_EQ(photo->rig().site.value_or(Site()).latitude_deg, 1);
  EXPECT_EQ(AwaitFrame(*photo).captured.utc, ParseUtcTime("2020-01-01T10:00Z"));
}

TEST_F(Photo, WithoutAZoneHasOnlyTheTimeOfItsGpsFix) {
  EXPECT_FALSE(AwaitFrame(*Open({local_time_})).captured.utc);
  EXPECT_EQ(
      AwaitFrame(*Open({local_time_, "-GPSDateStamp=2026:01:10", "-GPSTimeStamp=12:54:31"})).captured.utc,
      ParseUtcTime("2026-01-10T12:54:31Z"));
}

TEST_F(Photo, KeepsItsLensWhenScaledButNotWhenCropped) {
  Arguments tags = {"-FocalLength=20", "-FocalPlaneXResolution=2000", "-FocalPlaneResolutionUnit=3",
                    "-ExifImageWidth=4000", "-ExifImageHeight=3000"};
  EXPECT_NEAR(Open(tags)->rig().intrinsics.value_or(Intrinsics()).fx, 400, 0.01);
  tags.back() = "-ExifImageHeight=2250";
  EXPECT_FALSE(Open(tags)->rig().intrinsics);
}

}  // namespace
}  // namespace gnomon
