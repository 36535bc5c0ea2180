#pragma once

#include <Eigen/Geometry>

#include "estimation/shadows/casters.h"

namespace gnomon {

/// How well the casters' shadows, for one direction of the sun, cover what has darkened.
struct Coverage {
  float dark = 0;  ///< Area of predicted shadow on candidates, in arbitrary units.
  float lit = 0;   ///< On sunlit ground that stayed as it was.
  int points = 0;  ///< How many points fell on either.

  float Score() const { return dark - lit; }
  float DarkShare() const { return points > 0 ? dark / (dark + lit) : 0; }
  Coverage& operator+=(const Coverage& other);
};

/// A direction of the sun in the ground's frame, as one frame's shadows show it.
struct SunObservation {
  SkyAngles angles;
  Coverage coverage;
};

/// Projects casters onto the ground and compares that with the picture.
class ShadowFit {
 public:
  /// For one frame. `lit_cells` marks the ground on which a shadow would show.
  ShadowFit(const Grid& grid, const Labels& labels, const cv::Mat1b& lit_cells, const GroundCamera& view,
            const Casters& casters);

  /// Moves each caster along its line of sight to where it covers its shadow best, which is more precise than
  /// its disparity. Returns the coverage there.
  Coverage Align(const Eigen::Vector3f& sun_in_ground, Casters& casters) const;

  /// A caster's visual hull is what lies both in its outline and on the sunbeams that end in its shadow. This
  /// moves each ball that lies outside it along its line of sight, to the nearest place inside.
  void FitToHulls(const Eigen::Vector3f& sun_in_ground, Casters& casters) const;

  /// The best direction of all.
  SunObservation Search() const;

  /// The best azimuth of all for a sun that stands `elevation_deg` above the level.
  SunObservation SearchAzimuth(double elevation_deg, const Eigen::Matrix3f& ground_from_level) const;

  /// The best azimuth near `start`, at its elevation.
  SunObservation RefineAzimuth(const SkyAngles& start) const;

 private:
  struct Point {
    Eigen::Vector3f place;
    float area;
  };
  struct Body {
    size_t first_point;
    size_t point_count;
    Eigen::Vector3f shift_step;
  };

  Coverage Cover(const Body& body, const Eigen::Vector3f& sun, int shift, size_t stride) const;
  std::pair<Coverage, int> CoverAtBestShift(const Body& body, const Eigen::Vector3f& sun,
                                            size_t stride) const;
  Coverage CoverAll(const SkyAngles& angles) const;
  void ScanAzimuths(double elevation_deg, const Eigen::Matrix3f& ground_from_level,
                    SunObservation& best) const;

  Grid grid_;
  const Labels& labels_;
  cv::Mat1b lit_cells_;
  Eigen::Matrix3f pixel_from_ground_ = Eigen::Matrix3f::Identity();
  std::vector<Point> points_;
  std::vector<Body> bodies_;
};

}  // namespace gnomon
