#pragma once

#include <filesystem>

#include "estimation/estimate.h"

namespace gnomon::analysis {

/// Plots sun, sky, shadow, confidence and status over time. A run of any length takes bounded memory: it is
/// thinned evenly to a few points for each column of the picture.
class LightPlot {
 public:
  /// Throws at once, not after a long run, if the file is not named as a picture or has no folder.
  explicit LightPlot(std::filesystem::path file);

  void Add(const Estimate& estimate);

  cv::Mat3b Draw() const;

  /// Writes the file.
  void Finish() const;

 private:
  std::filesystem::path file_;
  std::vector<Estimate> kept_;
  std::int64_t added_ = 0;
  std::int64_t stride_ = 1;
};

}  // namespace gnomon::analysis
