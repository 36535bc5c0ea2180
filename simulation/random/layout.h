#pragma once

#include "estimation/geometry/ground_camera.h"
#include "simulation/random/ground.h"
#include "simulation/random/movers.h"
#include "simulation/random/perez_sky.h"

namespace gnomon::simulation {

struct LayoutOptions {
  cv::Size size{480, 360};
  float focal_px = 420;
  Pose pose{.heading_deg = 0, .pitch_deg = -18, .roll_deg = 0, .height_m = 4};  ///< The heading is not used.
  Eigen::Vector3f sun = Eigen::Vector3f(0.6F, 0, 0.8F);  ///< Its y is the way the camera looks.
  float vehicle_share = 0;                               ///< Of the movers.
  /// Where a house front crosses the picture, as a share of its height from the top; 0 for none.
  float house_front = 0;
  float lowest_mover = 1.05F;  ///< Movers stand no farther down the picture, in the same unit.
};

/// A random place in front of a camera: ground, buildings, street furniture, trees and a sky. Its frame is
/// that of the GroundCamera.
class Layout {
 public:
  Layout(Dice& dice, const LayoutOptions& options);

  /// Up to `count` movers, which at time 0 are in view and clear of each other.
  std::vector<Mover> RandomTraffic(Dice& dice, int count) const;

  /// The trees' leaves, as the wind has them.
  Mesh Foliage(float time_s) const;

  cv::Size size() const { return options_.size; }
  const Intrinsics& intrinsics() const { return intrinsics_; }
  const GroundCamera& camera() const { return camera_; }
  const Ground& ground() const { return ground_; }
  const PerezSky& sky() const { return sky_; }
  const Mesh& structures() const { return structures_; }

 private:
  struct Crown {
    Eigen::Vector3f centre;
    float radius_m;
    std::uint32_t seed;
  };

  /// The ground at a pixel, given in shares of the picture; nearer, where that is far away or sky.
  Eigen::Vector2f GroundAt(float across, float down) const;
  Eigen::Vector2f RandomGround(Dice& dice, float top, float bottom) const;
  /// The width of the view at a place.
  float ExtentAt(const Eigen::Vector2f& place_m) const;
  Mover RandomMover(Dice& dice) const;
  void AddBuilding(Dice& dice, const Eigen::Vector2f& corner_m, float away, float height_m);
  void AddTree(Dice& dice, const Eigen::Vector2f& foot_m, float height_m);
  void AddFurniture(Dice& dice);

  LayoutOptions options_;
  Intrinsics intrinsics_;
  GroundCamera camera_;
  float course_;  ///< Of the road.
  Ground ground_;
  PerezSky sky_;
  Mesh structures_;
  std::vector<Crown> crowns_;
};

}  // namespace gnomon::simulation
