#pragma once

#include "render/composite_options.h"
#include "render/passes/real_layer.h"

namespace gnomon::render {

/// How a lens blurs one view.
class Defocus {
 public:
  Defocus(const Lens& lens, const View& view, std::span<Actor* const> actors);

  /// The radius of the largest blur on any of the models.
  int widest_px() const { return widest_px_; }

  /// Blurs the models' `layer` into `blurred` within `area`, and only then lets the real things hide them.
  void BlurModels(gl::Device& device, const Shot& shot, const RealLayer& real, const cv::Rect& area,
                  const gl::Texture& layer, const gl::Texture& nearness, gl::Texture& blurred) const;

  /// Blurs a backdrop that has its nearness in alpha.
  void BlurBackdrop(gl::Device& device, cv::Size size, const gl::Texture& backdrop,
                    gl::Texture& blurred) const;

 private:
  gl::Program& Set(gl::Program& program) const;

  float focus_nearness_;
  float radius_per_nearness_;  ///< In pixel metres.
  float limit_px_;
  int widest_px_ = 0;
};

}  // namespace gnomon::render
