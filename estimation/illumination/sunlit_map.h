#pragma once

#include "estimation/scene_state.h"

namespace gnomon {

/// The share of the sun that reaches each pixel, 0..255. Cells say where still shadows are, and the picture
/// where exactly their edges run.
cv::Mat1b SunlitMap(const Difference& difference, const Labels& labels, const SceneState& scene);

}  // namespace gnomon
