#pragma once

#include "simulation/demo/still_view.h"
#include "simulation/demo/walker_light.h"

namespace gnomon::demo {

/// The walkers of one moment, with their light.
class Crowd {
 public:
  Crowd(int count, double clock_s, const Street& street, const AmbientLight& ambient, const Weather& weather);
  Crowd(const Crowd&) = delete;
  Crowd& operator=(const Crowd&) = delete;

  /// Makes `layers` the still view with the walkers and their shadows in it. It keeps its radiance and depth
  /// buffers; the masks are new.
  void Draw(const StillView& view, RadianceLayers& layers) const;

 private:
  using Casters = std::vector<const Capsule*>;

  /// A few pixels on a walker, with the little that can show or cast a shadow there.
  struct Patch {
    cv::Rect pixels;
    float pixel_size_m = 0;
    std::vector<size_t> parts;
    std::array<Casters, kLampCount> casters;
    std::array<std::vector<int>, kLampCount> boxes;
  };

  void DimGround(const StillView& view, const StillView::Tile& tile, RadianceLayers& layers) const;
  void CastShadows(size_t lamp, const Casters& casters, const StillView& view, const StillView::Tile& tile,
                   RadianceLayers& layers) const;
  void DrawWalker(size_t index, const Eye& eye, RadianceLayers& layers) const;
  /// Fills in the rest of a patch from its pixels; false if the walker is not on them.
  bool Survey(const Walker& walker, const Eye& eye, Patch& patch) const;
  void DrawPatch(size_t index, const Eye& eye, const Patch& patch, RadianceLayers& layers) const;

  /// The body parts that may shade anything in a sphere.
  void FindCasters(size_t lamp, const Vec3& centre, float radius, Casters& casters) const;

  const Street& street_;
  const Weather& weather_;
  std::vector<Walker> walkers_;
  std::vector<WalkerLight> lights_;
};

}  // namespace gnomon::demo
