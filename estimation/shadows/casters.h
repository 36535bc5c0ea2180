#pragma once

#include <vector>

#include "estimation/background/difference.h"
#include "estimation/geometry/ground_camera.h"
#include "estimation/shadows/cell_groups.h"

namespace gnomon {

/// Part of a mover's volume, in the ground's frame.
struct Ball {
  Eigen::Vector3f centre;
  float radius_m;
  Rgb radiance;  ///< As the camera sees it.
};

/// Something that moves and may cast a shadow.
struct Caster {
  size_t first_ball;
  size_t ball_count;
  Eigen::Vector3f away;       ///< The unit direction from the camera.
  float range_uncertainty_m;  ///< How far its true place may lie along that direction.
};

struct Casters {
  std::vector<Caster> casters;
  std::vector<Ball> balls;

  void Clear() {
    casters.clear();
    balls.clear();
  }
  bool IsVehicle(const Caster& caster) const {
    return balls[caster.first_ball].radius_m > kSun.vehicle_radius_m;
  }
  std::span<Ball> BallsOf(const Caster& caster) {
    return std::span(balls).subspan(caster.first_ball, caster.ball_count);
  }
  std::span<const Ball> BallsOf(const Caster& caster) const {
    return std::span(balls).subspan(caster.first_ball, caster.ball_count);
  }
};

/// Gives movers a plausible volume: the camera sees only their outline and front, so each is filled with the
/// largest balls that fit the outline. Limbs come out round, and a car about as deep as it is high.
class CasterBuilder {
 public:
  explicit CasterBuilder(const Grid& grid);

  /// Needs depth.
  void Build(const Difference& difference, const Labels& labels, std::span<const cv::Point> movers,
             const GroundCamera& view, Casters& casters);

 private:
  struct MoverCell {
    int pixels = 0;
    int pixels_in_front = 0;
    int disparity_sum = 0;  ///< Of those in front.

    float DisparityPx() const {
      return ToFloat(disparity_sum) / (kDisparityUnitsPerPixel * ToFloat(pixels_in_front));
    }
  };
  const MoverCell& CellAt(cv::Point cell) const { return cells_[grid_.IndexOf(cell)]; }

  /// A mover's outline, sampled every `step` pixels from `origin`, with an empty border.
  struct Outline {
    cv::Point origin;
    int step;
    cv::Mat1f inset;  ///< Distance to the outside, in samples.

    cv::Point PixelOf(cv::Point sample) const { return origin + sample * step; }
  };

  void CountMoverCells(const Difference& difference, std::span<const cv::Point> movers);
  Outline Trace(const Difference& difference, const Labels& labels, const CellGroups::Group& group);
  float GroupDisparity(const CellGroups::Group& group);
  float DisparityAround(cv::Point pixel, int group_id, float fallback_px) const;
  void FillWithBalls(const Difference& difference, const GroundCamera& view, const Outline& outline,
                     int group_id, float disparity_px, std::vector<Ball>& balls);

  Grid grid_;
  std::vector<MoverCell> cells_;
  CellGroups groups_;
  cv::Mat1f inset_storage_;
  std::vector<float> values_;
  std::vector<std::pair<float, cv::Point>> ridge_;
  std::vector<std::pair<float, cv::Point>> placed_;
};

}  // namespace gnomon
