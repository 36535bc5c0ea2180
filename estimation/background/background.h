#pragma once

#include <vector>

#include "camera/frame.h"
#include "estimation/grid.h"
#include "estimation/kernels.h"
#include "estimation/photometry/response_table.h"
#include "estimation/shadows/labels.h"

namespace gnomon {

/// How a frame compares with the remembered picture as a whole.
struct Exposure {
  Rgb gain = Rgb::Ones();  ///< Applies to (level + offset); see ResponseTable.
  float noise_levels = 2;  ///< Standard deviation of one pixel about its prediction.
};

enum class DepthChange { kSame, kNearer, kFarther, kUnknown };

/// The still scene without movers and their shadows: its colour under the present light, and its disparity.
class Background {
 public:
  Background(const ResponseTable& tone, const Grid& grid, const cv::Mat3b& picture,
             const DisparityMap& disparity);

  /// Finds what changed, and learns from the rest: quickly, but for the cells in `held`.
  void Compare(const cv::Mat3b& picture, const DisparityMap& disparity, const Exposure& exposure,
               const cv::Mat1b& held, float step_s);

  /// Takes in the changes that have come to stay, sooner or later by their labels.
  void Absorb(const cv::Mat3b& picture, const DisparityMap& disparity, const Labels& labels,
              float noise_levels, bool light_is_steady);

  /// How a reading of disparity lies against the still scene, which must have depth.
  DepthChange CompareDepth(cv::Point pixel, const DisparityMap& disparity) const {
    const std::uint16_t reading = disparity(pixel);
    if (reading == 0) return DepthChange::kUnknown;
    const float before_px = disparity_px_(pixel);
    const float nearer_px = ToFloat(reading) / kDisparityUnitsPerPixel - before_px;
    if (std::abs(nearer_px) <= kDepthTolerancePx + kDepthToleranceRelative * before_px)
      return DepthChange::kSame;
    return nearer_px > 0 ? DepthChange::kNearer : DepthChange::kFarther;
  }

  bool has_depth() const { return disparity_px_.data != nullptr; }
  /// `Change` bits for each pixel of the latest frame.
  const cv::Mat1b& changes() const { return changes_; }
  const std::vector<cv::Point>& recoloured() const { return recoloured_; }
  /// Cells in which the last Absorb has changed the depth.
  const std::vector<cv::Point>& moved_cells() const { return moved_cells_; }
  /// Empty without depth; 0 where unknown.
  const cv::Mat1f& disparity_px() const { return disparity_px_; }
  const cv::Mat1f& plane(size_t channel) const { return planes_[channel]; }

  Rgb Levels(cv::Point pixel) const { return {planes_[0](pixel), planes_[1](pixel), planes_[2](pixel)}; }
  struct Patch {
    Rgb mean;  ///< Linear.
    Eigen::Array<bool, 3, 1> clipped;
  };
  Patch Look(cv::Rect region) const;

  cv::Mat3b Picture() const;
  /// Empty without depth.
  DisparityMap Disparity() const;

 private:
  static constexpr float kDepthTolerancePx = 0.4F;
  static constexpr float kDepthToleranceRelative = 0.015F;

  /// Times in ticks of the background's own clock, which wraps after more than a year.
  struct History {
    std::uint32_t adopted = 0;
    std::uint32_t steady_since = 0;
    std::uint32_t frame = 0;  ///< In which it was last looked at, and its colour then.
    cv::Vec3b colour;
  };

  History& HistoryOf(cv::Point pixel) {
    return history_[static_cast<size_t>(std::ptrdiff_t{pixel.y} * changes_.cols + pixel.x)];
  }
  void ListRecoloured(int y);
  float TimeoutFor(cv::Point pixel, const History& history, const DisparityMap& disparity,
                   const Labels& labels) const;
  void Adopt(cv::Point pixel, const cv::Mat3b& picture, const DisparityMap& disparity);

  const ResponseTable& tone_;
  Grid grid_;
  std::array<cv::Mat1f, 3> planes_;  ///< Levels of red, green and blue.
  cv::Mat1f disparity_px_;
  cv::Mat1b depth_support_;
  cv::Mat1b changes_;

  std::vector<History> history_;
  std::vector<cv::Point> recoloured_;
  std::vector<cv::Point> moved_cells_;
  std::vector<float> rates_;
  std::uint32_t tick_ = 0;
  std::uint32_t frame_ = 0;
};

}  // namespace gnomon
