#pragma once

#include <memory>

#include "estimation/background/difference.h"
#include "estimation/shadows/labelling.h"

namespace gnomon {

/// Tells movers from their shadows without depth, by a small U-Net that simulation/segmenter trains on
/// rendered pictures alone. Its weights, segmenter.onnx, are built into the program.
///
/// - Input: ln(level + 8) - 4.5 of the frame's blue, green and red, and then the background's.
/// - `pixels`, for each 2×2 block: four logits each of still, sun shadow and mover, and the logarithm of the
///   ambient light that casters leave.
/// - `sun`, for each 8×8 block: the log-odds of sunshine, by the movers there.
class Segmenter {
 public:
  Segmenter();
  ~Segmenter();

  /// `ignore` is empty, or nonzero on pixels to leave alone.
  Labelling Label(const Difference& difference, const cv::Mat1b& ignore);

 private:
  struct Network;
  std::unique_ptr<Network> network_;  ///< Loaded when first needed, which with depth is never.
};

}  // namespace gnomon
