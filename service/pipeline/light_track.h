#pragma once

#include <deque>

#include "camera/camera_model.h"
#include "estimation/estimate.h"

namespace gnomon {

/// The light of a whole clip, smoothed forwards and backwards in time. It keeps a few numbers a frame.
///
/// Changes that the picture itself shows, as of exposure or under a cloud, are not smoothed away, and carry
/// the light to the frames that had none of their own.
class LightTrack {
 public:
  /// Takes each frame in turn, with the camera model in whose units its estimate is.
  void Add(const cv::Mat3b& picture, const Estimate& estimate, const CameraModel& camera);

  /// Once, after the last frame. It brings all the light into the units of `camera`.
  void Smooth(const CameraModel& camera);

  /// Gives the estimate its frame's smoothed light, unless no frame had any.
  void Revise(Estimate& estimate) const;

 private:
  /// The logs of the light that level ground reflects, of its albedo and of the sky's share; the sky's shape.
  using Values = Eigen::Array<float, 3, 6>;

  struct Entry {
    std::int64_t frame = 0;
    float time_s = 0;
    Rgb gain_log = Rgb::Zero();  ///< Of the picture, since the first frame.
    float weight = 0;            ///< 0 without a light.
    Values values = Values::Zero();
    /// The pixel values of a sunlit and a shaded grey, and of the picture's mean light: they hold for any
    /// curve.
    Eigen::Array33f seen = Eigen::Array33f::Zero();
    float grey_albedo = 0;
  };

  void SmoothColumns(int first, int count, float time_constant_s, float parting_log);

  std::deque<Entry> entries_;
  std::vector<Rgb> blocks_;  ///< The latest picture's mean values, block by block.
  bool has_light_ = false;
};

}  // namespace gnomon
