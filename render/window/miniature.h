#pragma once

#include "render/shot.h"
#include "render/stage.h"

namespace gnomon::render {

/// A view from above and behind the camera that takes in the camera and all the models.
View MiniatureView(const Shot& shot, const Stage& stage, cv::Size size);

/// The real scene of `shot` as `view` sees it, as a shot for the compositor. Real things that would hide a
/// model are cut away. Ground that the camera does not see is a grey grid of 1 m.
Shot MiniatureShot(const Shot& shot, const Stage& stage, const View& view);

/// Draws the camera's pyramid, the sunbeam and the lamp into a finished miniature.
void MarkMiniature(const Shot& shot, const Stage& stage, const View& view, cv::Mat3b& picture);

}  // namespace gnomon::render
