#pragma once

#include <opencv2/core/types.hpp>
#include <vector>

#include "estimation/shadows/convolution_kernel.h"

namespace gnomon {

/// The activations of one layer: a plane for each two channels. Zeros surround each plane's rows, so a
/// convolution runs over it as over one long row.
class FeatureMap {
 public:
  static constexpr int kBorder = 2;
  static constexpr float kUnit = 1 << kActivationFractionBits;

  /// Keeps its memory. The values are undefined until they are written.
  void Reshape(cv::Size size, int pairs);
  /// After whole planes were written as one row.
  void ClearBorders();

  cv::Size size() const { return size_; }
  int pairs() const { return pairs_; }
  std::ptrdiff_t stride() const { return size_.width + kBorder; }
  ChannelPair* Row(int pair, int y) { return values_.data() + Offset(pair, y); }
  const ChannelPair* Row(int pair, int y) const { return values_.data() + Offset(pair, y); }
  float At(int channel, cv::Point at) const {
    return static_cast<float>(Row(channel / 2, at.y)[at.x][static_cast<size_t>(channel % 2)]) / kUnit;
  }

 private:
  std::ptrdiff_t Margin() const { return kBorder * (stride() + 1); }
  std::ptrdiff_t PlaneLength() const {
    return 2 * Margin() + size_.height * stride() + std::ptrdiff_t{kPositionsAtOnce};
  }
  std::ptrdiff_t Offset(int pair, int y) const { return pair * PlaneLength() + Margin() + y * stride(); }

  cv::Size size_;
  int pairs_ = 0;
  std::vector<ChannelPair> values_;
};

/// Halves the size and makes four channels of each: all from even rows and even columns, then from even rows
/// and odd columns, and likewise from odd rows.
void SpaceToDepth(const FeatureMap& input, FeatureMap& output);

/// Adds a map of half the size, enlarged by repeating its values.
void AddUpsampled(const FeatureMap& coarse, FeatureMap& fine);

/// A convolution layer with zero padding.
class Convolution {
 public:
  struct Shape {
    int inputs;  ///< An even number.
    int outputs;
    int side = 3;
    int stride = 1;  ///< With 2, the input must have been through SpaceToDepth.
    int dilation = 1;
    bool relu = true;
  };

  /// Takes its parameters off the front of `parameters`, in PyTorch's order: weights, then biases. Weights
  /// must lie within ±8.
  Convolution(const Shape& shape, std::span<const float>& parameters);

  void Apply(const FeatureMap& input, FeatureMap& output) const;

 private:
  Shape shape_;
  std::vector<ChannelPair> weights_;
  std::vector<std::int32_t> biases_;
};

}  // namespace gnomon
