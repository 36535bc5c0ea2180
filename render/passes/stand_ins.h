#pragma once

#include "render/passes/actor.h"
#include "render/real/real_scene.h"

namespace gnomon::render {

/// Draws the stand-ins into a map for the real scene, anew only when they or the camera have moved.
class StandInLayer {
 public:
  const StandInMap& Draw(gl::Device& device, const Shot& shot, std::span<Actor* const> stand_ins);

 private:
  View view_;
  std::vector<std::pair<std::shared_ptr<const PreparedModel>, Eigen::Matrix4f>> drawn_;
  gl::Texture surfaces_{GL_RGBA32F};
  gl::Texture depth_{GL_DEPTH32F_STENCIL8};
  StandInMap map_;
};

}  // namespace gnomon::render
