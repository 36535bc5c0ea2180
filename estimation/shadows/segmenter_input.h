#pragma once

#include "estimation/background/difference.h"
#include "estimation/shadows/convolution.h"

namespace gnomon {

/// Shrinks a region of the frame and of the background by `factor`, and pads them by repeating their edges.
/// Where `ignore` is set, the frame seems not to have changed.
void FillSegmenterInput(const Difference& difference, const cv::Mat1b& ignore, cv::Rect region, int factor,
                        FeatureMap& input);

}  // namespace gnomon
