#include <fmt/format.h>
#include <gmock/gmock.h>

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "camera/rectifier.h"
#include "tests/camera/support/pictures.h"
#include "tests/service/support/scratch.h"

namespace gnomon {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// One pair of cameras, which each format below writes down in its own way.
struct TruePair {
  TruePair() { cv::Rodrigues(turn, rotation); }

  cv::Size size{672, 376};
  Lens left{{350, 351, 340, 185}, {-0.17, 0.025, 0.001, -0.0005}};
  Lens right{{348, 349, 331, 192}, {-0.16, 0.02, -0.001, 0.0005}};
  cv::Vec3d turn{0.01, -0.02, 0.005};
  cv::Matx33d rotation;
  cv::Vec3d shift{-0.12, 0.001, 0.002};
};

template <typename Matrix>
std::string Listed(const Matrix& matrix, const char* separator = ", ") {
  return fmt::format(
      "{}", fmt::join(std::vector<double>(cv::Mat(cv::Mat(matrix).clone().reshape(1, 1))), separator));
}

std::string ZedText(const TruePair& pair) {
  std::string text;
  for (const auto& [eye, lens] : {std::pair("LEFT", pair.left), std::pair("RIGHT", pair.right)}) {
    const Intrinsics& k = lens.pinhole;
    text += fmt::format(
        "[{}_CAM_VGA]\r\nfx={}\r\nfy = {}\r\ncx={}\r\ncy={}\r\nk1={}\r\nk2={}\r\np1={}\r\np2={}\r\n\r\n", eye,
        k.fx, k.fy, k.cx, k.cy, lens.distortion[0], lens.distortion[1], lens.distortion[2],
        lens.distortion[3]);
  }
  return text +
         fmt::format("[STEREO]\r\nBaseLine={}\r\nTY={}\r\nTZ={}\r\nRX_VGA={}\r\nCV_VGA={}\r\nRZ_VGA={}\r\n",
                     -1000 * pair.shift[0], 1000 * pair.shift[1], 1000 * pair.shift[2], pair.turn[0],
                     pair.turn[1], pair.turn[2]);
}

std::string KalibrText(const TruePair& pair) {
  std::string text;
  for (const auto& [name, lens] : {std::pair("cam0", pair.left), std::pair("cam1", pair.right)}) {
    const Intrinsics& k = lens.pinhole;
    text += fmt::format(
        "{}:\n  camera_model: pinhole\n  intrinsics: [{}, {}, {}, {}]\n  distortion_model: {}\n  "
        "distortion_coeffs: [{}]\n  resolution: [672, 376]\n",
        name, k.fx, k.fy, k.cx, k.cy, lens.fisheye ? "equidistant" : "radtan", Listed(lens.distortion));
  }
  text += "  T_cn_cnm1:\n";
  for (int row = 0; row < 3; ++row)
    text += fmt::format("  - [{}, {}]\n", Listed(pair.rotation.row(row)), pair.shift[row]);
  return text + "  - [0, 0, 0, 1]\n";
}

std::string OpenCvText(const std::vector<std::pair<std::string, cv::Mat>>& matrices) {
  cv::FileStorage file(".yml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
  for (const auto& [name, matrix] : matrices) file << name << matrix;
  return file.releaseAndGetString();
}

std::string KittiText(const TruePair& pair) {
  return fmt::format(
      "calib_time: 01-Jan-2020 10:00:00\nS_02: 672 376\nK_02: {}\nD_02: {} 0\nR_02: 1 0 0 0 1 0 0 0 1\nT_02: "
      "0 0 0\n"
      "K_03: {}\nD_03: {} 0\nR_03: {}\nT_03: {}\nS_rect_02: 6.0e+02 2.0e+02\n"
      "P_rect_02: 300 0 290 15 0 300 95 0 0 0 1 0\nP_rect_03: 300 0 290 -21 0 300 95 0 0 0 1 0\n",
      Listed(CameraMatrix(pair.left.pinhole), " "), Listed(pair.left.distortion, " "),
      Listed(CameraMatrix(pair.right.pinhole), " "), Listed(pair.right.distortion, " "),
      Listed(pair.rotation, " "), Listed(pair.shift, " "));
}

class CalibrationTest : public testing::Test {
 protected:
  std::string WriteOpenCv(double unit) const {
    scratch_.Write("intrinsics.yml", OpenCvText({{"M1", cv::Mat(CameraMatrix(pair_.left.pinhole))},
                                                 {"D1", cv::Mat(pair_.left.distortion)},
                                                 {"M2", cv::Mat(CameraMatrix(pair_.right.pinhole))},
                                                 {"D2", cv::Mat(pair_.right.distortion)}}));
    scratch_.Write("extrinsics.yml",
                   OpenCvText({{"R", cv::Mat(pair_.rotation)}, {"T", cv::Mat(pair_.shift / unit)}}));
    return "[intrinsics.yml, extrinsics.yml]";
  }

  std::string WriteRos(double right_focal_error = 0) const {
    cv::Matx33d turns[2];
    cv::Matx34d projections[2];
    cv::stereoRectify(CameraMatrix(pair_.left.pinhole), pair_.left.distortion,
                      CameraMatrix(pair_.right.pinhole), pair_.right.distortion, pair_.size, pair_.rotation,
                      pair_.shift, turns[0], turns[1], projections[0], projections[1], cv::noArray());
    projections[1](1, 1) += right_focal_error;
    for (const int eye : {0, 1}) {
      const Lens& lens = eye == 0 ? pair_.left : pair_.right;
      scratch_.Write(eye == 0 ? "left.yaml" : "right.yaml",
                     fmt::format("image_width: 672\nimage_height: 376\ncamera_matrix:\n  rows: 3\n  data: "
                                 "[{}]\ndistortion_model: plumb_bob\n"
                                 "distortion_coefficients:\n  data: [{}, 0.]\nrectification_matrix:\n  data: "
                                 "[{}]\nprojection_matrix:\n  data: [{}]\n",
                                 Listed(CameraMatrix(lens.pinhole)), Listed(lens.distortion),
                                 Listed(turns[eye]), Listed(projections[eye])));
    }
    return "[right.yaml, left.yaml]";
  }

  std::string Write(const std::string& text) const { return scratch_.Write("calibration.txt", text); }

  Geometry Fit(const std::string& keys, cv::Size size = {672, 376},
               DepthInput depth = DepthInput::kRightPicture) const {
    return FitGeometry(ReadRigFile(scratch_.Write("rig.yaml", "camera: {calibration: " + keys + "}")), size,
                       depth);
  }

  std::string FitError(const std::string& keys, cv::Size size = {672, 376}) const {
    return ErrorOf([&] { Fit(keys, size); });
  }

  // A picture of one bright spot at a point in the lens's frame.
  static cv::Mat3b SpotAt(const cv::Point3d& point, const Lens& lens, cv::Size size) {
    std::vector<cv::Point2d> pixel;
    if (lens.fisheye) {
      cv::fisheye::projectPoints(std::vector{point}, pixel, cv::Vec3d(), cv::Vec3d(),
                                 CameraMatrix(lens.pinhole), lens.distortion);
    } else {
      cv::projectPoints(std::vector{point}, cv::Vec3d(), cv::Vec3d(), CameraMatrix(lens.pinhole),
                        lens.distortion, pixel);
    }
    const cv::Point2d centre = (pixel[0] + cv::Point2d(0.5, 0.5)) * size.width / 672 - cv::Point2d(0.5, 0.5);
    cv::Mat3b picture(size, cv::Vec3b());
    for (int row = cvRound(centre.y) - 8; row <= cvRound(centre.y) + 8; ++row) {
      for (int column = cvRound(centre.x) - 8; column <= cvRound(centre.x) + 8; ++column) {
        picture(row, column)[0] = cv::saturate_cast<std::uint8_t>(
            255 * std::exp(-std::pow(cv::norm(cv::Point2d(column, row) - centre), 2) / 6));
      }
    }
    return picture;
  }

  static cv::Point2d SpotIn(const cv::Mat3b& picture) {
    cv::Mat1b blue;
    cv::extractChannel(picture, blue, 0);
    const cv::Moments moments = cv::moments(blue);
    return {moments.m10 / moments.m00, moments.m01 / moments.m00};
  }

  // The rectified pictures of a point must put it on one row, and triangulate to its true distance.
  void ExpectTrueDepth(const Geometry& geometry) const {
    const Rectifier rectifier(geometry);
    const Intrinsics k = rectifier.rig().intrinsics.value_or(Intrinsics());
    const cv::Size size = rectifier.rig().size;
    EXPECT_NEAR(k.fx * 672 / size.width, 349.5, 15);
    for (const cv::Point3d point :
         {cv::Point3d(0, 0, 1), cv::Point3d(-0.6, -0.35, 1), cv::Point3d(0.8, 0.4, 1.1)}) {
      const Frame frame =
          rectifier.RectifyPair(SpotAt(point, pair_.left, size),
                                SpotAt(pair_.rotation * point + cv::Point3d(pair_.shift), pair_.right, size));
      const cv::Point2d left = SpotIn(frame.left);
      const cv::Point2d right = SpotIn(frame.right);
      EXPECT_NEAR(left.y, right.y, 0.1);
      const double depth = k.fx * rectifier.rig().baseline_m.value_or(0) / (left.x - right.x);
      EXPECT_NEAR(depth * std::hypot((left.x - k.cx) / k.fx, (left.y - k.cy) / k.fy, 1) / cv::norm(point), 1,
                  0.003);
    }
  }

  TruePair pair_;
  Scratch scratch_;
};

TEST_F(CalibrationTest, ZedGivesTrueDepth) { ExpectTrueDepth(Fit(Write(ZedText(pair_)))); }
TEST_F(CalibrationTest, KalibrGivesTrueDepth) { ExpectTrueDepth(Fit(Write(KalibrText(pair_)))); }
TEST_F(CalibrationTest, OpenCvGivesTrueDepth) { ExpectTrueDepth(Fit(WriteOpenCv(1))); }
TEST_F(CalibrationTest, RosGivesTrueDepthInEitherOrder) { ExpectTrueDepth(Fit(WriteRos())); }
TEST_F(CalibrationTest, KittiGivesTrueDepthForRawPictures) { ExpectTrueDepth(Fit(Write(KittiText(pair_)))); }

TEST_F(CalibrationTest, FisheyesGiveTrueDepthAtAnotherResolution) {
  pair_.left.fisheye = pair_.right.fisheye = true;
  ExpectTrueDepth(Fit(Write(KalibrText(pair_)), {1344, 752}));
}

TEST_F(CalibrationTest, ZedPrefersItsRationalModel) {
  const std::string text =
      ZedText(pair_) +
      "[LEFT_DISTO]\nk1=0.3\nk2=0.01\nk4=0.5\np1=0.001\n[RIGHT_DISTO]\nk1=0.2\nk2=0\nk4=0.4\np2=0.001\n";
  pair_.left.distortion = {0.3, 0.01, 0.001, 0, 0, 0.5, 0, 0};
  pair_.right.distortion = {0.2, 0, 0, 0.001, 0, 0.4, 0, 0};
  ExpectTrueDepth(Fit(Write(text)));
}

TEST_F(CalibrationTest, AZedWithFourRadialTermsAloneIsAFisheye) {
  const std::string terms = "k1=-0.04\nk2=0.03\nk3=-0.02\nk4=0.015\n";
  const std::string text = ZedText(pair_) + "[LEFT_DISTO]\n" + terms + "[RIGHT_DISTO]\n" + terms;
  pair_.left.distortion = pair_.right.distortion = {-0.04, 0.03, -0.02, 0.015};
  pair_.left.fisheye = pair_.right.fisheye = true;
  ExpectTrueDepth(Fit(Write(text)));
}

TEST_F(CalibrationTest, KittiLeavesRectifiedPicturesAlone) {
  const std::string rows =
      "P0: 300 0 290 0 0 300 95 0 0 0 1 0\nP2: 300 0 290 15 0 300 95 0 0 0 1 0\nP3: 300 0 290 -21 0 300 95 0 "
      "0 0 1 0\nR_rect 1 0\n";
  for (const std::string& text : {KittiText(pair_), rows}) {
    const Rectifier rectifier(Fit(Write(text), {600, 200}));
    EXPECT_DOUBLE_EQ(rectifier.rig().baseline_m.value_or(0), 0.12);
    EXPECT_EQ(rectifier.rig().intrinsics.value_or(Intrinsics()).fx, 300);
    const cv::Mat3b picture = SmoothPicture({600, 200}, 0);
    EXPECT_EQ(rectifier.RectifyPair(picture, picture).right.data, picture.data);
  }
}

TEST_F(CalibrationTest, MiddleburyAllowsForItsDisparityOffset) {
  const std::string file = Write(
      "cam0=[350 0 330; 0 350 188; 0 0 1]\ncam1=[350 0 345.5; 0 350 188; 0 0 "
      "1]\ndoffs=15.5\nbaseline=120\nwidth=672\nheight=376\n");
  pair_.left = {{350, 350, 330, 188}};
  pair_.right = {{350, 350, 345.5, 188}};
  pair_.rotation = cv::Matx33d::eye();
  pair_.shift = {-0.12, 0, 0};
  ExpectTrueDepth(Fit(file));
  const DisparityMap measured = (DisparityMap(1, 2) << 0, 256);
  const Frame frame =
      Rectifier(Fit(file, pair_.size, DepthInput::kDisparity)).RectifyWithDisparity({}, measured);
  EXPECT_THAT(std::vector<std::uint16_t>(frame.disparity), testing::ElementsAre(0, 16.5 * 256));
}

TEST_F(CalibrationTest, BoardUnitsNeedOneOfTwoSettings) {
  const std::string files = WriteOpenCv(0.025);
  EXPECT_THAT(FitError(files), AllOf(HasSubstr("checkerboard's units"), HasSubstr("camera.baseline"),
                                     HasSubstr("camera.calibration_unit")));
  ExpectTrueDepth(Fit(files + ", calibration_unit: 0.025"));
  ExpectTrueDepth(Fit(files + ", baseline: 0.12"));
  EXPECT_THAT(FitError("intrinsics.yml"), HasSubstr("give both"));
}

TEST_F(CalibrationTest, AFileWithoutASizeIsNotStretchedByGuess) {
  const std::string files = WriteOpenCv(1);
  EXPECT_THAT(FitError(files, {1344, 752}), HasSubstr("camera.calibration_size"));
  ExpectTrueDepth(Fit(files + ", calibration_size: [672, 376]", {1344, 752}));
}

TEST_F(CalibrationTest, RefusesWhatCannotGiveDepth) {
  EXPECT_THAT(FitError(Write(KalibrText(pair_)), {640, 480}), HasSubstr("it is for pictures of 672x376"));
  EXPECT_THAT(FitError(WriteRos(40)), HasSubstr("not from one stereo calibration"));
  EXPECT_THAT(FitError("left.yaml"), HasSubstr("one camera only"));
  EXPECT_THAT(FitError(Write("hello: world")), HasSubstr("not a calibration"));
  pair_.shift = {0, 0, 0};
  EXPECT_THAT(FitError(Write(KalibrText(pair_))),
              AllOf(HasSubstr("baseline is zero"), HasSubstr("camera.baseline")));
  pair_.shift = {0.001, 0.1, 0};
  EXPECT_THAT(FitError(WriteRos()), AllOf(HasSubstr("vertical rig"), HasSubstr("camera.layout: single")));
  EXPECT_EQ(Fit(WriteRos() + ", layout: single", pair_.size, DepthInput::kNone).rig.baseline_m, std::nullopt);
}

TEST_F(CalibrationTest, AFileThatStartsWithTheRightEyeNeedsSwapEyes) {
  TruePair mirrored = pair_;
  std::swap(mirrored.left, mirrored.right);
  mirrored.rotation = pair_.rotation.t();
  mirrored.shift = -(mirrored.rotation * pair_.shift);
  EXPECT_THAT(FitError(Write(KalibrText(mirrored))), HasSubstr("camera.swap_eyes"));
  ExpectTrueDepth(Fit(Write(KalibrText(mirrored)) + ", swap_eyes: false"));
}

TEST_F(CalibrationTest, LeavesNoBorderWithoutPicture) {
  pair_.left.distortion[0] = pair_.right.distortion[0] = 0.1;
  const Rectification rectification = Fit(Write(ZedText(pair_))).rectification.value_or(Rectification());
  EXPECT_GT(rectification.pinhole.fx, 360);
  std::vector<cv::Mat> axes;
  cv::split(rectification.RawPositions(rectification.left), axes);
  EXPECT_TRUE(cv::checkRange(axes[0], true, nullptr, -0.6, 671.6));
  EXPECT_TRUE(cv::checkRange(axes[1], true, nullptr, -0.6, 375.6));
}

}  // namespace
}  // namespace gnomon
