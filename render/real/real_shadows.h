#pragma once

#include "render/real/real_scene.h"

namespace gnomon::render {

/// The share of the sun, 0..255, that the real scene lets through to a model, as the sun sees that model.
/// `sun_from_world` takes the model into the unit cube, with z towards the sun.
cv::Mat1b RealSunShare(const Shot& shot, const RealScene& scene, const Eigen::Affine3f& sun_from_world);

}  // namespace gnomon::render
