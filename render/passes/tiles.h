#pragma once

#include "render/passes/actor.h"
#include "render/real/real_scene.h"

namespace gnomon::render {

/// A part of the picture, in squares. Passes over the real pixels run only on these, since software OpenGL
/// pays as much for a pixel that it discards as for one that it shades.
class Tiles {
 public:
  static constexpr int kSide = 16;

  Tiles() = default;
  explicit Tiles(cv::Size picture);

  void Add(const cv::Rect& area);
  void Add(const Tiles& others);
  Tiles Without(const Tiles& others) const;

  /// Rectangles that cover the part, without overlap.
  std::vector<cv::Rect> Rectangles() const;
  cv::Rect Bounds() const;

 private:
  cv::Size picture_;
  cv::Mat1b chosen_;
};

/// Where an actor can change the ambient light by as much as one level.
struct SkyShadowTiles {
  Tiles ground;
  Tiles things;
};

SkyShadowTiles FindSkyShadow(const Shot& shot, const RealScene& scene, const Actor& actor);

}  // namespace gnomon::render
