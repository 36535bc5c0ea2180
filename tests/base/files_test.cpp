#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/file.h"
#include "base/picture_file.h"
#include "base/utc_text.h"
#include "camera/open_source.h"
#include "camera/recording/picture_folder.h"
#include "tests/camera/support/pictures.h"
#include "tests/service/support/scratch.h"

namespace gnomon {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(UtcText, ReadsEverySpellingOfOneMoment) {
  const UtcTime expected = std::chrono::sys_days{2026y / 6 / 10} + 7h + 55min + 700ms;
  for (const char* text :
       {"2026-06-10T07:55:00.7Z", "2026-06-10 09:55:00.700+02:00", "2026-06-10t07:55:00,7z",
        "2026-06-10 02:25:00.7 -0530", "2026-06-10T08:55:00.700000000+01", "20260610T075500.7Z",
        "2026-06-10 07:55:00.7 UTC", "2026-06-10 16:55:00.7 Asia/Tokyo", "2026-06-10 09:55:00.7 GMT+2",
        "2026-06-10T09:55:00.7+02:00[Europe/Paris]"}) {
    EXPECT_EQ(ParseUtcTime(text), expected) << text;
  }
  EXPECT_EQ(ParseUtcTime("2026-06-10T07:55Z"), expected - 700ms);
}

TEST(UtcText, RefusesATimeWithoutAZone) {
  EXPECT_THAT(ErrorOf([] { ParseUtcTime("2026-06-10 07:55:00.7"); }), HasSubstr("no time zone"));
}

TEST(UtcText, RefusesWhatIsNoTime) {
  for (const char* text : {"", "10/06/2026 07:55Z", "2026-02-30T07:55:00Z", "2026-06-10T25:00:00Z",
                           "9999-01-01T00:00:00Z", "1781078100", "2026-06-10T07:55:00+25:00"}) {
    EXPECT_THAT(ErrorOf([&] { ParseUtcTime(text); }), HasSubstr("not an ISO 8601 time")) << text;
  }
}

RC_GTEST_PROP(UtcText, KeepsEveryNanosecond, ()) {
  const UtcTime time(std::chrono::nanoseconds(*rc::gen::inRange<std::int64_t>(0, 7'000'000'000'000'000'000)));
  RC_ASSERT(ParseUtcTime(FormatUtcTime(time)) == time);
}

TEST(Files, RefusesWhatIsPastTheLimitEvenFromADevice) {
  EXPECT_THAT(ErrorOf([] { ReadFile("/dev/zero", kMebibyte); }), HasSubstr("limit of 1 MiB"));
}

TEST(Files, NamesAFullDisk) {
  EXPECT_THAT(ErrorOf([] { WriteFile("/dev/full", "x", WriteMode::kAppend); }), HasSubstr("No space left"));
}

TEST(Pictures, PngKeepsEveryValue) {
  const cv::Mat3b colour = SmoothPicture({67, 41}, 1);
  EXPECT_EQ(MeanDifference(DecodePicture(EncodePng(colour)), colour), 0);
  EXPECT_EQ(MeanDifference(DecodePicture(EncodeUncompressedPng(colour)), colour), 0);
  DisparityMap disparity(41, 67);
  cv::randu(disparity, 0, 65536);
  EXPECT_EQ(MeanDifference(DecodeDisparity(EncodePng(disparity.colRange(3, 40))), disparity.colRange(3, 40)),
            0);
  EXPECT_EQ(DecodePicture(EncodePng(cv::Mat1b(2, 2, 77)))(1, 1), cv::Vec3b(77, 77, 77));
}

TEST(Pictures, JpegKeepsTheColoursWithOrWithoutHuffmanTables) {
  const cv::Mat3b colour = SmoothPicture({64, 48}, 2);
  EXPECT_LT(MeanDifference(DecodePicture(EncodeJpeg(colour)), colour), 2);
  EXPECT_LT(MjpegBytes(colour).size(), EncodeJpeg(colour).size());
  EXPECT_LT(MeanDifference(DecodePicture(MjpegBytes(colour) + std::string(100, '\0')), colour), 2);
}

TEST(Pictures, JpegMayBePaddedBeforeItsEnd) {
  const cv::Mat3b colour = SmoothPicture({64, 48}, 2);
  std::string jpeg = EncodeJpeg(colour);
  jpeg.insert(jpeg.size() - 2, 100, '\0');
  EXPECT_LT(MeanDifference(DecodePicture(jpeg), colour), 2);
  jpeg.insert(jpeg.size() - 2, 100, 'x');
  EXPECT_THAT(ErrorOf([&] { DecodePicture(jpeg); }), HasSubstr("damaged JPEG"));
}

TEST(Pictures, JpegMayBePaddedInItsHeader) {
  const cv::Mat3b colour = SmoothPicture({64, 48}, 2);
  std::string jpeg = EncodeJpeg(colour);
  jpeg.insert(jpeg.find("\xFF\xC4"), 2, '\0');
  EXPECT_LT(MeanDifference(DecodePicture(jpeg), colour), 2);
  jpeg.resize(jpeg.size() - 100);
  EXPECT_THAT(ErrorOf([&] { DecodePicture(jpeg); }), HasSubstr("damaged JPEG"));
}

TEST(Pictures, JpegMayHaveAnOddHeaderAndNoEnd) {
  const std::string whole = EncodeJpeg(SmoothPicture({64, 48}, 2));
  std::string odd = whole.substr(0, whole.size() - 2);
  odd[odd.find("JFIF") + 5] = 7;
  EXPECT_EQ(MeanDifference(DecodePicture(odd), DecodePicture(whole)), 0);
  EXPECT_EQ(MeanDifference(DecodePicture(odd + std::string(500, '\0')), DecodePicture(whole)), 0);
}

TEST(Pictures, NoPaddingHidesLostJpegData) {
  for (const size_t zeros : {0U, 5000U}) {
    std::string jpeg = EncodeJpeg(SmoothPicture({128, 96}, 2));
    jpeg.erase(jpeg.size() / 2, 500);
    jpeg.insert(jpeg.find("\xFF\xC4"), 2, '\0');
    jpeg.insert(jpeg.size() - 2, zeros, '\0');
    EXPECT_THAT(ErrorOf([&] { DecodePicture(jpeg); }), HasSubstr("damaged JPEG")) << zeros;
  }
}

RC_GTEST_PROP(Pictures, OneThatIsCutShortIsAnError, (bool png)) {
  const cv::Mat3b colour = SmoothPicture({64, 48}, 3);
  std::string bytes = png ? EncodePng(colour) : EncodeJpeg(colour);
  bytes.resize(*rc::gen::inRange<size_t>(0, bytes.size() - 20));
  RC_ASSERT_THROWS_AS(DecodePicture(bytes), std::runtime_error);
}

RC_GTEST_PROP(Pictures, AFlippedBitInAPngIsAnError, ()) {
  std::string bytes = EncodePng(SmoothPicture({64, 48}, 3));
  bytes[*rc::gen::inRange<size_t>(0, bytes.size() - 12)] ^= 4;
  RC_ASSERT_THROWS_AS(DecodePicture(bytes), std::runtime_error);
}

TEST(Pictures, AHugeOneIsRefusedByItsHeader) {
  std::string jpeg = EncodeJpeg(SmoothPicture({64, 48}, 4));
  jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\xEA\x60\xEA\x60");
  EXPECT_THAT(ErrorOf([&] { DecodePicture(jpeg); }), HasSubstr("60000x60000 pixels is past the limit"));
}

TEST(Pictures, DisparityMustHaveSixteenBits) {
  EXPECT_THAT(ErrorOf([] { DecodeDisparity(EncodePng(cv::Mat1b(2, 2, 1))); }), HasSubstr("is 8-bit grey"));
}

RC_GTEST_PROP(NaturalOrder, FollowsTheNumbers, (std::uint32_t a, std::uint32_t b)) {
  RC_ASSERT(NaturallyBefore("frame" + std::to_string(a) + ".png", "frame" + std::to_string(b) + ".png") ==
            (a < b));
}

RC_GTEST_PROP(NaturalOrder, IsStrictAndTotal, ()) {
  const auto name = rc::gen::container<std::string>(rc::gen::elementOf(std::string("0019a.")));
  const std::string a = *name;
  const std::string b = *name;
  RC_ASSERT(int{NaturallyBefore(a, b)} + int{NaturallyBefore(b, a)} + int{a == b} == 1);
}

TEST(PrintableSource, ShowsNoSecret) {
  for (const char* source :
       {"rtsp://admin:s3cret@cam/live", "rtsp://admin:a@s3cret@cam", "rtsp://admin:s3cret/s3cret@cam/live",
        "http://cam/video?user=a&pwd=s3cret", "http://cam/video?pwd=a@s3cret",
        "rtsp://cam/user=a&password=s3cret&channel=1", "rtmp://server/live/s3cret", "admin:s3cret@cam/live",
        "rtsp:/admin:s3cret@cam/live", "srt://cam:9?passphrase=s3cret", "cam/video?user=a&pwd=s3cret",
        "cam:80/video?pwd=a@s3cret", "rtsp:/cam/user=admin_password=s3cret", "rtsp://admin:s3cret",
        "rtsps://nvr:7441/Zs3cretK9qLm2XwB?enableSrtp"}) {
    EXPECT_THAT(PrintableSource(source), testing::Not(HasSubstr("s3cret"))) << source;
  }
}

TEST(PrintableSource, KeepsWhatTellsSourcesApart) {
  EXPECT_EQ(PrintableSource("rtsp://admin:s3cret@cam:554/left"), "rtsp://cam:554/left");
  for (const char* source :
       {"usb:2b03:f582@1-4", "v4l2:/dev/video0", "takes/me@home.mp4", "takes/day=3/a.mp4",
        "rtsp://[fd00::1]:554/h264Preview_01_main", "rtsp://cam:554: "})
    EXPECT_EQ(PrintableSource(source), source);
}

TEST(SourceIdentity, TellsChannelsApartAndOutlastsAPassword) {
  for (const std::string form :
       {"rtsp://admin:{1}@nvr/cam/realmonitor?channel={0}&subtype=0", "rtmp://server/live/{0}",
        "rtsp://nvr/user=admin_password={1}_channel={0}_stream=0.sdp",
        "http://nvr/video?pwd={1}&camera={0}"}) {
    const auto identity = [&](int channel, const char* password) {
      return SourceIdentity(fmt::format(fmt::runtime(form), channel, password));
    };
    EXPECT_NE(identity(1, "old"), identity(2, "old")) << form;
    EXPECT_EQ(identity(1, "old"), identity(1, "new")) << form;
  }
}

TEST(SourceIdentity, TheFormerOneStillFindsOldScenes) {
  EXPECT_EQ(FormerSourceIdentity("rtsps://admin:s3cret@nvr:7441/Zq7T3vK9qLm2XwB4?enableSrtp"),
            "rtsps://nvr:7441/Zq7T3vK9qLm2XwB4");
  EXPECT_EQ(FormerSourceIdentity("rtsp://cam/user=a&password=s3cret"), "rtsp://cam/...");
  EXPECT_EQ(FormerSourceIdentity("usb:2b03:f582@1-4"), "usb:2b03:f582@1-4");
}

}  // namespace
}  // namespace gnomon
