#pragma once

#include "estimation/shadows/convolution.h"

namespace gnomon {

/// The U-Net of simulation/segmenter/network.py. Its weights, segmenter.weights, are built into the program.
class SegmenterNetwork {
 public:
  static constexpr int kStride = 16;  ///< The coarsest level, of which the picture's sides are multiples.
  static constexpr int kSunBlock = 8;
  static constexpr int kAmbientChannel = 12;

  /// The input for a pixel's level.
  static std::int16_t InputOf(int level);

  SegmenterNetwork();

  /// Takes the frame's blue, green and red and then the background's, after SpaceToDepth.
  void Run(const FeatureMap& input);

  /// For each 2×2 block: four logits each of still, sun shadow and mover, and the logarithm of the ambient
  /// light that casters leave.
  const FeatureMap& pixels() const { return pixels_; }
  /// For each block of `kSunBlock`: the log-odds of sunshine, by the movers there.
  const FeatureMap& sun() const { return sun_; }

 private:
  /// Of one resolution.
  struct Level {
    FeatureMap skip;
    FeatureMap packed;
    FeatureMap work;
    FeatureMap narrowed;
  };

  std::vector<Convolution> layers_;  ///< In the order of their use.
  std::array<Level, 4> levels_;
  FeatureMap pixels_;
  FeatureMap sun_;
};

}  // namespace gnomon
