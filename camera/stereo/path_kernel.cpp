#include "camera/stereo/path_kernel.h"

#include <algorithm>
#include <bit>
#include <opencv2/core.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/stereo/path_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gnomon::stereo::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<std::uint8_t, kRangeStep>;
using Vector = hn::Vec<Bytes>;
constexpr Bytes kBytes;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(kBytes));

/// The cost of a change in disparity by one, in census bits: slanted surfaces pay it all the time.
constexpr std::uint8_t kStepPenalty = 9;

/// Row a holds the number of bits in which a differs from 0, 1, ... 15.
alignas(16) constexpr auto kDifferingBits = [] {
  std::array<std::uint8_t, 256> table{};
  for (unsigned index = 0; index < table.size(); ++index)
    table[index] = static_cast<std::uint8_t>(std::popcount((index >> 4) ^ (index & 15)));
  return table;
}();

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Vector LookUp(const std::uint8_t* table, Vector indices) {
  return hn::Set(kBytes, table[hn::GetLane(indices)]);
}
HWY_INLINE Vector Least(Vector values) { return values; }
#else
HWY_INLINE Vector LookUp(const std::uint8_t* table, Vector indices) {
  return hn::TableLookupBytes(hn::LoadDup128(kBytes, table), indices);
}

/// In every lane. Highway 1.0 has no such reduction for bytes.
HWY_INLINE Vector Least(Vector values) {
#if HWY_MAX_BYTES > 16
  values = hn::Min(values, hn::ConcatLowerUpper(kBytes, values, values));
#endif
  values = hn::Min(values, hn::CombineShiftRightBytes<8>(kBytes, values, values));
  values = hn::Min(values, hn::CombineShiftRightBytes<4>(kBytes, values, values));
  values = hn::Min(values, hn::CombineShiftRightBytes<2>(kBytes, values, values));
  return hn::Min(values, hn::CombineShiftRightBytes<1>(kBytes, values, values));
}
#endif

HWY_INLINE void CountDifferingBits(const CensusRow& row, int column, int range,
                                   std::uint8_t* HWY_RESTRICT costs) {
  std::array<const std::uint8_t*, kCensusPlanes> tables;
#pragma GCC unroll 6
  for (size_t plane = 0; plane < kCensusPlanes; ++plane)
    tables[plane] = kDifferingBits.data() + 16 * row.left[plane][column];
  for (int first = 0; first < range; first += kLanes) {
    Vector sum = hn::Zero(kBytes);
#pragma GCC unroll 6
    for (size_t plane = 0; plane < kCensusPlanes; ++plane) {
      sum = hn::Add(sum,
                    LookUp(tables[plane], hn::LoadU(kBytes, row.right[plane] + column - range + 1 + first)));
    }
    hn::StoreU(sum, kBytes, costs + first);
  }
}

/// Extends a path by one node. `least` is the lowest of the costs `before`; returns the lowest `after`.
HWY_INLINE Vector Extend(const std::uint8_t* before, Vector least, const std::uint8_t* matching,
                         std::uint8_t jump, int range, std::uint8_t* HWY_RESTRICT after) {
  Vector lowest = hn::Set(kBytes, 255);
  for (int first = 0; first < range; first += kLanes) {
    const Vector neighbour =
        hn::Min(hn::LoadU(kBytes, before + first - 1), hn::LoadU(kBytes, before + first + 1));
    const Vector smooth = hn::Min(hn::LoadU(kBytes, before + first),
                                  hn::SaturatedAdd(neighbour, hn::Set(kBytes, kStepPenalty)));
    const Vector cost =
        hn::Add(hn::Min(hn::Sub(smooth, least), hn::Set(kBytes, jump)), hn::LoadU(kBytes, matching + first));
    hn::StoreU(cost, kBytes, after + first);
    lowest = hn::Min(lowest, cost);
  }
  return Least(lowest);
}

/// Of equal costs, the lowest disparity wins. `sums` is overwritten.
HWY_INLINE void ChooseBest(const std::uint8_t* first_path, const std::uint8_t* second_path,
                           const std::uint8_t* third_path, int range, std::uint8_t* HWY_RESTRICT sums,
                           std::uint8_t& disparity, std::uint8_t& cost) {
  Vector lowest = hn::Set(kBytes, 255);
  for (int first = 0; first < range; first += kLanes) {
    const Vector sum = hn::SaturatedAdd(
        hn::SaturatedAdd(hn::LoadU(kBytes, first_path + first), hn::LoadU(kBytes, second_path + first)),
        hn::LoadU(kBytes, third_path + first));
    hn::StoreU(sum, kBytes, sums + first);
    lowest = hn::Min(lowest, sum);
  }
  lowest = Least(lowest);
  Vector best = hn::Set(kBytes, 255);
  Vector disparities = hn::Sub(hn::Set(kBytes, static_cast<std::uint8_t>(range - 1)), hn::Iota(kBytes, 0));
  for (int first = 0; first < range; first += kLanes) {
    best = hn::IfThenElse(hn::Eq(hn::LoadU(kBytes, sums + first), lowest), disparities, best);
    disparities = hn::Sub(disparities, hn::Set(kBytes, kLanes));
  }
  disparity = hn::GetLane(Least(best));
  cost = hn::GetLane(lowest);
}

/// A constant `kRange` lets the compiler unroll the loops over disparities; 0 stands for any.
template <int kRange>
HWY_INLINE void MatchRowOfRange(PathMatcher::Buffers& buffers, const CensusRow row, std::uint8_t* disparities,
                                std::uint8_t* costs) {
  const int range = kRange > 0 ? kRange : buffers.range;
  const int nodes = buffers.nodes;
  const int stride = buffers.stride;
  const int pitch = buffers.pitch;
  // Node -1 and the one past the last hold zeros, from which the paths start.
  std::uint8_t* const matching = buffers.matching[2];
  std::uint8_t* const from_left = buffers.from_left[2];
  std::uint8_t* const from_right = buffers.from_right[2];
  std::uint8_t* const from_above = buffers.from_above[2];
  const std::uint8_t* const before = buffers.from_above_before[2];
  std::uint8_t* const least_above = buffers.least_above.data();

  for (int node = 0; node < nodes; ++node) {
    const int at = node * pitch;
    CountDifferingBits(row, node * stride, range, matching + at);
    least_above[node] = hn::GetLane(Extend(before + at, hn::Set(kBytes, least_above[node]), matching + at,
                                           row.jump_from_above[node], range, from_above + at));
  }
  // Each step of a level path waits for the last one, so the two take turns.
  Vector least_from_left = hn::Zero(kBytes);
  Vector least_from_right = hn::Zero(kBytes);
  for (int node = 0; node < nodes; ++node) {
    const int at = node * pitch;
    const int mirrored = (nodes - 1 - node) * pitch;
    least_from_left = Extend(from_left + at - pitch, least_from_left, matching + at, row.jump_from_left[node],
                             range, from_left + at);
    least_from_right = Extend(from_right + mirrored + pitch, least_from_right, matching + mirrored,
                              row.jump_from_left[nodes - node], range, from_right + mirrored);
  }
  for (int node = 0; node < nodes; ++node) {
    const int at = node * pitch;
    ChooseBest(from_left + at, from_right + at, from_above + at, range, matching + at, disparities[node],
               costs[node]);
  }
}

void MatchRow(PathMatcher::Buffers& buffers, const CensusRow& row, std::uint8_t* disparities,
              std::uint8_t* costs) {
  switch (kLanes == kRangeStep ? buffers.range : 0) {
    case 64:
      return MatchRowOfRange<64>(buffers, row, disparities, costs);
    case 96:
      return MatchRowOfRange<96>(buffers, row, disparities, costs);
    default:
      return MatchRowOfRange<0>(buffers, row, disparities, costs);
  }
}

}  // namespace gnomon::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gnomon::stereo {

HWY_EXPORT(MatchRow);

PathMatcher::PathMatcher(int nodes, int stride, int range) {
  buffers_.nodes = nodes;
  buffers_.stride = stride;
  buffers_.range = range;
  buffers_.pitch = range + kRangeStep;
  buffers_.least_above.resize(static_cast<size_t>(nodes));
  for (Costs* costs : {&buffers_.matching, &buffers_.from_left, &buffers_.from_right, &buffers_.from_above,
                       &buffers_.from_above_before}) {
    *costs = Costs(nodes + 3, buffers_.pitch, 255);
    costs->colRange(0, range) = 0;
  }
}

void PathMatcher::StartAtTop() {
  for (int node = 0; node < buffers_.from_above.rows; ++node)
    std::fill_n(buffers_.from_above[node], buffers_.range, 0);
  std::ranges::fill(buffers_.least_above, 0);
}

void PathMatcher::MatchNextRow(const CensusRow& row, std::uint8_t* disparities, std::uint8_t* costs) {
  cv::swap(buffers_.from_above, buffers_.from_above_before);
  HWY_DYNAMIC_DISPATCH(MatchRow)(buffers_, row, disparities, costs);
}

}  // namespace gnomon::stereo
#endif
