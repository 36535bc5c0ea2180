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

/// How the pixels of a frame differ from the still scene.
struct Changes {
  cv::Mat1b bits;                 ///< Of `Change`.
  std::vector<cv::Point> pixels;  ///< Those that are recoloured, row by row.
};

struct Difference;
class Warp;

/// The still scene without movers and their shadows: its colour under the present light, and its disparity.
class Background {
 public:
  Background(const ResponseTable& response, const Grid& grid, const cv::Mat3b& picture,
             const DisparityMap& disparity);

  /// Finds what changed, and learns from the rest: quickly, but for the cells that are held.
  Changes Compare(const cv::Mat3b& picture, const Exposure& exposure, Seconds step);
  /// The same changes. The background also keeps its own exposure.
  Changes CompareWithoutLearning(const cv::Mat3b& picture, const Exposure& exposure) const;

  /// Averages the disparity, and takes in the changes that have come to stay, sooner or later by their
  /// labels. Returns the cells whose depth that has changed.
  std::vector<cv::Point> Absorb(const Difference& difference, const Labels& labels, Seconds age,
                                bool light_is_changing);

  /// Has each cell of the ground learn its lit colour only when the movers are as far from it, in cells, as
  /// they have lately been.
  void HoldNearMovers(const cv::Mat1b& mover_distance, const cv::Mat1b& lit_cells, Seconds interval);

  /// Moves to the view of a frame in which the present one lies by `warp`. What is new to it is the frame's,
  /// and so is what has moved from under the pixels to `ignore`.
  void Turn(const Warp& warp, const Frame& frame, const cv::Mat1b& ignore, Seconds age);

  /// For how long a pixel that is recoloured in a scene of this age has been so.
  Seconds HiddenFor(cv::Point pixel, Seconds age) const;

  /// How a reading of disparity lies against the still scene, which must have depth.
  DepthChange CompareDepth(cv::Point pixel, const DisparityMap& disparity) const {
    const std::uint16_t reading = disparity(pixel);
    if (reading == 0) return DepthChange::kUnknown;
    const float before_px = disparity_px_(pixel);
    const float nearer_px = ToFloat(reading) / kDisparityUnitsPerPixel - before_px;
    if (std::abs(nearer_px) <=
        kBackground.depth_tolerance_px + kBackground.depth_tolerance_relative * before_px)
      return DepthChange::kSame;
    return nearer_px > 0 ? DepthChange::kNearer : DepthChange::kFarther;
  }

  const ResponseTable& response() const { return response_; }
  ResponseTable& response() { return response_; }
  bool has_depth() const { return disparity_px_.data != nullptr; }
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
  /// Of the scene's age. They wrap after more than a year, which their differences survive.
  using Ticks = std::chrono::duration<std::uint32_t, std::centi>;

  struct History {
    Ticks adopted{};
    Ticks changed_since{};
    Ticks steady_since{};
    std::uint32_t look = 0;  ///< The last at this pixel, and its colour then.
    cv::Vec3b colour;
  };

  size_t IndexOf(cv::Point pixel) const {
    return static_cast<size_t>(std::ptrdiff_t{pixel.y} * grid_.picture().width + pixel.x);
  }
  static Ticks TicksOf(Seconds age) {
    return Ticks(static_cast<std::uint32_t>(std::llround(age / Ticks(1))));
  }
  /// `row_at` gives the remembered levels of a row, which are overwritten.
  Changes CompareRows(const cv::Mat3b& picture, const Exposure& exposure, const auto& row_at) const;
  void AverageDepth(const DisparityMap& disparity, const Changes& changes, bool all_rows);
  Seconds DelayFor(cv::Point pixel, const History& history, const DisparityMap& disparity,
                   const Labels& labels) const;
  void Adopt(cv::Point pixel, const cv::Mat3b& picture, const DisparityMap& disparity,
             std::vector<cv::Point>& moved_cells);

  ResponseTable response_;
  Grid grid_;
  std::array<cv::Mat1f, 3> planes_;  ///< Levels of red, green and blue.
  cv::Mat1f disparity_px_;
  cv::Mat1b depth_support_;
  cv::Mat1b held_cells_;
  cv::Mat1f best_mover_distance_;
  std::vector<History> history_;
  std::vector<float> rates_;
  Seconds age_{};
  std::uint32_t look_ = 16;  ///< Counts the calls of Absorb, from well after the look that a new History has.
};

}  // namespace gnomon
