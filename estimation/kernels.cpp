#include "estimation/kernels.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "estimation/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gnomon::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D, class V>
HWY_INLINE hn::Vec<D> Floats(D d, V narrow) {
  return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), narrow));
}

template <class D, class M>
HWY_INLINE auto BitWhere(D /*floats*/, M mask, Change bit) {
  const hn::RebindToSigned<D> di;
  return hn::IfThenElseZero(hn::RebindMask(di, mask), hn::Set(di, bit));
}

/// Runs a step on whole vectors, and then lane by lane on the rest.
#define GNOMON_FOR_EACH_VECTOR(Lane, count, Step, ...)                                          \
  do {                                                                                          \
    const hn::ScalableTag<Lane> whole;                                                          \
    size_t i = 0;                                                                               \
    for (; i + hn::Lanes(whole) <= (count); i += hn::Lanes(whole)) Step(whole, i, __VA_ARGS__); \
    for (; i < (count); ++i) Step(hn::CappedTag<Lane, 1>(), i, __VA_ARGS__);                    \
  } while (false)

/// A ColourComparison with its constants folded: predictions and tolerances are each one line.
struct ColourLines {
  std::array<float, 3> gain;
  std::array<float, 3> lift;
  float tolerance_at_black;
  float tolerance_per_level;
};

/// One channel of a pixel against its prediction.
template <class D>
struct ChannelDifference {
  hn::Vec<D> predicted;
  hn::Vec<D> difference;
  hn::Vec<D> tolerance;
};

template <class D>
HWY_INLINE ChannelDifference<D> CompareChannel(D d, const std::uint8_t* levels, const float* remembered,
                                               size_t channel, const ColourLines& lines) {
  // The cap keeps a light that is always clipped from growing without end.
  const auto predicted =
      hn::Min(hn::LoadU(d, remembered) * hn::Set(d, lines.gain[channel]) + hn::Set(d, lines.lift[channel]),
              hn::Set(d, 510.0F));
  const auto visible = hn::Min(predicted, hn::Set(d, 255.0F));
  return {predicted, Floats(d, hn::LoadU(hn::Rebind<std::uint8_t, D>(), levels)) - visible,
          hn::Set(d, lines.tolerance_at_black) + visible * hn::Set(d, lines.tolerance_per_level)};
}

/// A stretch of a row, short enough to stay in the nearest cache, with its channels apart.
constexpr size_t kStretch = 256;
using Stretch = std::array<std::array<std::uint8_t, kStretch>, 3>;

template <class D>
HWY_INLINE void SplitChannels(D d, size_t x, const std::uint8_t* bgr, Stretch& rgb) {
  hn::Vec<D> blue;
  hn::Vec<D> green;
  hn::Vec<D> red;
  hn::LoadInterleaved3(d, bgr + 3 * x, blue, green, red);
  hn::StoreU(red, d, &rgb[0][x]);
  hn::StoreU(green, d, &rgb[1][x]);
  hn::StoreU(blue, d, &rgb[2][x]);
}

template <class D>
HWY_INLINE void CompareColours(D d, size_t x, const Stretch& rgb, const float* rates,
                               const ColourLines& lines, const std::array<float*, 3>& remembered,
                               std::uint8_t* changes) {
  const auto red = CompareChannel(d, &rgb[0][x], remembered[0] + x, 0, lines);
  const auto green = CompareChannel(d, &rgb[1][x], remembered[1] + x, 1, lines);
  const auto blue = CompareChannel(d, &rgb[2][x], remembered[2] + x, 2, lines);
  const auto recoloured =
      hn::Or(hn::Or(hn::Abs(red.difference) > red.tolerance, hn::Abs(green.difference) > green.tolerance),
             hn::Abs(blue.difference) > blue.tolerance);

  const auto rate = hn::IfThenZeroElse(recoloured, hn::LoadU(d, rates + x));
  hn::StoreU(red.predicted + rate * red.difference, d, remembered[0] + x);
  hn::StoreU(green.predicted + rate * green.difference, d, remembered[1] + x);
  hn::StoreU(blue.predicted + rate * blue.difference, d, remembered[2] + x);
  if (hn::AllFalse(d, recoloured)) return;

  const auto brighter = hn::Or(hn::Or(red.difference > red.tolerance, green.difference > green.tolerance),
                               blue.difference > blue.tolerance);
  const auto bits =
      BitWhere(d, recoloured, kRecoloured) | BitWhere(d, hn::AndNot(brighter, recoloured), kDarker);
  const hn::Rebind<std::uint8_t, D> d8;
  hn::StoreU(hn::DemoteTo(d8, bits), d8, changes + x);
}

void CompareColourRow(const std::uint8_t* bgr, const float* rates, const ColourComparison& comparison,
                      const std::array<float*, 3>& remembered, std::uint8_t* changes, size_t width) {
  ColourLines lines{comparison.gain,
                    {},
                    comparison.tolerance_levels + comparison.offset * comparison.tolerance_relative,
                    comparison.tolerance_relative};
  for (size_t channel = 0; channel < 3; ++channel)
    lines.lift[channel] = comparison.offset * (comparison.gain[channel] - 1);
  std::memset(changes, 0, width);
  Stretch rgb;
  for (size_t first = 0; first < width; first += kStretch) {
    const size_t count = std::min(kStretch, width - first);
    const std::array<float*, 3> planes{remembered[0] + first, remembered[1] + first, remembered[2] + first};
    GNOMON_FOR_EACH_VECTOR(std::uint8_t, count, SplitChannels, bgr + 3 * first, rgb);
    GNOMON_FOR_EACH_VECTOR(float, count, CompareColours, rgb, rates + first, lines, planes, changes + first);
  }
}

template <class D>
HWY_INLINE void AverageDepths(D d, size_t x, const std::uint16_t* disparity, const float* rates,
                              const DepthComparison& comparison, float* remembered_px, std::uint8_t* support,
                              const std::uint8_t* changes) {
  const hn::Rebind<std::uint8_t, D> d8;
  const hn::RebindToSigned<D> di;
  const auto zero = hn::Zero(d);
  const auto one = hn::Set(d, 1.0F);
  const auto now =
      Floats(d, hn::LoadU(hn::Rebind<std::uint16_t, D>(), disparity + x)) * hn::Set(d, 1.0F / 256);
  const auto before = hn::LoadU(d, remembered_px + x);
  const auto colour_bits = hn::PromoteTo(di, hn::LoadU(d8, changes + x));

  const auto tolerance =
      hn::Set(d, comparison.tolerance_px) + before * hn::Set(d, comparison.tolerance_relative);
  const auto missing = now == zero;
  const auto nearer = now - before > tolerance;
  const auto farther = hn::AndNot(missing, before - now > tolerance);

  const auto unchanged = hn::RebindMask(d, colour_bits == hn::Zero(di));
  const auto usable = hn::AndNot(missing, unchanged);
  const auto calm = hn::LoadU(d, rates + x) >= hn::Set(d, comparison.calm_rate);
  const auto agrees = hn::AndNot(hn::Or(nearer, farther), usable);
  const auto disagrees = hn::And(usable, hn::Or(farther, hn::And(nearer, calm)));
  auto count = Floats(d, hn::LoadU(d8, support + x));
  count = hn::Min(count + hn::IfThenElseZero(agrees, one), hn::Set(d, comparison.most_support));
  // Where readings are rare, as in the sky, they are false matches.
  const auto lacking = hn::And(hn::And(missing, unchanged), calm);
  count = count - hn::IfThenElseZero(disagrees, one + one) - hn::IfThenElseZero(lacking, one);
  const auto replaced = hn::And(hn::Or(disagrees, lacking), count < one);
  const auto averaged = before + hn::IfThenElseZero(agrees, (now - before) / hn::Max(count, one));
  hn::StoreU(hn::IfThenElse(replaced, now, averaged), d, remembered_px + x);
  hn::StoreU(hn::DemoteTo(d8, hn::ConvertTo(di, hn::IfThenElse(replaced, one, count))), d8, support + x);
}

void AverageDepthRow(const std::uint16_t* disparity, const float* rates, const DepthComparison& comparison,
                     float* remembered_px, std::uint8_t* support, const std::uint8_t* changes, size_t width) {
  const DepthComparison settings = comparison;
  GNOMON_FOR_EACH_VECTOR(float, width, AverageDepths, disparity, rates, settings, remembered_px, support,
                         changes);
}

template <class D>
HWY_INLINE hn::Vec<D> Mix(D d, hn::Vec<D> first, hn::Vec<D> second, int second_weight) {
  return hn::ShiftRight<8>(first * hn::Set(d, static_cast<std::uint16_t>(256 - second_weight)) +
                           second * hn::Set(d, static_cast<std::uint16_t>(second_weight)) + hn::Set(d, 128));
}

template <class D>
HWY_INLINE void BlendBytes(D d, size_t x, const std::uint8_t* upper, const std::uint8_t* lower, size_t next,
                           int right_weight, int lower_weight, std::uint8_t* blended) {
  const hn::Rebind<std::uint8_t, D> d8;
  const auto top = Mix(d, hn::PromoteTo(d, hn::LoadU(d8, upper + x)),
                       hn::PromoteTo(d, hn::LoadU(d8, upper + x + next)), right_weight);
  const auto bottom = Mix(d, hn::PromoteTo(d, hn::LoadU(d8, lower + x)),
                          hn::PromoteTo(d, hn::LoadU(d8, lower + x + next)), right_weight);
  const auto mixed = hn::BitCast(hn::RebindToSigned<D>(), Mix(d, top, bottom, lower_weight));
  hn::StoreU(hn::DemoteTo(d8, mixed), d8, blended + x);
}

void BlendRows(const std::uint8_t* upper, const std::uint8_t* lower, size_t next, int right_weight,
               int lower_weight, std::uint8_t* blended, size_t count) {
  GNOMON_FOR_EACH_VECTOR(std::uint16_t, count, BlendBytes, upper, lower, next, right_weight, lower_weight,
                         blended);
}

template <class D>
HWY_INLINE void MarkDirections(D d, size_t i, const float* x, const float* y, const float* z,
                               std::span<const Cone> cones, float* blocked) {
  const auto east = hn::LoadU(d, x + i);
  const auto north = hn::LoadU(d, y + i);
  const auto up = hn::LoadU(d, z + i);
  auto inside = hn::Set(d, -1.0F);
  for (const Cone& cone : cones) {
    inside = hn::Max(inside, east * hn::Set(d, cone.x) + north * hn::Set(d, cone.y) +
                                 (up * hn::Set(d, cone.z) - hn::Set(d, cone.cosine)));
  }
  hn::StoreU(hn::IfThenElseZero(inside > hn::Zero(d), hn::Set(d, 1.0F)), d, blocked + i);
}

void MarkDirectionsInCones(const float* x, const float* y, const float* z, std::span<const Cone> cones,
                           float* blocked, size_t count) {
  GNOMON_FOR_EACH_VECTOR(float, count, MarkDirections, x, y, z, cones, blocked);
}

#undef GNOMON_FOR_EACH_VECTOR

}  // namespace gnomon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gnomon {

HWY_EXPORT(CompareColourRow);
HWY_EXPORT(AverageDepthRow);
HWY_EXPORT(BlendRows);
HWY_EXPORT(MarkDirectionsInCones);

void CompareColourRow(const std::uint8_t* bgr, const float* rates, const ColourComparison& comparison,
                      const std::array<float*, 3>& remembered, std::uint8_t* changes, size_t width) {
  HWY_DYNAMIC_DISPATCH(CompareColourRow)(bgr, rates, comparison, remembered, changes, width);
}

void AverageDepthRow(const std::uint16_t* disparity, const float* rates, const DepthComparison& comparison,
                     float* remembered_px, std::uint8_t* support, const std::uint8_t* changes, size_t width) {
  HWY_DYNAMIC_DISPATCH(AverageDepthRow)(disparity, rates, comparison, remembered_px, support, changes, width);
}

void BlendRows(const std::uint8_t* upper, const std::uint8_t* lower, size_t next, int right_weight,
               int lower_weight, std::uint8_t* blended, size_t count) {
  HWY_DYNAMIC_DISPATCH(BlendRows)(upper, lower, next, right_weight, lower_weight, blended, count);
}

void MarkDirectionsInCones(const float* x, const float* y, const float* z, std::span<const Cone> cones,
                           float* blocked, size_t count) {
  HWY_DYNAMIC_DISPATCH(MarkDirectionsInCones)(x, y, z, cones, blocked, count);
}

}  // namespace gnomon
#endif
