#pragma once

#include "camera/frame.h"
#include "simulation/random/renderer.h"
#include "simulation/simulated_camera.h"

namespace gnomon::simulation {

/// How one rendering of a RandomScene is filmed.
struct Filming {
  bool sunny = true;
  bool has_depth = true;
  bool real_camera = false;  ///< With a tone curve, glare and compression, of which the rig says nothing.
};

/// A square or a road, with its traffic, place, time, weather and camera, all drawn from a seed.
///
///     const RandomScene scene(seed, {480, 360});
///     Estimator estimator(scene.RigFor(filming));
///     const Estimate estimate = estimator.Process(scene.Film(scene.Render(time_s), time_s, filming));
///     Compare(estimate.light, scene.Light(filming));
class RandomScene {
 public:
  RandomScene(std::uint64_t seed, cv::Size size);
  RandomScene(const RandomScene&) = delete;
  RandomScene& operator=(const RandomScene&) = delete;

  /// It states the true place, lens, pose and ground albedo.
  Rig RigFor(const Filming& filming) const;

  /// The costly part, which all filmings of a moment can share.
  Rendering Render(float time_s) const { return renderer_.Render(movers_, time_s); }
  Frame Film(const Rendering& rendering, float time_s, const Filming& filming) const;

  /// In camera units.
  SunAndSky Light(const Filming& filming) const;
  /// Shaded over sunlit brightness on open, level ground.
  Rgb Shadow(const Filming& filming) const;
  /// Whether the sun reaches enough of the view for a camera to tell that it shines.
  bool is_open() const { return is_open_; }
  bool has_vehicles() const { return options_.vehicle_share > 0; }

 private:
  LayoutOptions DrawOptions(cv::Size size);

  std::uint64_t seed_;
  Dice dice_;
  Site site_;
  UtcTime start_;
  LayoutOptions options_;
  Layout layout_;
  Renderer renderer_;
  std::vector<Mover> movers_;
  SimulatedCamera real_camera_;
  PerLight sunshine_;
  PerLight overcast_;
  float ground_albedo_ = 0;
  bool is_open_ = false;
};

}  // namespace gnomon::simulation
