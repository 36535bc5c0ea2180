#pragma once

#include <opencv2/core.hpp>

#include "estimation/daylight/light.h"

namespace gnomon::simulation {

/// Seeded random numbers, the same on every machine.
class Dice {
 public:
  /// Neighbouring seeds give unrelated streams.
  explicit Dice(std::uint64_t seed) : random_((seed + 1) * 0x9E3779B97F4A7C15ULL) { random_.next(); }

  float Uniform(float least, float most) { return random_.uniform(least, most); }
  float LogUniform(float least, float most) { return least * std::pow(most / least, Uniform(0, 1)); }
  float Normal(float deviation) { return static_cast<float>(random_.gaussian(deviation)); }
  /// Both ends included.
  int Whole(int least, int most) { return random_.uniform(least, most + 1); }
  bool Chance(float probability) { return Uniform(0, 1) < probability; }
  std::uint32_t Bits() { return random_.next(); }

  /// Factors about 1, whose logarithms have this deviation in red and blue.
  Rgb Tint(float deviation) {
    const float warmth = Normal(deviation);
    const float green = Normal(deviation / 2);
    return Rgb(warmth, green, -warmth).exp();
  }

  /// Independent normal values of deviation 1.
  cv::Mat Noise(cv::Size size, int channels) {
    cv::Mat noise(size, CV_32FC(channels));
    random_.fill(noise.reshape(1), cv::RNG::NORMAL, 0, 1);
    return noise;
  }

 private:
  cv::RNG random_;
};

}  // namespace gnomon::simulation
