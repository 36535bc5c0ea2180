#pragma once

#include <vector>

#include "camera/frame.h"
#include "estimation/grid.h"

namespace gnomon {

/// Where a frame lies against a reference picture.
struct Alignment {
  cv::Point2f shift_px;  ///< What the reference shows at p, the frame shows at p + shift.
  bool same_view = true;
  bool is_sure = false;  ///< Most landmarks were found, and there were enough of them.
};

/// Follows a swaying camera by small, contrasty patches of a reference picture. Each is compared by its
/// pattern alone, so that exposure, clouds and movers do not pull on the result.
class Stabilizer {
 public:
  /// `reference` holds green levels. It is shared, and may go on changing slowly.
  explicit Stabilizer(const cv::Mat1f& reference);

  Alignment Align(const cv::Mat3b& picture);

 private:
  static constexpr size_t kPatchPoints = 9;
  using Pattern = std::array<float, kPatchPoints>;

  struct Landmark {
    cv::Point pixel;
    float contrast = 0;  ///< Root mean square about the mean, in levels.
    Pattern pattern{};   ///< Of zero mean and unit length; the slopes are in the same unit.
    Pattern slope_x{};
    Pattern slope_y{};
  };

  struct Fit {
    float agreement = 0;  ///< Share of the usable landmarks that the frame shows.
    cv::Point2f step_px;
    bool has_landmarks = true;
  };

  void ChooseLandmark(size_t block);
  cv::Point PatchPoint(cv::Point centre, size_t point) const;
  Fit FitAt(const cv::Mat3b& picture, cv::Point2f shift_px, size_t stride) const;
  Fit Refine(const cv::Mat3b& picture, cv::Point2f& shift_px) const;
  cv::Point2f Search(const cv::Mat3b& picture) const;

  cv::Mat1f reference_;
  int spacing_px_;
  int reach_px_;
  std::vector<Landmark> landmarks_;
  size_t next_block_ = 0;
  cv::Point2f shift_px_;
};

/// Has at p what `picture` has at p + shift. The edges are repeated.
cv::Mat3b ShiftPicture(const cv::Mat3b& picture, cv::Point2f shift_px);

/// The same for a map whose values must not be mixed, by whole pixels. The edges become 0. A map that is
/// empty or need not move is shared.
cv::Mat ShiftMap(const cv::Mat& map, cv::Point2f shift_px);

}  // namespace gnomon
