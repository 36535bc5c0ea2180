#pragma once

#include "render/real/real_scene.h"

namespace gnomon::render {

/// The real scene's shadows on a model, as the sun sees that model. `sun_from_world` takes the model into the
/// unit cube, with z towards the sun. For each sunbeam it gives the share that is let through, and the z from
/// which on that holds, both 0..255.
cv::Mat2b RealSunShare(const Shot& shot, const RealScene& scene, const Eigen::Affine3f& sun_from_world);

}  // namespace gnomon::render
