#pragma once

#include <memory>

#include "estimation/background/difference.h"
#include "estimation/shadows/labelling.h"

namespace gnomon {

/// Tells movers from their shadows without depth, by a small U-Net that simulation/segmenter trains on
/// rendered pictures alone.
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
