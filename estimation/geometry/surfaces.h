#pragma once

#include <vector>

#include "estimation/background/background.h"
#include "estimation/geometry/ground_camera.h"

namespace gnomon {

enum class SurfaceKind : std::uint8_t {
  kUnknown,
  kIgnored,  ///< By the rig's mask.
  kSky,      ///< Above the horizon and without disparity.
  kGround,
  kStanding,  ///< Anything else: walls, trees, boxes.
};

/// What the still scene shows in one cell.
struct Surface {
  SurfaceKind kind = SurfaceKind::kUnknown;
  bool sun_hidden = false;  ///< It faces away from the sun, or something in view is in the way.
  float disparity_px = 0;
  Eigen::Vector3f normal = Eigen::Vector3f::Zero();  ///< In the ground's frame; zero where unknown.
};

/// The geometry of the still scene, cell by cell.
class Surfaces {
 public:
  Surfaces(const Grid& grid, const cv::Mat1b& ignore);

  /// Renews a share of the rows. Without disparity all below the horizon is ground; without a view the
  /// horizon is taken to cross the middle of the picture.
  void Survey(const std::optional<GroundCamera>& view, const Background& background, float share);

  /// Renews single cells at once, so that a mover which has left casts no shade until its row's turn.
  void Resurvey(const GroundCamera& view, const cv::Mat1f& disparity_px, std::span<const cv::Point> cells);

  /// Renews `sun_hidden` in a share of the rows, or in all if the sun has jumped.
  void TraceSun(const GroundCamera& view, const Eigen::Vector3f& sun_in_ground, float share);

  const Surface& operator()(cv::Point cell) const { return surfaces_[grid_.IndexOf(cell)]; }

  /// The cell whose surface a ray meets first, if any. Only fronts are seen: things are taken to be about as
  /// thick as they are high.
  std::optional<cv::Point> FirstHit(const GroundCamera& view, const Eigen::Vector3f& from,
                                    const Eigen::Vector3f& direction) const;

 private:
  Surface& At(cv::Point cell) { return surfaces_[grid_.IndexOf(cell)]; }
  void Classify(const GroundCamera& view, const cv::Mat1f& disparity_px, cv::Point cell);
  /// Sets the normal, and returns the height.
  float Orient(const GroundCamera& view, cv::Point cell);
  void CloseHoles(const GroundCamera& view, const Background& background, int row);
  float SlopeAlong(cv::Point cell, cv::Point direction) const;

  Grid grid_;
  cv::Mat1b ignored_cells_;
  std::vector<Surface> surfaces_;
  cv::Mat1f standing_depth_m_;       ///< Infinite where nothing stands; kept apart because rays read it most.
  std::vector<float> row_height_m_;  ///< Of the highest thing in each row.
  float height_m_ = 0;
  Eigen::Vector3f traced_sun_ = Eigen::Vector3f::Zero();
  RowSweep survey_sweep_;
  RowSweep sun_sweep_;
};

}  // namespace gnomon
