#pragma once

#include "estimation/background/difference.h"

namespace gnomon {

/// 255 on movers, also where their colour happens to match what is behind them. An outline runs where a pixel
/// is half mover and half background.
cv::Mat1b MoverMap(const Difference& difference, const Labelling& labelling);

}  // namespace gnomon
