#pragma once

#include <imgui.h>

#include <opencv2/imgproc.hpp>

#include "render/gl/objects.h"
#include "render/view.h"

namespace gnomon::render {

/// A picture in a part of the window.
class Pane {
 public:
  void Upload(const cv::Mat3b& picture) {
    cv::Mat4b rgba;
    cv::cvtColor(picture, rgba, cv::COLOR_BGR2RGBA);
    if (picture.size() != texture_.size()) texture_ = gl::Texture(GL_RGBA8, GL_LINEAR);
    texture_.Upload(rgba);
  }

  /// Draws the picture as large as it fits in `room`, and centred.
  void Draw(const Eigen::AlignedBox2f& room) {
    if (texture_.size().empty()) return;
    const Eigen::Array2f size(texture_.size().width, texture_.size().height);
    zoom_ = (room.sizes().array() / size).minCoeff();
    box_ = {room.center() - zoom_ * size.matrix() / 2, room.center() + zoom_ * size.matrix() / 2};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Dear ImGui takes a texture's name as a pointer.
    const auto name = reinterpret_cast<ImTextureID>(std::uintptr_t{texture_.id()});
    ImGui::GetBackgroundDrawList()->AddImage(name, {box_.min().x(), box_.min().y()},
                                             {box_.max().x(), box_.max().y()});
  }

  bool Contains(const Eigen::Vector2f& in_window) const { return box_.contains(in_window); }
  Eigen::Vector2f PixelAt(const Eigen::Vector2f& in_window) const {
    return (in_window - box_.min()).array() / zoom_ - 0.5F;
  }

 private:
  gl::Texture texture_{GL_RGBA8, GL_LINEAR};
  Eigen::AlignedBox2f box_;
  float zoom_ = 1;
};

}  // namespace gnomon::render
