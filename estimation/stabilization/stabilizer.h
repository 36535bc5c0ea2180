#pragma once

#include <vector>

#include "estimation/grid.h"
#include "estimation/stabilization/warp.h"

namespace gnomon {

/// Where a frame lies against a reference picture.
struct Alignment {
  Warp warp;
  bool same_view = true;
  bool is_sure = false;  ///< Most landmarks were found, and there were enough of them.
  double travel = 0;     ///< What no turn of the camera explains of the warp, over the picture's diagonal.
};

/// Follows a camera that sways or turns, by small, contrasty patches of a reference picture. Each is compared
/// by its pattern alone, so that exposure, clouds and movers do not pull on the result.
class Stabilizer {
 public:
  /// `reference` holds green levels. It is shared, and may go on changing slowly. A known `lens` tells turns
  /// from travel more surely.
  explicit Stabilizer(const cv::Mat1f& reference, const std::optional<Intrinsics>& lens = {});

  Alignment Align(const cv::Mat3b& picture);

  /// Takes another reference, which shows the view of the last picture.
  void Rebase(const cv::Mat1f& reference);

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

  /// A landmark that a frame shows, with the normal equations of the shift that would match it better.
  struct Match {
    cv::Point2f pixel;
    cv::Matx22f normal;
    cv::Vec2f pull;
  };

  struct Fit {
    Warp warp;
    float agreement = 0;  ///< Share of the usable landmarks that the frame shows.
    bool has_landmarks = true;
    std::vector<Match> matches;
  };

  void ChooseLandmark(size_t block);
  cv::Point PatchPoint(cv::Point centre, size_t point) const;
  std::optional<Pattern> Sample(const cv::Mat3b& picture, const Warp& warp, cv::Point pixel) const;
  Fit FitAt(const cv::Mat3b& picture, const Warp& warp, size_t stride) const;
  Fit Refine(const cv::Mat3b& picture, const Warp& start, size_t stride) const;
  std::optional<Warp> Leap(const cv::Mat3b& picture) const;
  Warp Search(const cv::Mat3b& picture) const;
  Warp Simplified(const Fit& fit) const;

  cv::Mat1f reference_;
  std::optional<Intrinsics> lens_;
  int spacing_px_;
  std::vector<Landmark> landmarks_;
  size_t next_block_ = 0;
  bool is_lost_ = true;  ///< Also before the first frame, whose warp is no step.
  // Of the last frame that showed the view.
  cv::Mat last_picture_;
  Warp last_warp_;
  Warp last_step_;  ///< From the frame before that one.
  float last_agreement_ = 1;
};

}  // namespace gnomon
