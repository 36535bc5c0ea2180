#pragma once

#include "render/composite_options.h"
#include "render/keyer.h"
#include "render/shot.h"
#include "render/stage.h"

namespace gnomon::render {

/// Puts virtual models into real pictures, lit by the pictures' own sun and sky.
///
///     HeadlessContext context;
///     Compositor compositor;
///     const Stage stage{.models = {{Prepare(LoadModel("statue.glb")), {.at = {2, 5}}}}};
///     for (const Shot& shot : shots) Show(compositor.Draw(shot, stage));
///
/// It needs the same OpenGL 4.5 context to be current for all its life.
class Compositor {
 public:
  Compositor();
  ~Compositor();

  /// Returns the shot's picture with the stage in it. Pixels that nothing virtual touches keep their bytes.
  cv::Mat3b Draw(const Shot& shot, const Stage& stage, const CompositeOptions& options = {});

  /// The same, with the virtual part apart for a keyer.
  Keyed DrawKeyed(const Shot& shot, const Stage& stage, const CompositeOptions& options = {});

 private:
  class Passes;
  std::unique_ptr<Passes> passes_;
};

}  // namespace gnomon::render
