#pragma once

#include "service/demo/still_view.h"
#include "service/demo/walker_light.h"

namespace gnomon::demo {

/// The walkers of one moment, with their light.
class Crowd {
 public:
  Crowd(int count, double clock_s, const Street& street, const AmbientLight& ambient, const Weather& weather);
  Crowd(const Crowd&) = delete;
  Crowd& operator=(const Crowd&) = delete;

  /// Makes `sight` the still view with the walkers and their shadows in it. It keeps its radiance and depth
  /// buffers; the masks are new.
  void Draw(const StillView& view, Sight& sight) const;

 private:
  void DimGround(const StillView& view, const StillView::Tile& tile, Sight& sight) const;
  void CastShadows(size_t lamp, const StillView& view, const StillView::Tile& tile, Sight& sight) const;
  void DrawWalker(size_t index, const Eye& eye, Sight& sight) const;

  /// The body parts that may shade anything in a sphere.
  std::vector<const Capsule*> Casters(size_t lamp, const Vec3& centre, float radius) const;

  const Street& street_;
  const Weather& weather_;
  std::vector<Walker> walkers_;
  std::vector<WalkerLight> lights_;
};

}  // namespace gnomon::demo
