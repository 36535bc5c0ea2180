#pragma once

#include <vector>

#include "estimation/geometry/ground_camera.h"
#include "estimation/shadows/labelling.h"

namespace gnomon {

/// How far an outline reaches in each of these directions of the picture, evenly spaced from the right.
using Reaches = Eigen::Array<float, 12, 1>;
Reaches ReachesOf(std::span<const cv::Point2f> points);

/// One mover in one frame, in the few pixels that tell of the camera and the sun.
struct Figure {
  enum class Kind { kPerson, kVehicle, kOther };

  Kind kind = Kind::kOther;  ///< Also kOther if the picture's edge cuts it.
  Seconds seen_at{};
  cv::Rect box;
  cv::Point2f centre;
  float area_px = 0;
  cv::Point2f motion_px;  ///< Along its path; its track fills this in.

  // The ends of a person's axis, and of their shadow.
  cv::Point2f head;
  cv::Point2f foot;
  std::optional<cv::Point2f> tip;

  /// How far a vehicle's shadow sticks out beyond it, over the root of its area.
  std::optional<Reaches> overhang;

  bool HasShadow() const { return tip || overhang; }
};

/// The movers of a frame, each with its shadow if `with_shadows` and the shadow is whole and its own. A rough
/// `view` will do.
std::vector<Figure> FindFigures(const Grid& grid, const Labelling& labelling, bool with_shadows,
                                const GroundCamera& view);

/// A figure as it stands on the ground under some camera.
struct Standing {
  Eigen::Vector3f place = Eigen::Vector3f::Zero();  ///< Under its middle.
  float size = 1;                                   ///< Over that of a usual person or car.
};

/// Nothing if it would stand above the horizon.
std::optional<Standing> StandingOf(const Figure& figure, const GroundCamera& view);

/// The unit direction in which a figure moves over the ground.
Eigen::Vector3f CourseOf(const Figure& figure, const GroundCamera& view);

/// How far a person's tip lies from where a sun that casts `shadow` for each unit of height would put it:
/// along the shadow and across it, in deviations.
Eigen::Vector2f TipMiss(const Figure& person, const Standing& standing, const GroundCamera& view,
                        const Eigen::Vector2f& shadow);

/// The shadow for which that is 0. Nothing without a tip below the horizon.
std::optional<Eigen::Vector2f> ShadowPerHeight(const Figure& person, const GroundCamera& view);

/// The sun that casts this shadow for each unit of height.
inline SkyAngles SunThatCasts(const Eigen::Vector2f& shadow) {
  return AnglesOf({-shadow.x(), -shadow.y(), 1});
}

}  // namespace gnomon
