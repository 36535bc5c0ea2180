#pragma once

#include "estimation/scene_state.h"

namespace gnomon {

/// The share of the sun that reaches each pixel, 0..255. Cells say where still shadows are, and the picture
/// where exactly their edges run.
cv::Mat1b SunlitMap(const Difference& difference, const Labels& labels, const SceneState& scene);

/// 255 on movers, also where their colour happens to match what is behind them.
cv::Mat1b MoverMap(const Difference& difference, const Labels& labels);

}  // namespace gnomon
