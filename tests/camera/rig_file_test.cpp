#include "camera/rig_file.h"

#include <gmock/gmock.h>

#include "base/picture_file.h"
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
      {"fps: 30", "the keys here are format, site, camera, pose, scene"},
      {"site: {latitude: 57}", "site.longitude is missing"},
      {"camera:\n  fps: 30\n  fps: 25", "rig.yaml:3: camera.fps is already given on line 2"},
      {"camera:\n  baseline: 0,12", "camera.baseline is \"0,12\", not a number"},
      {"camera: {baseline: 120}", "metres between the two lenses"},
      {"camera: {fps: .nan}", "not a number"},
      {"camera: {fps: 0}", "camera.fps is 0, outside"},
      {"camera: {fx: 2.8, fy: 2.8, cx: 1, cy: 1}", "in pixels, not millimetres"},
      {"camera: {width: 64.5, height: 48}", "not a whole number"},
      {"camera: {width: 16000, height: 16000}", "past the limit"},
      {"camera: {response: log}", "not srgb, linear or a gamma"},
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
  EXPECT_EQ(MeanDifference(FitRig(masked, {64, 48}, DepthInput::kNone).ignore, mask), 0);
  EXPECT_THAT(ErrorOf([&] {
                FitRig(masked, {32, 24}, DepthInput::kNone);
              }),
              HasSubstr("scene.ignore is 64x48"));

  const RigFile carded =
      ReadText("scene: {grey_card: {x: 60, y: 0, width: 8, height: 8, albedo: [0.1, 0.2, 0.3]}}");
  EXPECT_THAT(ErrorOf([&] {
                FitRig(carded, {64, 48}, DepthInput::kNone);
              }),
              HasSubstr("grey_card reaches outside"));
}

TEST_F(RigFileTest, TellsOneEyeFromTwoByThePrincipalPoint) {
  const RigFile file = ReadText("camera: {fx: 500, fy: 500, cx: 330, cy: 240, baseline: 0.1}");
  EXPECT_EQ(FitRig(file, {1280, 480}, DepthInput::kNone).baseline_m, 0.1);
  EXPECT_EQ(FitRig(file, {1280, 480}, DepthInput::kNone).size, cv::Size(640, 480));
  EXPECT_EQ(FitRig(file, {640, 480}, DepthInput::kNone).baseline_m, std::nullopt);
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

}  // namespace
}  // namespace gnomon
