#pragma once

#include "render/keyer.h"
#include "render/passes/camera_tables.h"
#include "render/passes/depth_of_field.h"

namespace gnomon::render {

/// The last pass: the real picture or the panorama, relit, with the models over it.
class Composition {
 public:
  /// Draws the panorama of a shot that has no picture.
  void DrawBackdrop(gl::Device& device, const Shot& shot, const RealLayer& real,
                    const std::optional<Defocus>& defocus);

  /// What is to be put together.
  struct Parts {
    cv::Mat3b plain;  ///< The picture without the models. A panorama needs one only for layers.
    const gl::Texture* models;
    Look look;
    const Tiles* changed;  ///< Nothing else is uploaded, shaded or read back.
    const Tiles* covered;  ///< The part of that in which a model may show.
    bool with_layers;
  };
  Keyed Draw(gl::Device& device, const Shot& shot, const RealLayer& real, const Parts& parts);

  /// The panorama without its sun, for glossy models to reflect.
  const gl::Texture& ReflectionsOf(const std::shared_ptr<const Panorama>& panorama);

 private:
  CameraTables camera_;
  std::shared_ptr<const Panorama> panorama_;  ///< What the next two hold.
  gl::Texture sphere_{GL_RGBA16F};
  gl::Texture reflections_{GL_RGBA16F};
  gl::Texture picture_{GL_RGBA8};
  gl::Texture backdrop_{GL_RGBA16F};
  gl::Texture blurred_{GL_RGBA16F};
  const gl::Texture* background_ = nullptr;
  gl::Texture composite_{GL_RGBA8};
  gl::Texture fill_{GL_RGBA16};
  gl::Texture shadow_{GL_RGBA16};
};

}  // namespace gnomon::render
