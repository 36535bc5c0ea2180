#pragma once

#include "render/gl/device.h"
#include "render/real/look.h"

namespace gnomon::render {

/// The textures with which camera.glsl does to light what the shot's camera does.
class CameraTables {
 public:
  /// Sets the uniforms of camera.glsl, but for the view's.
  void Set(gl::Program& program, const Shot& shot, const Look& look);

 private:
  void TakeCurve(const Response& response);
  void TakeGrainSize(float size_px);

  std::optional<Response> response_;
  gl::Texture decoding_{GL_RG32F};
  gl::Texture encoding_{GL_R32F, GL_LINEAR};
  std::map<int, gl::Texture> noises_;  ///< By the grain's size.
  const gl::Texture* noise_ = nullptr;
};

}  // namespace gnomon::render
