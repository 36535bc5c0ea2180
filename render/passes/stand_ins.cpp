#include "render/passes/stand_ins.h"

namespace gnomon::render {

const StandInMap& StandInLayer::Draw(gl::Device& device, const Shot& shot,
                                     std::span<Actor* const> stand_ins) {
  decltype(drawn_) wanted;
  cv::Rect area;
  for (const Actor* actor : stand_ins) {
    wanted.emplace_back(actor->gpu->prepared, actor->world_from_model.matrix());
    area |= actor->body_area;
  }
  if (wanted == drawn_ && shot.view == view_) return map_;
  drawn_ = std::move(wanted);
  view_ = shot.view;
  map_ = {};
  if (area.empty()) return map_;

  device.Begin({.colours = {&surfaces_}, .depth = &depth_, .size = area.size()});
  gl::Device::ClearColour(0, Eigen::Vector4f::Zero());
  gl::Device::ClearDepthAndStencil();
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_CLIP_DISTANCE0);
  gl::Program& program = device.Use("solid.vert", "stand_in.frag");
  program.Set(shot.view.Cropped(area, 1)).Set("ground_normal", shot.ground_normal);
  for (const Actor* actor : stand_ins) {
    program.Set("world_from_model", actor->world_from_model);
    for (const Batch& batch : actor->model().mesh.batches) actor->gpu->DrawBare(batch);
  }
  map_ = {area, gl::Device::Read({{}, area.size()}, CV_32F)};
  return map_;
}

}  // namespace gnomon::render
