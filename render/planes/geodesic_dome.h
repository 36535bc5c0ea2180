#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

namespace gnomon::render {

inline constexpr int kDefaultDomeLights = 40;

/// The numbers of faces above the horizon of an icosahedron whose edges are cut in two, four and six.
inline constexpr std::array kDomeLightCounts = {40, 160, 360};

/// Lights on the faces of a geodesic sphere: first the dome, then its mirror image, which is the ground.
class GeodesicDome {
 public:
  struct Light {
    Eigen::Vector3f direction;
    /// The middles of the face's four quarters. Basis images average them, which hides the single lights.
    std::array<Eigen::Vector3f, 4> rays;
  };

  /// `sky_lights` is one of `kDomeLightCounts`.
  explicit GeodesicDome(int sky_lights);

  const std::vector<Light>& lights() const { return lights_; }
  std::size_t sky_lights() const { return lights_.size() / 2; }

  /// The light whose direction is nearest, on the same side of the horizon.
  std::size_t Nearest(const Eigen::Vector3f& direction) const;

 private:
  std::vector<Light> lights_;
};

}  // namespace gnomon::render
