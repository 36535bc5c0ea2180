#pragma once

#include <opencv2/core.hpp>

#include "estimation/estimate.h"

namespace gnomon {

/// A measured estimate with the sun 30° high in the east, seen by a level camera that looks north.
inline Estimate SunnyEstimate(float sun_gain = 1, std::chrono::milliseconds elapsed = {}) {
  Estimate estimate;
  estimate.moment = {elapsed, UtcTime(std::chrono::seconds(1'781'078'100))};
  estimate.status = LightStatus::kMeasured;
  estimate.confidence = 0.9F;
  estimate.age = std::chrono::seconds(0);
  estimate.sun_direction = {90, 30};
  const SunAndSky light = {Rgb(5, 4, 3) * sun_gain, Rgb(0.25F, 0.5F, 0.75F)};
  estimate.light = light;
  estimate.sky_shape = SkyShape();
  estimate.ground_radiance = Rgb::Constant(0.2F);
  estimate.shadow = light.sky / light.OnLevelGround(0.5F);
  estimate.pose = {0, 0, 0, 2};
  return estimate;
}

/// A rig with depth and no place.
inline Rig StereoRig(cv::Size size) {
  Rig rig;
  rig.size = size;
  rig.intrinsics = {500, 500, (size.width - 1) / 2.0, (size.height - 1) / 2.0};
  rig.baseline_m = 0.2;
  return rig;
}

inline Frame NoiseFrame(cv::Size size, std::uint64_t seed = 1) {
  Frame frame;
  frame.left.create(size);
  frame.disparity.create(size);
  cv::RNG random(seed);
  random.fill(frame.left, cv::RNG::UNIFORM, 0, 256);
  random.fill(frame.disparity, cv::RNG::UNIFORM, 0, 65536);
  return frame;
}

inline bool SamePixels(const cv::Mat& a, const cv::Mat& b) {
  if (a.empty() || b.empty()) return a.empty() == b.empty();
  return a.size() == b.size() && a.type() == b.type() && cv::norm(a, b, cv::NORM_INF) == 0;
}

}  // namespace gnomon
