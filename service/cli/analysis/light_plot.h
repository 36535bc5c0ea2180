#pragma once

#include "estimation/estimate.h"

namespace gnomon::analysis {

/// Plots sun, sky, shadow, confidence and status over time. A run of any length takes bounded memory: it is
/// thinned evenly to a few points for each column of the picture.
class LightPlot {
 public:
  void Add(const Estimate& estimate);

  cv::Mat3b Draw() const;

 private:
  std::vector<Estimate> kept_;
  std::int64_t added_ = 0;
  std::int64_t stride_ = 1;
};

}  // namespace gnomon::analysis
