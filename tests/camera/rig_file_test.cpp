#include "camera/rig_file.h"

#include <gmock/gmock.h>

#include "base/picture_file.h"
#include "base/utc_text.h"
#include "camera/live/modes.h"
#include "camera/rectifier.h"
#include "tests/camera/support/pictures.h"
#include "tests/service/support/process.h"

namespace gnomon {
namespace {

using testing::HasSubstr;

class RigFileTest : public testing::Test {
 protected:
  RigFile ReadText(const std::string& text) const { return ReadRigFile(scratch_.Write("rig.yaml", text)); }

  Scratch scratch_;
};

TEST_F(RigFileTest, AStrayCommaIsAnErrorAndNoEndlessLoop) {
  for (const char* text :
       {"\n,", "\n{site: {latitude: 1, longitude: 2}},\n", "\n\"latitude\",\"longitude\"\n"}) {
    EXPECT_THAT(ErrorOf([&] { ReadText(text); }), HasSubstr("rig.yaml:2: not valid YAML")) << text;
  }
}

TEST_F(RigFileTest, ATildeIsTheHomeFolder) {
  const Outcome outcome =
      RunToEnd({"env", "HOME=/home/mine", Program("gnomon"), "estimate", scratch_.Write("video.mp4", ""),
                "--rig", scratch_.Write("rig.yaml", "camera: {calibration: ~/absent.conf}")});
  EXPECT_THAT(outcome.errors, HasSubstr(" /home/mine/absent.conf: No such file"));
}

TEST_F(RigFileTest, AUrlUnderAWrongKeyShowsNoPassword) {
  EXPECT_THAT(ErrorOf([&] { ReadText("camera:\n  fps: rtsp://admin:s3cret@cam"); }),
              HasSubstr("is \"rtsp://...\", not"));
}

TEST_F(RigFileTest, GivesEveryValue) {
  const Rig rig = ReadText(
                      "site: {latitude: 57.5, longitude: -9.25, altitude: 20, ground_albedo: 0.25}\n"
                      "camera: {width: 640, height: 480, fx: 540, fy: 541, cx: 319.5, cy: 239.5, baseline: "
                      "0.24, response: 2.2}\n"
                      "pose: {heading: 355.75, height: 2.2}\n"
                      "scene: {grey_card: {x: 1, y: 2, width: 3, height: 4, albedo: 0.5}}\n")
                      .rig;
  EXPECT_EQ(rig.site.value_or(Site()).longitude_deg, -9.25);
  EXPECT_EQ(rig.ground_albedo, 0.25F);
  EXPECT_EQ(rig.size, cv::Size(640, 480));
  EXPECT_EQ(rig.intrinsics.value_or(Intrinsics()).fy, 541);
  EXPECT_EQ(rig.baseline_m, 0.24);
  EXPECT_EQ(rig.response, (Response{Response::Curve::kGamma, 2.2F}));
  EXPECT_EQ(rig.pose.heading_deg, 355.75);
  EXPECT_EQ(rig.pose.pitch_deg, std::nullopt);
  EXPECT_EQ(rig.reference_patch.value_or(ReferencePatch()).region, cv::Rect(1, 2, 3, 4));
  EXPECT_THAT(rig.reference_patch.value_or(ReferencePatch()).albedo, testing::Each(0.5F));
}

TEST_F(RigFileTest, ReadsAFileSavedOnWindows) {
  EXPECT_EQ(ReadText("\xEF\xBB\xBF"
                     "camera:\r\n  fps: \"+25\"  # PAL\r\n  response: sRGB\r\npose:\r\n")
                .rig.fps,
            25);
}

TEST_F(RigFileTest, NamesTheLineAndTheCauseOfEachMistake) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"site:\n  longitude: 35\n  latitude: 139.76",
       "rig.yaml:3: site.latitude is 139.76, outside -90..90 (swapped with longitude?)"},
      {"site:\n  lattitude: 1", "rig.yaml:2: unknown key \"site.lattitude\"; did you mean latitude?"},
      {"fps: 30", "the keys here are format, site, camera, pose, sun, scene"},
      {"sun: {azimuth: 120}", "sun.elevation is missing"},
      {"scene:\n  heights:\n    - {foot: [9, 20], top: [9, 80], length: 2}",
       "rig.yaml:3: scene.heights.top must lie above"},
      {"scene: {distances: [{from: [9, 20], to: [9, 21], length: 2}]}", "at least 5 pixels from `from`"},
      {"scene: {distances: [{from: 9, to: [9, 80], length: 2}]}", "scene.distances.from must be a pixel"},
      {"scene: {distances: [{from: [9, 20], to: [9, 80]}]}", "scene.distances.length is missing"},
      {"site: {latitude: 57}", "site.longitude is missing"},
      {"camera:\n  fps: 30\n  fps: 25", "rig.yaml:3: camera.fps is already given on line 2"},
      {"camera: {baseline: 0,12}", "write a decimal point"},
      {"site:\n  altitude: 1,200", "may mean 1.2 or 1200"},
      {"site:\n  lat: 139 E\n  lon: 35 N", "swapped with longitude?"},
      {"site:\n  lat: -35 S\n  lon: 1", "not a number"},
      {"site:\n  lat: 35.7, 9.5\n  lon: 1", "not a number"},
      {"site:\n  coordinates: 35 42 10", "not clearly a latitude"},
      {"site: {lat: 1, Latitude: 2}", "already given"},
      {"pose: {height: 3 kg}", "not in a unit that fits"},
      {"camera: {exposure: 1/4}", "milliseconds"},
      {"camera: {focal_length: 26 mm}", "focal_length_35mm"},
      {"camera: {fx: 500, fov: 60}", "both describe the lens"},
      {"camera: {start_time: 2026-06-10 07:55 IST}", "abbreviation"},
      {"camera: {start_time: 2026-10-25 02:30 Europe/Paris}", "repeat that time"},
      {"camera: {start_time: 2026-06-10 07:55 Europe/Atlantis}", "not a time zone"},
      {"camera: {baseline: 120}", "metres between the two lenses"},
      {"camera: {fps: .nan}", "not a number"},
      {"camera: {fps: 0}", "camera.fps is 0, outside"},
      {"camera: {fx: 2.8, fy: 2.8, cx: 1, cy: 1}", "in pixels, not millimetres"},
      {"camera: {width: 64.5, height: 48}", "not a whole number"},
      {"camera: {width: 16000, height: 16000}", "past the limit"},
      {"camera: {response: log}", "not srgb, bt709, linear"},
      {"camera: {layout: stacked}", "not one of single, side_by_side"},
      {"camera: {start_time: 2026-06-10 07:55}", "no time zone"},
      {"camera: {calibration: absent.conf}", "absent.conf: No such file"},
      {"camera: 30", "camera must hold \"key: value\" pairs"},
      {"camera: {fps: 30", "not valid YAML"},
      {"camera: {fps: 30}\n---\npose: {roll: 0}", "a second YAML document"},
      {"format: 2", "newer than this release"},
  };
  for (const auto& mistake : mistakes)
    EXPECT_THAT(ErrorOf([&] { ReadText(mistake.first); }), HasSubstr(mistake.second));
}

TEST_F(RigFileTest, MaskAndGreyCardMustFitThePictures) {
  cv::Mat1b mask(48, 64, std::uint8_t{0});
  mask.rowRange(0, 10) = 255;
  WritePicture(scratch_ / "mask.png", mask);
  const RigFile masked = ReadText("scene: {ignore: mask.png}");
  EXPECT_EQ(MeanDifference(FitRectified(masked, {64, 48}, DepthInput::kNone).rig.ignore, mask), 0);
  EXPECT_THAT(ErrorOf([&] {
                FitRectified(masked, {32, 32}, DepthInput::kNone);
              }),
              HasSubstr("scene.ignore is 64x48"));

  const RigFile carded =
      ReadText("scene: {grey_card: {x: 60, y: 0, width: 8, height: 8, albedo: [0.1, 0.2, 0.3]}}");
  EXPECT_THAT(ErrorOf([&] {
                FitRectified(carded, {64, 48}, DepthInput::kNone);
              }),
              HasSubstr("grey_card reaches outside"));
}

TEST_F(RigFileTest, TellsOneEyeFromTwoByThePrincipalPoint) {
  const RigFile file = ReadText("camera: {fx: 500, fy: 500, cx: 330, cy: 240, baseline: 0.1}");
  EXPECT_EQ(FitRectified(file, {1280, 480}, DepthInput::kNone).rig.baseline_m, 0.1);
  EXPECT_EQ(FitRectified(file, {1280, 480}, DepthInput::kNone).rig.size, cv::Size(640, 480));
  EXPECT_EQ(FitRectified(file, {640, 480}, DepthInput::kNone).rig.baseline_m, std::nullopt);
}

TEST_F(RigFileTest, ChoosesAModeAtVideoRate) {
  const std::vector<CameraMode> modes = {
      {PixelFormat::kYuyv, {2560, 720}, 5},    {PixelFormat::kYuyv, {1280, 480}, 30},
      {PixelFormat::kMjpeg, {3840, 1080}, 30}, {PixelFormat::kMjpeg, {2560, 720}, 60},
      {PixelFormat::kMjpeg, {2560, 720}, 30},  {PixelFormat::kMjpeg, {1280, 480}, 30}};
  const auto chosen = [&](const std::string& keys) {
    return ChooseMode(modes, ReadText("camera: {layout: side_by_side, " + keys + "}"), {}).mode;
  };
  EXPECT_EQ(chosen(""), modes[4]);
  EXPECT_EQ(chosen("fps: 60"), modes[3]);
  EXPECT_EQ(chosen("fps: 5"), modes[0]);
  EXPECT_EQ(chosen("width: 640, height: 480"), modes[1]);
  EXPECT_EQ(chosen("width: 640, height: 480, pixel_format: mjpeg"), modes[5]);
}

TEST_F(RigFileTest, ReadsAPlaceAsMapsGiveIt) {
  for (const std::string keys : {"lat: -33.875\n\tLNG: −70.5", "Latitude: 33°52'30\"S\n\tlon: 70° 30′ W",
                                 "lat: S 33 52,5\n\tlong: -70,5", "coordinates: -33.875, -70.5",
                                 "coordinates: 33°52'30.0\"S 70°30'00.0\"W", "coordinates: -33,875; -70,5",
                                 "coordinates: [-33.875, -70.5]"}) {
    const Site site = ReadText("Site:\n\t" + keys).rig.site.value_or(Site());
    EXPECT_DOUBLE_EQ(site.latitude_deg, -33.875) << keys;
    EXPECT_DOUBLE_EQ(site.longitude_deg, -70.5) << keys;
  }
}

TEST_F(RigFileTest, ReadsUnitsCommasFractionsAndZones) {
  const RigFile file = ReadText(
      "site:\n  Ground albedo: 25 %\npose:\n  pitch: −17°\n  height: 2,500\n"
      "camera:\n  baseline: 125 mm\n  fps: 30000/1001\n  exposure: 1/500 s\n  fx: 1,200\n"
      "  start_time: 2026-06-10 09:55:00 Europe/Paris\n");
  EXPECT_EQ(file.rig.ground_albedo, 0.25F);
  EXPECT_EQ(file.rig.pose.pitch_deg, -17);
  EXPECT_EQ(file.rig.pose.height_m, 2.5);
  EXPECT_EQ(file.rig.baseline_m, 0.125);
  EXPECT_EQ(file.rig.fps, 30000.0 / 1001);
  EXPECT_EQ(file.capture.exposure_ms, 2);
  EXPECT_EQ(file.centred_lens.value_or(FocalLength()).down, 1200);
  EXPECT_EQ(file.start_time, ParseUtcTime("2026-06-10T07:55Z"));
}

TEST_F(RigFileTest, ATabAmongSpacesIsOneLevel) {
  EXPECT_EQ(ReadText("pose:\n  roll: 1\n\tpitch: 2\n").rig.pose.pitch_deg, 2);
}

TEST_F(RigFileTest, ReadsUtf16) {
  const std::u16string text = u"\uFEFFpose:\r\n  pitch: −17°\r\n";
  EXPECT_EQ(ReadText({reinterpret_cast<const char*>(text.data()), 2 * text.size()}).rig.pose.pitch_deg, -17);
}

TEST_F(RigFileTest, EveryWayToDescribeALensOrItsScaledCopyGivesOnePinhole) {
  for (const std::string keys : {"fx: 320", "field_of_view: 90°", "focal_length: 3 mm, sensor_width: 6",
                                 "focal_length_35mm: 17.307", "width: 1280, height: 960, fx: 640",
                                 "fx: 640, cx: 639.5, cy: 479.5", "fx: 160, cx: 159.5, cy: 119.5"}) {
    const Intrinsics k = FitRectified(ReadText("camera: {" + keys + "}"), {640, 480}, DepthInput::kNone)
                             .rig.intrinsics.value_or(Intrinsics());
    EXPECT_LT(cv::norm(cv::Vec4d(k.fx, k.fy, k.cx, k.cy) - cv::Vec4d(320, 320, 319.5, 239.5)), 0.01) << keys;
  }
  EXPECT_THAT(ErrorOf([&] {
                FitRectified(ReadText("camera: {fx: 640, cx: 630, cy: 490}"), {640, 480}, DepthInput::kNone);
              }),
              HasSubstr("camera.width and camera.height"));
}

TEST_F(RigFileTest, KnownLengthsFollowAScaledCopyAndMustLieInThePicture) {
  const RigFile file = ReadText(
      "camera: {width: 64, height: 48}\nscene: {heights: [{foot: [20.5, 40.5], top: [20.5, 10.5], length: 6 "
      "ft}]}");
  const KnownLength known = FitRectified(file, {32, 24}, DepthInput::kNone).rig.known_lengths.at(0);
  EXPECT_EQ(known.from_px, cv::Point2d(10, 20));
  EXPECT_EQ(known.to_px, cv::Point2d(10, 5));
  EXPECT_NEAR(known.length_m, 1.829, 1e-3);
  EXPECT_TRUE(known.is_height);
  EXPECT_THAT(ErrorOf([&] {
                FitRectified(ReadText("scene: {distances: [{from: [1, 1], to: [99, 1], length: 2}]}"),
                             {32, 24}, DepthInput::kNone);
              }),
              HasSubstr("scene.distances reaches outside"));
}

TEST_F(RigFileTest, MaskAndGreyCardFollowAScaledCopy) {
  cv::Mat1b mask(48, 64, std::uint8_t{0});
  mask.rowRange(0, 10) = 255;
  WritePicture(scratch_ / "mask.png", mask);
  const Rig rig = FitRectified(ReadText("camera: {width: 64, height: 48}\nscene: {ignore: mask.png, "
                                        "grey_card: {x: 20, y: 30, width: 8, height: 4, albedo: 0.2}}"),
                               {32, 24}, DepthInput::kNone)
                      .rig;
  EXPECT_EQ(cv::countNonZero(rig.ignore), 5 * 32);
  EXPECT_EQ(rig.reference_patch.value_or(ReferencePatch()).region, cv::Rect(10, 15, 4, 2));
}

}  // namespace
}  // namespace gnomon
