#pragma once

#include "render/passes/depth_of_field.h"

namespace gnomon::render {

/// The samples along each side of a pixel, at most `wanted`, that keep `area` within bounded memory.
int AffordableAntialias(cv::Size area, int wanted);

/// How far the blur of a video's look spreads a pixel.
inline int SofteningReachPx(float blur_px) {
  return static_cast<int>(std::ceil(2 * blur_px * blur_px - 0.05F));
}

/// The models themselves, drawn with several samples a pixel over just the area that they cover.
class VirtualLayer {
 public:
  /// Shades the models, with the sun's light and the lamp's apart from the rest.
  void DrawSurfaces(gl::Device& device, const Shot& shot, const std::optional<SpotLight>& spot,
                    const cv::Rect& area, const CompositeOptions& options, std::span<Actor* const> actors);

  void DrawShadows(gl::Device& device, const Shot& shot, std::span<Actor* const> actors);

  /// Adds up the lights, hides what real things stand before, and averages each pixel's samples. Returns
  /// linear colour, multiplied by its coverage, which is in alpha; it holds within `wanted`.
  const gl::Texture& Resolve(gl::Device& device, const Shot& shot, const RealLayer& real,
                             const cv::Rect& wanted, const std::optional<Defocus>& defocus, float blur_px);

 private:
  enum class Surfaces { kOpaque, kSorted, kScreenDoor };

  void Draw(gl::Device& device, const Shot& shot, std::span<Actor* const> actors, Surfaces surfaces);
  void DrawBatch(gl::Device& device, const Shot& shot, const Actor& actor, const Batch& batch,
                 Surfaces surfaces, const Eigen::Vector3f& shown_side) const;
  void Soften(gl::Device& device, const Shot& shot, const cv::Rect& area, float blur_px, gl::Texture& layer);

  cv::Rect area_;
  int samples_ = 1;
  View view_;  ///< One pixel for each sample.
  std::optional<SpotLight> spot_;
  gl::Texture depth_{GL_DEPTH32F_STENCIL8};
  gl::Texture ambient_{GL_RGBA16F};
  gl::Texture sunlight_{GL_RGBA16F};
  gl::Texture normals_{GL_RGBA16F};
  gl::Texture spot_light_{GL_RGBA16F};
  FragmentLists lists_;
  bool has_glass_ = false;
  SunShadows sun_shadows_;
  const gl::Texture* sun_kept_ = nullptr;
  gl::Texture spot_kept_{GL_R8};
  gl::Texture layer_{GL_RGBA16F, GL_LINEAR};
  gl::Texture nearness_{GL_R32F};
  gl::Texture blurred_{GL_RGBA16F, GL_LINEAR};
  gl::Texture softened_{GL_RGBA16F, GL_LINEAR};
};

}  // namespace gnomon::render
