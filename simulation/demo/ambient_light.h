#pragma once

#include <optional>

#include "simulation/demo/street.h"
#include "simulation/demo/weather.h"

namespace gnomon::demo {

/// The soft light on the still scene: the sky, less what the boxes hide, and three bounces between surfaces.
///
/// It is solved on a grid of probes over each face. What each probe's rays hit is found once, so that new
/// weather costs a few milliseconds.
class AmbientLight {
 public:
  explicit AmbientLight(const Street& street);

  void Solve(const Weather& weather);

  /// Without the direct light of the lamps.
  Rgb Irradiance(int face, const Vec3& point) const;

  /// What is seen along a ray, without detail finer than the probes, and without the sun's disc.
  Rgb Radiance(const Ray& ray) const;

  Rgb SkyRadiance(Vec3 direction) const;

 private:
  static constexpr int kRays = 256;

  /// Evenly spaced, in coordinates that for the ground are squeezed so that the grid reaches the horizon.
  struct Grid {
    Vec2 low;
    Vec2 cells_per_unit;
    int columns;
    int rows;
    int first_probe;
  };

  struct Probe {
    Vec3 point;
    int face;
    float spacing_m;
    Rgb dry_albedo;
    float wetting_order;
    std::array<float, kLampCount> visibility;
  };

  /// The same directions serve all faces of one orientation.
  struct RayFan {
    std::array<Vec3, kRays> directions;
    std::array<std::array<float, kRays>, 3> reciprocals;
  };

  void AddGroundGrid();
  void AddFaceGrid(int face);
  void AddProbe(int face, Vec3 point, float spacing_m);
  void TraceRays(const Probe& probe);
  Vec2 CellAt(int face, const Vec3& point) const;
  size_t ProbeAt(int face, const Vec3& point) const;
  void UpdateVisibility(size_t lamp, const Weather& weather);
  void Gather(int ray_count);

  const Street& street_;
  std::vector<Grid> grids_;  ///< By face.
  std::vector<Probe> probes_;
  std::vector<RayFan> fans_;
  std::vector<std::uint16_t> seen_;  ///< For each ray of each probe, an index into `radiances_`.

  Sky sky_;
  std::array<std::optional<Vec3>, kLampCount> visibility_made_for_;
  std::vector<Packet> reflectances_;  ///< Albedo over pi.
  std::vector<Packet> direct_;
  std::vector<Packet> irradiances_;
  std::vector<Packet> radiances_;  ///< Of each probe, then of the sky along each ray of each fan.
};

}  // namespace gnomon::demo
