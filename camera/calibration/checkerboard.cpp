#include "camera/calibration/checkerboard.h"

#include <algorithm>
#include <cmath>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "base/fail.h"
#include "camera/calibration/rectification.h"

namespace gnomon {
namespace {

using Corners = std::vector<cv::Point2f>;

constexpr size_t kFewestObservations = 5;
constexpr double kWorstErrorPx = 2;  // Past this, rows differ by more than a matcher can bear.

std::optional<Corners> FindCorners(const cv::Mat3b& picture, cv::Size pattern) {
  cv::Mat1b grey;
  cv::cvtColor(picture, grey, cv::COLOR_BGR2GRAY);
  Corners corners;
  if (!cv::findChessboardCorners(
          grey, pattern, corners,
          cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK)) {
    return std::nullopt;
  }
  // The window that refines a corner must not reach its neighbours.
  double spacing = picture.cols;
  const auto row = static_cast<size_t>(pattern.width);
  for (size_t i = 1; i < corners.size(); ++i) {
    spacing = std::min({spacing, cv::norm(corners[i] - corners[i - 1]),
                        cv::norm(corners[i] - corners[i < row ? i + row : i - row])});
  }
  const int reach = std::clamp(static_cast<int>(spacing / 3), 2, 11);
  cv::cornerSubPix(grey, corners, {reach, reach}, {-1, -1},
                   {cv::TermCriteria::COUNT + cv::TermCriteria::EPS, 40, 0.005});
  return corners;
}

struct EyeFit {
  std::vector<Corners> corners;
  cv::Mat camera;
  cv::Mat distortion;
  std::vector<cv::Mat> board_turns;
};

Lens LensOf(const EyeFit& eye) {
  const cv::Matx33d k = eye.camera;
  return {{k(0, 0), k(1, 1), k(0, 2), k(1, 2)}, eye.distortion.reshape(1, 1)};
}

// Boards that all face the same way fit any focal length equally well.
void CheckTilts(const std::vector<cv::Mat>& board_turns) {
  constexpr double kLeastSpreadDeg = 15;
  std::vector<cv::Vec3d> normals;
  double spread_deg = 0;
  for (const cv::Mat& turn : board_turns) {
    cv::Matx33d rotation;
    cv::Rodrigues(turn, rotation);
    const cv::Vec3d normal = normals.emplace_back(rotation * cv::Vec3d(0, 0, 1));
    for (const cv::Vec3d& other : normals) {
      spread_deg = std::max(spread_deg, std::acos(std::min(1.0, std::abs(normal.dot(other)))) * 180 / CV_PI);
    }
  }
  if (spread_deg < kLeastSpreadDeg) {
    Fail(
        "the board faces the same way in all pictures, which leaves the focal length open; tilt it by about "
        "30° "
        "to all sides");
  }
}

double RowError(const EyeFit& left, const EyeFit& right, const CalibratedView& view, cv::Size size) {
  const Rectification rectification = Rectify(view, size);
  const auto rectified = [](const EyeFit& eye, size_t i, const EyeRectification& turn) {
    Corners corners;
    cv::undistortPoints(eye.corners[i], corners, eye.camera, eye.distortion, turn.rectified_from_raw,
                        cv::noArray(), {cv::TermCriteria::COUNT, 30, 0});
    return corners;
  };
  double squares = 0;
  for (size_t i = 0; i < left.corners.size() && rectification.right; ++i) {
    const Corners in_left = rectified(left, i, rectification.left);
    const Corners in_right = rectified(right, i, *rectification.right);
    for (size_t j = 0; j < in_left.size(); ++j) squares += std::pow(in_left[j].y - in_right[j].y, 2);
  }
  return rectification.pinhole.fy *
         std::sqrt(squares / static_cast<double>(left.corners.size() * left.corners[0].size()));
}

struct PairFit {
  EyeFit left;
  EyeFit right;
  CalibratedView view;
  double error_px = 0;
  std::vector<double> sighting_errors_px;
};

PairFit FitPair(const std::vector<BoardObservation>& observations, const std::vector<size_t>& used,
                cv::Size size, const Checkerboard& board) {
  std::vector<cv::Point3f> grid;
  const auto square = static_cast<float>(board.square_m > 0 ? board.square_m : 1);
  for (int row = 0; row < board.inner_corners.height; ++row) {
    for (int column = 0; column < board.inner_corners.width; ++column) {
      grid.emplace_back(square * static_cast<float>(column), square * static_cast<float>(row), 0);
    }
  }
  const std::vector<std::vector<cv::Point3f>> grids(used.size(), grid);
  PairFit fit;
  for (const size_t i : used) {
    fit.left.corners.push_back(observations[i].left);
    fit.right.corners.push_back(observations[i].right);
  }
  // A third radial term fits the boards no better, and runs wild in the corners where none was held.
  constexpr int kModel = cv::CALIB_FIX_K3 | cv::CALIB_USE_LU;
  const auto fit_alone = [&](EyeFit& eye) {
    cv::Mat errors;
    fit.error_px = cv::calibrateCamera(grids, eye.corners, size, eye.camera, eye.distortion, eye.board_turns,
                                       cv::noArray(), cv::noArray(), cv::noArray(), errors, kModel);
    return errors;
  };
  const cv::Mat left_errors = fit_alone(fit.left);
  CheckTilts(fit.left.board_turns);
  if (observations.front().right.empty()) {
    fit.sighting_errors_px = left_errors;
    fit.view.size = size;
    fit.view.left = LensOf(fit.left);
    return fit;
  }
  fit_alone(fit.right);
  cv::Mat errors;
  cv::Mat rotation;
  cv::Mat translation;
  fit.error_px =
      cv::stereoCalibrate(grids, fit.left.corners, fit.right.corners, fit.left.camera, fit.left.distortion,
                          fit.right.camera, fit.right.distortion, size, rotation, translation, cv::noArray(),
                          cv::noArray(), errors, kModel | cv::CALIB_USE_INTRINSIC_GUESS);
  for (int i = 0; i < errors.rows; ++i)
    fit.sighting_errors_px.push_back(cv::norm(errors.row(i), cv::NORM_INF));
  fit.view = {.size = size,
              .rectified = false,
              .left = LensOf(fit.left),
              .right = LensOf(fit.right),
              .right_from_left = rotation,
              .left_in_right = translation};
  return fit;
}

// The position of the worst observation, if it is far worse than the usual one.
std::optional<size_t> WorstOutlier(const std::vector<double>& errors_px) {
  constexpr double kHarmlessErrorPx = 0.5;
  constexpr double kOutlierOverMedian = 2.5;
  std::vector<double> sorted = errors_px;
  std::ranges::sort(sorted);
  if (sorted.back() < std::max(kHarmlessErrorPx, kOutlierOverMedian * sorted[sorted.size() / 2]))
    return std::nullopt;
  return std::ranges::max_element(errors_px) - errors_px.begin();
}

}  // namespace

std::optional<BoardObservation> FindBoard(const cv::Mat3b& left, const cv::Mat3b& right,
                                          const Checkerboard& board) {
  std::optional<Corners> in_left = FindCorners(left, board.inner_corners);
  if (in_left && right.empty()) return BoardObservation{std::move(*in_left), {}};
  std::optional<Corners> in_right = in_left ? FindCorners(right, board.inner_corners) : std::nullopt;
  if (!in_left || !in_right) return std::nullopt;
  // The detector may start from either end of the board.
  if ((in_left->back() - in_left->front()).dot(in_right->back() - in_right->front()) < 0)
    std::ranges::reverse(*in_right);
  return BoardObservation{std::move(*in_left), std::move(*in_right)};
}

BoardCalibration CalibrateFromBoard(const std::vector<BoardObservation>& observations, cv::Size picture_size,
                                    const Checkerboard& board) {
  if (observations.size() < kFewestObservations) {
    Fail(
        "each eye sees a whole board of {}x{} inner corners in {} pictures, and at least {} are needed "
        "(count where "
        "four squares meet, not the squares)",
        board.inner_corners.width, board.inner_corners.height, observations.size(), kFewestObservations);
  }
  const bool is_stereo = !observations.front().right.empty();
  if (is_stereo && !(board.square_m > 0)) Fail("a square of {} m has no size", board.square_m);
  // The fit's time grows with the cube of their number, and more add nothing.
  constexpr size_t kMostObservations = 40;
  std::vector<size_t> used(std::min(observations.size(), kMostObservations));
  for (size_t i = 0; i < used.size(); ++i) used[i] = i * observations.size() / used.size();

  BoardCalibration result;
  const size_t fewest_kept = std::max(kFewestObservations, used.size() * 3 / 4);
  PairFit fit = FitPair(observations, used, picture_size, board);
  while (used.size() > fewest_kept) {
    const std::optional<size_t> worst = WorstOutlier(fit.sighting_errors_px);
    if (!worst) break;
    result.outliers.push_back(used[*worst]);
    used.erase(used.begin() + static_cast<std::ptrdiff_t>(*worst));
    fit = FitPair(observations, used, picture_size, board);
  }
  if (!(fit.error_px <= kWorstErrorPx)) {
    Fail(
        "the corners fit no camera: the error is {:.1f} pixels, and under 1 is usual. Is the board "
        "flat and held still, and does each left picture go with its right one?",
        fit.error_px);
  }
  result.view = fit.view;
  result.used = used.size();
  result.reprojection_error_px = fit.error_px;
  if (is_stereo) result.row_error_px = RowError(fit.left, fit.right, fit.view, picture_size);
  return result;
}

std::string CalibrationText(const BoardCalibration& calibration) {
  const CalibratedView& view = calibration.view;
  const cv::Size size = view.size.value_or(cv::Size());
  cv::FileStorage file(".yaml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
  file << "image_width" << size.width << "image_height" << size.height;
  file << "reprojection_error" << calibration.reprojection_error_px;
  if (!view.right) {
    file << "camera_matrix" << cv::Mat(CameraMatrix(view.left.pinhole));
    file << "distortion_coefficients" << cv::Mat(view.left.distortion);
    return file.releaseAndGetString();
  }
  const Lens& right = *view.right;
  cv::write(file, "length_unit", std::string("metre"));
  file << "M1" << cv::Mat(CameraMatrix(view.left.pinhole)) << "D1" << cv::Mat(view.left.distortion);
  file << "M2" << cv::Mat(CameraMatrix(right.pinhole)) << "D2" << cv::Mat(right.distortion);
  file << "R" << cv::Mat(view.right_from_left) << "T" << cv::Mat(view.left_in_right);
  return file.releaseAndGetString();
}

}  // namespace gnomon
