#pragma once

#include "render/passes/real_layer.h"

namespace gnomon::render {

/// The models themselves, drawn with several samples a pixel over just the area that they cover.
class VirtualLayer {
 public:
  /// Shades the models, with the sun's light apart from the rest. `samples` is along a pixel's side.
  void DrawSurfaces(gl::Device& device, const Shot& shot, const cv::Rect& area, int samples,
                    std::span<Actor* const> actors);

  void DrawSun(gl::Device& device, const Shot& shot, std::span<Actor* const> actors);

  /// Adds up the lights, hides what real things stand before, and averages each pixel's samples. Returns
  /// linear colour, multiplied by its coverage, which is in alpha. Outside the area it is clear.
  const gl::Texture& Resolve(gl::Device& device, const Shot& shot, const RealLayer& real);

 private:
  void DrawActor(gl::Device& device, const Shot& shot, const Actor& actor) const;

  cv::Rect area_;
  int samples_ = 1;
  View view_;  ///< One pixel for each sample.
  gl::Texture depth_{GL_DEPTH32F_STENCIL8};
  gl::Texture ambient_{GL_RGBA16F};
  gl::Texture sunlight_{GL_RGBA16F};
  gl::Texture normals_{GL_RGBA16F};
  SunShadows sun_shadows_;
  const gl::Texture* sun_kept_ = nullptr;
  gl::Texture layer_{GL_RGBA16F};
};

}  // namespace gnomon::render
