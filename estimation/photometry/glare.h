#pragma once

#include <optional>
#include <span>

#include "estimation/options.h"
#include "estimation/photometry/response_table.h"

namespace gnomon {

/// One point of the ground in a shadow.
struct ShadedPoint {
  Rgb sunlit;     ///< Its radiance in the sun.
  Rgb share_log;  ///< Its vote on the sky's share, less the elected one.
  Rgb weight;
};

/// Infers glare, and with it a raised black level, from two things. Outdoors, something in view is far darker
/// than the shaded ground, and the rest of its light is the veil: the dark channel prior. And under a veil,
/// shadows seem shallower on dark ground than on bright.
class GlareEstimator {
 public:
  /// `shade` is the green linear light of shaded ground with its veil, or of the ground where no sun is
  /// known. `ignore` is the rig's mask.
  void Observe(const cv::Mat3b& picture, const cv::Mat1b& ignore, const ResponseTable& response, float shade,
               Seconds age, Seconds interval);

  /// Takes the points of one frame, whose radiances have had the present glare taken off. `mean` is the
  /// picture's mean light.
  void AddShadows(std::span<const ShadedPoint> points, const Rgb& sky_share, const Rgb& mean, Seconds glance);

  /// As in CameraModel.
  float glare() const { return glare_; }
  float deviation() const { return deviation_; }

 private:
  std::optional<Rgb> darkest_levels_;
  // The regression of the votes on what a unit of glare would add to them.
  double precision_ = 0;
  double weighted_glare_ = 0;
  float glare_ = 0;
  float deviation_ = kGlare.usual;
};

}  // namespace gnomon
