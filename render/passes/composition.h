#pragma once

#include "render/passes/depth_of_field.h"

namespace gnomon::render {

/// The last pass: the real picture or the panorama, relit, with the models over it.
class Composition {
 public:
  /// Takes the shot's picture within `area`, or draws its panorama.
  void SetBackground(gl::Device& device, const Shot& shot, const RealLayer& real, const cv::Rect& area,
                     const std::optional<Defocus>& defocus);

  /// Returns the whole picture, which differs from the shot's only in `parts` of the area. Without
  /// `with_models` it has only their shadows. `coverage` gets their alpha, unless it is null.
  cv::Mat3b Draw(gl::Device& device, const Shot& shot, const RealLayer& real, std::span<const cv::Rect> parts,
                 const gl::Texture& layer, bool with_models, cv::Mat1b* coverage);

  /// The panorama without its sun, for glossy models to reflect.
  const gl::Texture& ReflectionsOf(const std::shared_ptr<const Panorama>& panorama);

 private:
  cv::Rect area_;
  std::shared_ptr<const Panorama> panorama_;  ///< What the next two hold.
  gl::Texture sphere_{GL_RGBA16F};
  gl::Texture reflections_{GL_RGBA16F};
  gl::Texture picture_{GL_RGBA8};
  gl::Texture backdrop_{GL_RGBA16F};
  gl::Texture blurred_{GL_RGBA16F};
  const gl::Texture* background_ = nullptr;
  gl::Texture composite_{GL_RGBA8};
};

}  // namespace gnomon::render
