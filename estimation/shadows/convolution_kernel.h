#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// The inner loop of the segmenter's network. It works in fixed point, which is twice as fast as floating
// point and gives the same bits on every processor.

namespace gnomon {

/// Two channels side by side, as SIMD instructions multiply and add them.
using ChannelPair = std::array<std::int16_t, 2>;

inline constexpr int kActivationFractionBits =
    10;  ///< They reach ±32; the network's stay under half of that.
inline constexpr int kWeightFractionBits = 12;
inline constexpr size_t kOutputsAtOnce = 8;
inline constexpr size_t kPositionsAtOnce = 192;  ///< A multiple of what any SIMD target takes at once.

struct WeightedSums {
  std::span<const ChannelPair* const> inputs;
  /// For each `kOutputsAtOnce` output channels: for each input, their weights.
  const ChannelPair* weights;
  const std::int32_t* biases;  ///< For each output channel, with the fraction bits of a product.
  std::int16_t least;          ///< Of a result: 0 makes a ReLU.
  std::span<ChannelPair* const> outputs;
};

/// Computes `count` positions, and may read and write on to the next multiple of `kPositionsAtOnce`. Results
/// saturate.
void ComputeWeightedSums(const WeightedSums& sums, size_t count);

}  // namespace gnomon
