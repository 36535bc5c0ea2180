#pragma once

#include <optional>

#include "estimation/options.h"
#include "estimation/photometry/response_table.h"

namespace gnomon {

/// Infers glare, and with it a raised black level, by the dark channel prior: outdoors, something in view is
/// far darker than the shaded ground, and the rest of its light is the veil.
class GlareEstimator {
 public:
  /// `shade` is the green linear light of shaded ground with its veil, or of the ground where no sun is
  /// known. `ignore` is the rig's mask.
  void Observe(const cv::Mat3b& picture, const cv::Mat1b& ignore, const ResponseTable& response, float shade,
               Seconds age, Seconds interval);

  /// As in CameraModel.
  float glare() const { return glare_; }
  float deviation() const { return deviation_; }

 private:
  std::optional<Rgb> darkest_levels_;
  float glare_ = 0;
  float deviation_ = kGlare.usual;
};

}  // namespace gnomon
