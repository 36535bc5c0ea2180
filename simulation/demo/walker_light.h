#pragma once

#include "simulation/demo/ambient_light.h"
#include "simulation/demo/walkers.h"

namespace gnomon::demo {

/// The soft light on one walker, and what the walker does to that on the ground around it: it hides sky and
/// walls, and reflects light itself.
class WalkerLight {
 public:
  /// Beyond this the change is a few thousandths of the sky's light.
  static constexpr float kReachM = 5;
  static constexpr int kGridSide = 21;

  WalkerLight(const Walker& walker, const Street& street, const AmbientLight& ambient,
              const Weather& weather);

  /// Irradiance on the walker, without the direct light of the lamps.
  Rgb Irradiance(const Vec3& normal_in_world) const;

  /// To be added to the irradiance of the ground at a point.
  Packet ChangeOnGround(const Vec3& point) const;

 private:
  Rgb IrradianceInOwnFrame(const Vec3& normal) const;

  const Walker& walker_;
  std::array<Rgb, 6> on_axes_;  ///< Irradiance on surfaces that face the walker's -x, +x, -y, +y, -z, +z.
  std::array<Packet, size_t{kGridSide} * kGridSide> changes_;
};

}  // namespace gnomon::demo
