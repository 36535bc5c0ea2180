#pragma once

#include "simulation/random/layout.h"
#include "simulation/random/tracer.h"

namespace gnomon::simulation {

/// One moment of a layout, before the weather is chosen. The maps are shares of each pixel.
struct Rendering {
  cv::Mat_<cv::Vec<float, 12>> radiance;  ///< A PerLight for each pixel.
  cv::Mat1f movers;
  cv::Mat1f moving_shadow;  ///< Where movers alone hide the sun.
  cv::Mat1f sunlit_ground;
  cv::Mat1f depth_m;  ///< At the pixel's first sample; infinite for the sky.

  /// Linear red, green and blue under lights of these strengths.
  cv::Mat3f LitBy(const PerLight& lights) const;
};

/// A ray tracer with four samples a pixel. The ground gets the sun's disc, the sky that things leave open,
/// one bounce, and a rough reflection. Other surfaces get the sun and an unshadowed sky.
class Renderer {
 public:
  /// Traces the still scene once. `layout` must outlive it.
  explicit Renderer(const Layout& layout);

  Rendering Render(std::span<const Mover> movers, float time_s) const;

 private:
  /// What a sample sees of the still scene.
  struct Sample {
    Eigen::Vector3f ray;
    float depth_m;
    bool on_ground;
    bool sunlit;
    std::uint8_t open_rays;  ///< A bit for each of its pattern's rays that reaches the sky.
    Rgb diffuse;             ///< Radiance for each unit of irradiance.
    float mirror;            ///< The share of the ground's reflection.
    PerLight from_sun;       ///< Radiance.
    PerLight from_elsewhere;
  };
  struct Traffic;

  Sample TraceStill(cv::Point place, const Tracer& foliage, PerLight& irradiance) const;
  /// Adds the change of the ground's irradiance and reflection, as radiance over `sample.diffuse`.
  PerLight NearMovers(const Sample& sample, size_t pattern, const Traffic& traffic) const;
  /// Radiance towards the start of a unit direction: from the sun if it arrives, and from all else.
  std::pair<PerLight, PerLight> Shade(const SurfaceHit& hit, const Eigen::Vector3f& point,
                                      const Eigen::Vector3f& direction) const;
  PerLight Bounce(const SurfaceHit& hit, const Eigen::Vector3f& point, const Tracer& blockers) const;
  PerLight Ambient(const Eigen::Vector3f& normal, float height_m) const;

  const Layout& layout_;
  cv::Size size_;  ///< In samples.
  Tracer structures_;
  PerLight ground_radiance_;
  std::vector<Sample> samples_;
};

}  // namespace gnomon::simulation
