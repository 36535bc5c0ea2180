#include "camera/calibration/rectification.h"

#include <algorithm>
#include <opencv2/calib3d.hpp>

#include "base/fail.h"

namespace gnomon {
namespace {

bool IsPinhole(const Lens& lens) {
  return !lens.fisheye && std::ranges::all_of(lens.distortion, [](double term) { return term == 0; });
}

cv::Point2d PictureCentre(cv::Size size) { return {(size.width - 1) / 2.0, (size.height - 1) / 2.0}; }

std::vector<cv::Point2d> RawPixels(const EyeRectification& eye, const Intrinsics& pinhole,
                                   const std::vector<cv::Point2d>& rectified) {
  const cv::Matx33d ray_from_pixel = eye.rectified_from_raw.t() * CameraMatrix(pinhole).inv();
  std::vector<cv::Point3d> rays;
  rays.reserve(rectified.size());
  for (const cv::Point2d& pixel : rectified) rays.push_back(ray_from_pixel * pixel);
  std::vector<cv::Point2d> raw;
  const cv::Matx33d camera = CameraMatrix(eye.lens.pinhole);
  if (eye.lens.fisheye) {
    cv::fisheye::projectPoints(rays, raw, cv::Vec3d(), cv::Vec3d(), camera, eye.lens.distortion);
  } else {
    cv::projectPoints(rays, cv::Vec3d(), cv::Vec3d(), camera, eye.lens.distortion, raw);
  }
  return raw;
}

// Walks from the centre to the middles and corners of the border. Each step must stay in the raw picture and
// lead outwards in it: beyond where they were fitted, distortion polynomials fold back.
bool FillsPicture(const EyeRectification& eye, const Intrinsics& pinhole, cv::Size size) {
  constexpr int kSteps = 256;
  const cv::Point2d centre = PictureCentre(size);
  const cv::Rect2d picture(-0.5, -0.5, size.width, size.height);
  for (const int across : {-1, 1, 0}) {
    for (const int down : {-1, 1, 0}) {
      if (across == 0 && down == 0) continue;
      const cv::Point2d outwards(across * centre.x, down * centre.y);
      std::vector<cv::Point2d> walk;
      for (int step = 0; step <= kSteps; ++step) walk.push_back(centre + outwards * step / kSteps);
      const std::vector<cv::Point2d> raw = RawPixels(eye, pinhole, walk);
      for (size_t i = 1; i < raw.size(); ++i) {
        if (!picture.contains(raw[i]) || (raw[i] - raw[i - 1]).dot(outwards) <= 0) return false;
      }
    }
  }
  return true;
}

// Where the middle of the raw picture lies on the rectified plane at distance 1.
cv::Point2d ViewingDirection(const EyeRectification& eye, cv::Size size) {
  const cv::Point3d ray = eye.rectified_from_raw * CameraMatrix(eye.lens.pinhole).inv() * PictureCentre(size);
  return {ray.x / ray.z, ray.y / ray.z};
}

Intrinsics WidestCommonPinhole(const EyeRectification& left, const EyeRectification& right, cv::Size size) {
  constexpr int kZoomSteps = 200;
  constexpr double kZoomStep = 0.005;
  const double focal =
      (left.lens.pinhole.fx + left.lens.pinhole.fy + right.lens.pinhole.fx + right.lens.pinhole.fy) / 4;
  const cv::Point2d direction = (ViewingDirection(left, size) + ViewingDirection(right, size)) / 2;
  for (int step = 0; step <= kZoomSteps; ++step) {
    const double zoomed = focal * (1 + step * kZoomStep);
    const cv::Point2d principal = PictureCentre(size) - zoomed * direction;
    const Intrinsics pinhole{zoomed, zoomed, principal.x, principal.y};
    if (FillsPicture(left, pinhole, size) && FillsPicture(right, pinhole, size)) return pinhole;
  }
  Fail(
      "rectifying would keep less than half of the pictures' width; make a new calibration with `gnomon "
      "calibrate`");
}

}  // namespace

bool Rectification::Keeps(const EyeRectification& eye) const {
  constexpr double kNegligiblePixels = 1e-3;
  return IsPinhole(eye.lens) && cv::norm(CameraMatrix(eye.lens.pinhole) -
                                         CameraMatrix(pinhole) * eye.rectified_from_raw) < kNegligiblePixels;
}

cv::Mat2f Rectification::RawPositions(const EyeRectification& eye) const {
  const cv::Matx33d camera = CameraMatrix(eye.lens.pinhole);
  cv::Mat columns;
  cv::Mat rows;
  if (eye.lens.fisheye) {
    cv::fisheye::initUndistortRectifyMap(camera, eye.lens.distortion, eye.rectified_from_raw,
                                         CameraMatrix(pinhole), size, CV_32FC1, columns, rows);
  } else {
    cv::initUndistortRectifyMap(camera, eye.lens.distortion, eye.rectified_from_raw, CameraMatrix(pinhole),
                                size, CV_32FC1, columns, rows);
  }
  cv::Mat2f positions;
  cv::merge(std::vector{columns, rows}, positions);
  return positions;
}

Rectification Rectify(const CalibratedView& view, cv::Size size) {
  Rectification result{.size = size, .pinhole = view.left.pinhole, .left = {view.left}, .right = {}};
  if (!view.right) {
    if (!IsPinhole(view.left)) result.pinhole = WidestCommonPinhole(result.left, result.left, size);
    return result;
  }
  EyeRectification& right = result.right.emplace(EyeRectification{*view.right});
  if (view.rectified) return result;

  // Only the two rotations are taken, and they do not depend on the lenses.
  const cv::Matx33d camera = CameraMatrix(view.left.pinhole);
  cv::Mat unused[3];
  cv::stereoRectify(camera, cv::noArray(), camera, cv::noArray(), size, view.right_from_left,
                    view.left_in_right, result.left.rectified_from_raw, right.rectified_from_raw, unused[0],
                    unused[1], unused[2]);
  if (!result.Keeps(result.left) || !result.Keeps(right)) {
    result.pinhole = WidestCommonPinhole(result.left, right, size);
  }
  return result;
}

}  // namespace gnomon
