#include "camera/calibration/calibration.h"

#include <algorithm>
#include <cmath>
#include <opencv2/calib3d.hpp>

#include "base/fail.h"
#include "base/picture_size.h"
#include "camera/calibration/table.h"
#include "camera/limits.h"

namespace gnomon {
namespace {

using Table = CalibrationTable;

template <int kRows, int kColumns>
cv::Matx<double, kRows, kColumns> MatrixAt(const Table& table, const std::string& key) {
  return cv::Matx<double, kRows, kColumns>(table.Numbers(key, kRows * kColumns).data());
}

cv::Vec3d VectorAt(const Table& table, const std::string& key) {
  return cv::Vec3d(table.Numbers(key, 3).data());
}

cv::Matx33d CheckedRotation(const Table& table, const std::string& key, const cv::Matx33d& rotation) {
  constexpr double kRoundingError = 0.01;
  if (!(cv::norm(rotation * rotation.t() - cv::Matx33d::eye()) < kRoundingError) ||
      cv::determinant(rotation) < 0) {
    Fail("{}: {} does not hold a rotation", table.name(), key);
  }
  return rotation;
}

cv::Matx33d RotationAt(const Table& table, const std::string& key) {
  return CheckedRotation(table, key, MatrixAt<3, 3>(table, key));
}

cv::Size CheckedSize(const Table& table, double width, double height) {
  const cv::Size size(cv::saturate_cast<int>(width), cv::saturate_cast<int>(height));
  At(table.name(), [&] { CheckPictureSize(size.width, size.height); });
  return size;
}

cv::Size SizeAt(const Table& table, const std::string& key) {
  const std::vector<double> size = table.Numbers(key, 2);
  return CheckedSize(table, size[0], size[1]);
}

std::optional<cv::Size> OptionalSize(const Table& table, const std::string& width,
                                     const std::string& height) {
  if (!table.Has(width)) return std::nullopt;
  return CheckedSize(table, table.Number(width), table.Number(height));
}

template <typename Matrix>
Intrinsics PinholeOf(const Matrix& matrix) {
  return {.fx = matrix(0, 0), .fy = matrix(1, 1), .cx = matrix(0, 2), .cy = matrix(1, 2)};
}

Lens MakeLens(const Table& table, const Intrinsics& pinhole, const std::string& distortion_key,
              const std::string& model) {
  Lens lens{.pinhole = pinhole, .fisheye = model == "equidistant" || model == "fisheye"};
  if (model == "none") return lens;
  if (!lens.fisheye && model != "plumb_bob" && model != "rational_polynomial" && model != "radtan") {
    Fail("{}: the distortion model {} is not supported; radial-tangential, rational and equidistant are",
         table.name(), model);
  }
  lens.distortion = table.Numbers(distortion_key);
  const size_t count = lens.distortion.size();
  const bool is_known = count == 0 || count == 5 || count == 8 || count == 12 || count == 14;
  if (count != 4 && (lens.fisheye || !is_known)) {
    Fail("{}: {} has {} numbers, which fits no lens model", table.name(), distortion_key, count);
  }
  return lens;
}

Lens LensAt(const Table& table, const std::string& matrix, const std::string& distortion,
            const std::string& model = "radtan") {
  return MakeLens(table, PinholeOf(MatrixAt<3, 3>(table, matrix)), distortion, model);
}

// A rectified pair, from the two projection matrices.
CalibratedView ProjectedView(std::optional<cv::Size> size, const cv::Matx34d& left,
                             const cv::Matx34d& right) {
  const auto shift = [](const cv::Matx34d& p) { return cv::Vec3d(p(0, 3) / p(0, 0), p(1, 3) / p(1, 1), 0); };
  CalibratedView view;
  view.size = size;
  view.rectified = true;
  view.left = {PinholeOf(left)};
  view.right = {PinholeOf(right)};
  view.left_in_right = shift(right) - shift(left);
  return view;
}

// Cameras 2 and 3 are the colour pair.
Calibration ReadKitti(const Table& table) {
  Calibration calibration;
  if (!table.Has("p_rect_02")) {
    calibration.views = {ProjectedView({}, MatrixAt<3, 4>(table, "p2"), MatrixAt<3, 4>(table, "p3"))};
    return calibration;
  }
  if (table.Has("k_02")) {
    CalibratedView& raw = calibration.views.emplace_back();
    raw.size = SizeAt(table, "s_02");
    raw.left = LensAt(table, "k_02", "d_02");
    raw.right = LensAt(table, "k_03", "d_03");
    raw.right_from_left = RotationAt(table, "r_03") * RotationAt(table, "r_02").t();
    raw.left_in_right = VectorAt(table, "t_03") - raw.right_from_left * VectorAt(table, "t_02");
  }
  calibration.views.push_back(ProjectedView(SizeAt(table, "s_rect_02"), MatrixAt<3, 4>(table, "p_rect_02"),
                                            MatrixAt<3, 4>(table, "p_rect_03")));
  return calibration;
}

Calibration ReadMiddlebury(const Table& table) {
  CalibratedView view;
  view.size = OptionalSize(table, "width", "height");
  view.rectified = true;
  view.left = {PinholeOf(MatrixAt<3, 3>(table, "cam0"))};
  view.right = {PinholeOf(MatrixAt<3, 3>(table, "cam1"))};
  view.left_in_right[0] = -table.Number("baseline") / 1000;
  return {.name = {}, .views = {view}, .doubt = {}};
}

Lens ZedLens(const Table& table, const std::string& eye, const std::string& resolution) {
  const std::string camera = fmt::format("{}_cam_{}.", eye, resolution);
  Lens lens{{table.Number(camera + "fx"), table.Number(camera + "fy"), table.Number(camera + "cx"),
             table.Number(camera + "cy")}};
  const std::string section = table.Has(eye + "_disto.k1") ? eye + "_disto." : camera;
  for (const char* name : {"k1", "k2"}) lens.distortion.push_back(table.Number(section + name));
  // Stereolabs' rule for the newer ZED Mini, whose files do not name their model.
  const auto has_term = [&](const char* name) { return table.Number(section + name, 0) != 0; };
  lens.fisheye = has_term("k4") && !has_term("p1") && !has_term("p2") && !has_term("k5") && !has_term("k6");
  if (lens.fisheye) {
    for (const char* name : {"k3", "k4"}) lens.distortion.push_back(table.Number(section + name, 0));
    return lens;
  }
  for (const char* name : {"p1", "p2", "k3", "k4", "k5", "k6"}) {
    lens.distortion.push_back(table.Number(section + name, 0));
  }
  return lens;
}

Calibration ReadZed(const Table& table) {
  const std::pair<std::string, cv::Size> resolutions[] = {
      {"2k", {2208, 1242}}, {"fhd", {1920, 1080}}, {"hd", {1280, 720}}, {"vga", {672, 376}}};
  Calibration calibration;
  for (const auto& [resolution, size] : resolutions) {
    if (!table.Has(fmt::format("left_cam_{}.fx", resolution))) continue;
    CalibratedView& view = calibration.views.emplace_back();
    view.size = size;
    view.left = ZedLens(table, "left", resolution);
    view.right = ZedLens(table, "right", resolution);
    const cv::Vec3d turn(table.Number("stereo.rx_" + resolution), table.Number("stereo.cv_" + resolution),
                         table.Number("stereo.rz_" + resolution));
    cv::Rodrigues(turn, view.right_from_left);
    const auto millimetres = [&, suffix = "_" + resolution](const std::string& key) {
      return table.Number(key + suffix, table.Number(key, 0));
    };
    view.left_in_right =
        cv::Vec3d(-table.Number("stereo.baseline"), millimetres("stereo.ty"), millimetres("stereo.tz")) /
        1000;
  }
  if (calibration.views.empty()) Fail("{}: no LEFT_CAM section for 2K, FHD, HD or VGA", table.name());
  return calibration;
}

Lens KalibrLens(const Table& table, const std::string& camera) {
  const std::string model = table.Word(camera + "camera_model", "pinhole");
  if (model != "pinhole") Fail("{}: the camera model {} is not supported; pinhole is", table.name(), model);
  const std::vector<double> pinhole = table.Numbers(camera + "intrinsics", 4);
  return MakeLens(table, {pinhole[0], pinhole[1], pinhole[2], pinhole[3]}, camera + "distortion_coeffs",
                  table.Word(camera + "distortion_model", "radtan"));
}

Calibration ReadKalibr(const Table& table) {
  CalibratedView view;
  view.size = SizeAt(table, "cam0.resolution");
  view.left = KalibrLens(table, "cam0.");
  if (table.Has("cam1.intrinsics")) {
    if (SizeAt(table, "cam1.resolution") != view.size)
      Fail("{}: cam0 and cam1 differ in resolution", table.name());
    view.right = KalibrLens(table, "cam1.");
    const cv::Matx44d transform = MatrixAt<4, 4>(table, "cam1.t_cn_cnm1");
    view.right_from_left = CheckedRotation(table, "cam1.T_cn_cnm1", transform.get_minor<3, 3>(0, 0));
    view.left_in_right = {transform(0, 3), transform(1, 3), transform(2, 3)};
  }
  return {.name = {}, .views = {view}, .doubt = {}};
}

Calibration ReadOpenCv(const Table& table) {
  if (!table.Has("m1") || !table.Has("t")) {
    Fail(
        "{}: OpenCV's stereo_calib writes two files; give both: calibration: [intrinsics.yml, "
        "extrinsics.yml]",
        table.name());
  }
  CalibratedView raw;
  raw.size = OptionalSize(table, "image_width", "image_height");
  raw.left = LensAt(table, "m1", "d1");
  raw.right = LensAt(table, "m2", "d2");
  raw.right_from_left = RotationAt(table, "r");
  raw.left_in_right = VectorAt(table, "t");
  Calibration calibration{.name = {}, .views = {raw}, .doubt = {}};
  if (table.Has("p1")) {
    calibration.views.push_back(
        ProjectedView(raw.size, MatrixAt<3, 4>(table, "p1"), MatrixAt<3, 4>(table, "p2")));
  }
  // Less than this would be under half a square or half a centimetre, so it can only be metres.
  constexpr double kLongestEvidentBaseline = 0.5;
  const double length = cv::norm(raw.left_in_right);
  if (length > kLongestEvidentBaseline && table.Word("length_unit", "") != "metre") {
    calibration.doubt =
        fmt::format("T is {:.4g} long in the checkerboard's units, which the file does not name;", length);
  }
  return calibration;
}

// ROS camera_info; without the last two matrices, also what OpenCV writes for a single camera.
Calibration ReadRosCamera(const Table& table) {
  CalibratedView raw;
  raw.size = OptionalSize(table, "image_width", "image_height");
  const bool is_fisheye = table.Number("fisheye_model", 0) != 0;
  raw.left = LensAt(table, "camera_matrix", "distortion_coefficients",
                    table.Word("distortion_model", is_fisheye ? "fisheye" : "radtan"));
  Calibration calibration{.name = {}, .views = {raw}, .doubt = {}};
  if (table.Has("projection_matrix")) {
    CalibratedView& rectified = calibration.views.emplace_back(raw);
    rectified.rectified = true;
    rectified.left = {PinholeOf(MatrixAt<3, 4>(table, "projection_matrix"))};
  }
  return calibration;
}

Calibration ReadRosPair(const Table& first, const Table& second) {
  const auto projection = [](const Table& table) { return MatrixAt<3, 4>(table, "projection_matrix"); };
  const auto is_shifted = [&](const Table& table) {
    return cv::norm(projection(table).get_minor<2, 1>(0, 3)) != 0;
  };
  const bool reversed = is_shifted(first) && !is_shifted(second);
  const Table& left = reversed ? second : first;
  const Table& right = reversed ? first : second;

  CalibratedView raw = ReadRosCamera(left).views.front();
  const CalibratedView raw_right = ReadRosCamera(right).views.front();
  if (raw.size != raw_right.size) Fail("{} and {} differ in picture size", left.name(), right.name());
  const CalibratedView rectified = ProjectedView(raw.size, projection(left), projection(right));
  const cv::Matx33d right_from_rectified = RotationAt(right, "rectification_matrix").t();
  raw.right = raw_right.left;
  raw.right_from_left = right_from_rectified * RotationAt(left, "rectification_matrix");
  raw.left_in_right = right_from_rectified * rectified.left_in_right;

  Calibration calibration{.name = {}, .views = {raw, rectified}, .doubt = {}};
  const Intrinsics a = PinholeOf(projection(left));
  const Intrinsics b = PinholeOf(projection(right));
  constexpr double kRoundingPx = 1;  // One calibration gives both eyes the same numbers.
  if (std::abs(a.fy - b.fy) > kRoundingPx || std::abs(a.cy - b.cy) > kRoundingPx) {
    calibration.doubt = fmt::format(
        "the projection matrices differ in focal length ({:.1f} and {:.1f}) or centre row ({:.1f} and "
        "{:.1f}), so the files are not from one stereo calibration. Make a new one with `gnomon calibrate`. "
        "To use them all the same, with their baseline of {:.4f} m,",
        a.fy, b.fy, a.cy, b.cy, cv::norm(raw.left_in_right));
  }
  return calibration;
}

Calibration ReadAnyFormat(const std::vector<Table>& tables) {
  if (tables.size() == 2 && tables[0].Has("camera_matrix")) return ReadRosPair(tables[0], tables[1]);
  Table table = tables.front();
  if (tables.size() == 2) table.Merge(tables[1]);
  if (table.Has("camera_matrix")) return ReadRosCamera(table);
  if (table.Has("m1") || table.Has("t")) return ReadOpenCv(table);
  if (table.Has("p_rect_02") || table.Has("p2")) return ReadKitti(table);
  if (table.Has("cam0.intrinsics")) return ReadKalibr(table);
  if (table.Has("cam0")) return ReadMiddlebury(table);
  if (table.Has("stereo.baseline") || table.Has("left_cam_2k.fx")) return ReadZed(table);
  Fail("{}: not a calibration of OpenCV (YAML), ROS, Kalibr, KITTI, Middlebury or a ZED", table.name());
}

void CheckFocalLength(const Calibration& calibration, const Lens& lens) {
  const auto [shorter, longer] = std::minmax(lens.pinhole.fx, lens.pinhole.fy);
  if (shorter < kMinFocalLength || longer > kMaxFocalLength) {
    Fail("{}: a focal length of {} by {} pixels is outside {}..{}; is the camera calibrated?",
         calibration.name, lens.pinhole.fx, lens.pinhole.fy, kMinFocalLength, kMaxFocalLength);
  }
}

}  // namespace

Calibration ReadCalibration(const std::vector<std::filesystem::path>& files) {
  if (files.empty() || files.size() > 2) Fail("a calibration has one or two files, not {}", files.size());
  Calibration calibration = ReadAnyFormat({files.begin(), files.end()});
  calibration.name = files.front().string() + (files.size() == 2 ? " and " + files.back().string() : "");
  for (const CalibratedView& view : calibration.views) {
    CheckFocalLength(calibration, view.left);
    if (view.right) CheckFocalLength(calibration, *view.right);
  }
  return calibration;
}

}  // namespace gnomon
