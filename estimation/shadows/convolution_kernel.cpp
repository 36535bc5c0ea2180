#ifndef __clang__
// With these two passes, GCC keeps the sums on the stack, at half the speed.
#pragma GCC optimize("no-tree-pre", "no-tree-ter")
#endif

#include "estimation/shadows/convolution_kernel.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "estimation/shadows/convolution_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gnomon::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using SumTag = hn::CappedTag<std::int32_t, 16>;
using Sums = hn::Vec<SumTag>;

// The block of sums that fits the registers.
constexpr size_t kVectors = HWY_TARGET <= HWY_AVX3 ? 3 : 2;
constexpr size_t kChannels = HWY_TARGET <= HWY_AVX3 ? 8 : 4;

/// Each lane holds a ChannelPair. Returns their dot products.
HWY_INLINE Sums DotPairs(Sums a, Sums b) {
#if HWY_TARGET == HWY_SCALAR
  const auto first = std::bit_cast<ChannelPair>(hn::GetLane(a));
  const auto second = std::bit_cast<ChannelPair>(hn::GetLane(b));
  return hn::Set(SumTag(), first[0] * second[0] + first[1] * second[1]);
#else
  const hn::Repartition<std::int16_t, SumTag> d16;
  Sums rest = hn::Zero(SumTag());
  const Sums products =
      hn::ReorderWidenMulAccumulate(SumTag(), hn::BitCast(d16, a), hn::BitCast(d16, b), rest, rest);
  return hn::RearrangeToOddPlusEven(products, rest);
#endif
}

HWY_INLINE void SumBlock(const WeightedSums& job, size_t position, size_t channel) {
  const SumTag d;
  std::array<std::array<Sums, kVectors>, kChannels> sums;
  for (size_t c = 0; c < kChannels; ++c) sums[c].fill(hn::Set(d, job.biases[channel + c]));

  const ChannelPair* weights =
      job.weights + channel / kOutputsAtOnce * kOutputsAtOnce * job.inputs.size() + channel % kOutputsAtOnce;
  for (const ChannelPair* input : job.inputs) {
    std::array<Sums, kVectors> values;
    for (size_t v = 0; v < kVectors; ++v)
      values[v] = hn::LoadU(d, reinterpret_cast<const std::int32_t*>(input + position) + v * hn::Lanes(d));
    for (size_t c = 0; c < kChannels; ++c) {
      const Sums weight = hn::Set(d, std::bit_cast<std::int32_t>(weights[c]));
      for (size_t v = 0; v < kVectors; ++v) sums[c][v] += DotPairs(values[v], weight);
    }
    weights += kOutputsAtOnce;
  }

  const auto activate = [&](Sums sum) HWY_ATTR {
    return hn::Clamp(hn::ShiftRight<kWeightFractionBits>(sum), hn::Set(d, job.least), hn::Set(d, INT16_MAX));
  };
  for (size_t c = 0; c < kChannels; c += 2) {
    auto* output = reinterpret_cast<std::int32_t*>(job.outputs[(channel + c) / 2] + position);
    for (size_t v = 0; v < kVectors; ++v) {
      hn::StoreU((activate(sums[c][v]) & hn::Set(d, 0xFFFF)) | hn::ShiftLeft<16>(activate(sums[c + 1][v])), d,
                 output + v * hn::Lanes(d));
    }
  }
}

void ComputeWeightedSums(const WeightedSums& sums, size_t count) {
  for (size_t position = 0; position < count; position += kVectors * hn::Lanes(SumTag())) {
    for (size_t channel = 0; channel < 2 * sums.outputs.size(); channel += kChannels)
      SumBlock(sums, position, channel);
  }
}

}  // namespace gnomon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gnomon {

static_assert(std::endian::native == std::endian::little);

HWY_EXPORT(ComputeWeightedSums);

void ComputeWeightedSums(const WeightedSums& sums, size_t count) {
  HWY_DYNAMIC_DISPATCH(ComputeWeightedSums)(sums, count);
}

}  // namespace gnomon
#endif
