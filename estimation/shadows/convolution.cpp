#include "estimation/shadows/convolution.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace gnomon {

void FeatureMap::Reshape(cv::Size size, int pairs) {
  if (size == size_ && pairs == pairs_) return;
  size_ = size;
  pairs_ = pairs;
  values_.resize(std::max(values_.size(), static_cast<size_t>(pairs * PlaneLength())));
  for (int pair = 0; pair < pairs; ++pair) std::fill_n(Row(pair, 0) - Margin(), Margin(), ChannelPair());
  ClearBorders();
}

void FeatureMap::ClearBorders() {
  for (int pair = 0; pair < pairs_; ++pair) {
    for (int y = 0; y < size_.height; ++y) std::fill_n(Row(pair, y) + size_.width, kBorder, ChannelPair());
    std::fill_n(Row(pair, size_.height), Margin(), ChannelPair());
  }
}

void SpaceToDepth(const FeatureMap& input, FeatureMap& output) {
  output.Reshape(input.size() / 2, 4 * input.pairs());
  const std::ptrdiff_t width = output.size().width;
  for (int pair = 0; pair < input.pairs(); ++pair) {
    for (int y = 0; y < input.size().height; ++y) {
      const ChannelPair* __restrict row = input.Row(pair, y);
      ChannelPair* __restrict even = output.Row(y % 2 * 2 * input.pairs() + pair, y / 2);
      ChannelPair* __restrict odd = output.Row((y % 2 * 2 + 1) * input.pairs() + pair, y / 2);
      for (std::ptrdiff_t x = 0; x < width; ++x) {
        even[x] = row[2 * x];
        odd[x] = row[2 * x + 1];
      }
    }
  }
}

void AddUpsampled(const FeatureMap& coarse, FeatureMap& fine) {
  const auto width = static_cast<size_t>(fine.size().width);
  std::vector<ChannelPair> enlarged(width);
  for (int pair = 0; pair < fine.pairs(); ++pair) {
    for (int y = 0; y < fine.size().height; ++y) {
      if (y % 2 == 0) {
        const ChannelPair* source = coarse.Row(pair, y / 2);
        for (size_t x = 0; x < width / 2; ++x) enlarged[2 * x] = enlarged[2 * x + 1] = source[x];
      }
      cv::Mat row(1, fine.size().width, CV_16SC2, fine.Row(pair, y));
      cv::add(row, cv::Mat(row.size(), row.type(), enlarged.data()), row);
    }
  }
}

Convolution::Convolution(const Shape& shape, std::span<const float>& parameters) : shape_(shape) {
  const auto outputs = static_cast<size_t>(shape.outputs);
  const auto inputs = static_cast<size_t>(shape.inputs);
  const auto taps = static_cast<size_t>(shape.side) * static_cast<size_t>(shape.side);
  const size_t pairs = inputs / 2 * taps;
  biases_.resize((outputs + kOutputsAtOnce - 1) / kOutputsAtOnce * kOutputsAtOnce);
  weights_.resize(biases_.size() * pairs);
  constexpr float kWeightUnit = 1 << kWeightFractionBits;
  for (size_t output = 0; output < outputs; ++output) {
    for (size_t input = 0; input < inputs; ++input) {
      for (size_t tap = 0; tap < taps; ++tap) {
        const size_t block = output / kOutputsAtOnce * pairs + input / 2 * taps + tap;
        weights_[block * kOutputsAtOnce + output % kOutputsAtOnce][input % 2] =
            cv::saturate_cast<std::int16_t>(kWeightUnit * parameters[(output * inputs + input) * taps + tap]);
      }
    }
    // The half rounds the result.
    biases_[output] =
        cvRound(kWeightUnit * (FeatureMap::kUnit * parameters[outputs * inputs * taps + output] + 0.5F));
  }
  parameters = parameters.subspan(outputs * (inputs * taps + 1));
}

void Convolution::Apply(const FeatureMap& input, FeatureMap& output) const {
  output.Reshape(input.size(), static_cast<int>(biases_.size() / 2));
  const int pairs = shape_.inputs / 2;
  const int reach = shape_.side / 2 * shape_.dilation;
  std::vector<const ChannelPair*> inputs;
  for (int pair = 0; pair < pairs; ++pair) {
    for (int y = -reach; y <= reach; y += shape_.dilation) {
      for (int x = -reach; x <= reach; x += shape_.dilation) {
        inputs.push_back(shape_.stride == 1
                             ? input.Row(pair, y) + x
                             : input.Row(((y & 1) * 2 + (x & 1)) * pairs + pair, y >> 1) + (x >> 1));
      }
    }
  }
  std::vector<ChannelPair*> outputs(biases_.size() / 2);
  for (size_t pair = 0; pair < outputs.size(); ++pair) outputs[pair] = output.Row(static_cast<int>(pair), 0);
  ComputeWeightedSums({inputs, weights_.data(), biases_.data(),
                       shape_.relu ? std::int16_t{0} : std::int16_t{INT16_MIN}, outputs},
                      static_cast<size_t>(input.size().height * input.stride()));
  output.ClearBorders();
}

}  // namespace gnomon
