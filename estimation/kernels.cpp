#include "estimation/kernels.h"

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
#define GNOMON_FOR_EACH_VECTOR(Lane, count, Step, ...)                                        \
  const hn::ScalableTag<Lane> whole;                                                          \
  size_t i = 0;                                                                               \
  for (; i + hn::Lanes(whole) <= (count); i += hn::Lanes(whole)) Step(whole, i, __VA_ARGS__); \
  for (; i < (count); ++i) Step(hn::CappedTag<Lane, 1>(), i, __VA_ARGS__)

/// One channel of a pixel against its prediction.
template <class D>
struct ChannelDifference {
  hn::Vec<D> predicted;
  hn::Vec<D> difference;
  hn::Vec<D> tolerance;
};

template <class D>
HWY_INLINE ChannelDifference<D> CompareChannel(D d, hn::Vec<D> level, const float* remembered, float gain,
                                               const ColourComparison& comparison) {
  const auto offset = hn::Set(d, comparison.offset);
  const auto white = hn::Set(d, 255.0F);
  // The cap keeps a light that is always clipped from growing without end.
  const auto predicted =
      hn::Min((hn::LoadU(d, remembered) + offset) * hn::Set(d, gain) - offset, white + white);
  const auto visible = hn::Min(predicted, white);
  return {predicted, level - visible,
          hn::Set(d, comparison.tolerance_levels) +
              (visible + offset) * hn::Set(d, comparison.tolerance_relative)};
}

template <class D>
HWY_INLINE void CompareColours(D d, size_t x, const std::uint8_t* bgr, const float* rates,
                               const ColourComparison& comparison, const std::array<float*, 3>& remembered,
                               std::uint8_t* changes) {
  const hn::Rebind<std::uint8_t, D> d8;
  hn::Vec<decltype(d8)> blue8;
  hn::Vec<decltype(d8)> green8;
  hn::Vec<decltype(d8)> red8;
  hn::LoadInterleaved3(d8, bgr + 3 * x, blue8, green8, red8);
  const auto red = CompareChannel(d, Floats(d, red8), remembered[0] + x, comparison.gain[0], comparison);
  const auto green = CompareChannel(d, Floats(d, green8), remembered[1] + x, comparison.gain[1], comparison);
  const auto blue = CompareChannel(d, Floats(d, blue8), remembered[2] + x, comparison.gain[2], comparison);

  const auto above = hn::Max(hn::Max(red.difference - red.tolerance, green.difference - green.tolerance),
                             blue.difference - blue.tolerance);
  const auto below = hn::Min(hn::Min(red.difference + red.tolerance, green.difference + green.tolerance),
                             blue.difference + blue.tolerance);
  const auto brighter = above > hn::Zero(d);
  const auto recoloured = hn::Or(brighter, below < hn::Zero(d));

  const auto rate = hn::IfThenZeroElse(recoloured, hn::LoadU(d, rates + x));
  hn::StoreU(red.predicted + rate * red.difference, d, remembered[0] + x);
  hn::StoreU(green.predicted + rate * green.difference, d, remembered[1] + x);
  hn::StoreU(blue.predicted + rate * blue.difference, d, remembered[2] + x);
  const auto bits =
      BitWhere(d, recoloured, kRecoloured) | BitWhere(d, hn::AndNot(brighter, recoloured), kDarker);
  hn::StoreU(hn::DemoteTo(d8, bits), d8, changes + x);
}

void CompareColourRow(const std::uint8_t* bgr, const float* rates, const ColourComparison& comparison,
                      const std::array<float*, 3>& remembered, std::uint8_t* changes, size_t width) {
  // Copies, which the stores cannot alias.
  const ColourComparison settings = comparison;
  const std::array<float*, 3> planes = remembered;
  GNOMON_FOR_EACH_VECTOR(float, width, CompareColours, bgr, rates, settings, planes, changes);
}

template <class D>
HWY_INLINE void CompareDepths(D d, size_t x, const std::uint16_t* disparity, const float* rates,
                              const DepthComparison& comparison, float* remembered_px, std::uint8_t* support,
                              std::uint8_t* changes) {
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
  const auto bits =
      BitWhere(d, nearer, kNearer) | BitWhere(d, farther, kFarther) | BitWhere(d, missing, kNoDepth);
  hn::StoreU(hn::DemoteTo(d8, colour_bits | bits), d8, changes + x);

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

void CompareDepthRow(const std::uint16_t* disparity, const float* rates, const DepthComparison& comparison,
                     float* remembered_px, std::uint8_t* support, std::uint8_t* changes, size_t width) {
  const DepthComparison settings = comparison;
  GNOMON_FOR_EACH_VECTOR(float, width, CompareDepths, disparity, rates, settings, remembered_px, support,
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
HWY_EXPORT(CompareDepthRow);
HWY_EXPORT(BlendRows);
HWY_EXPORT(MarkDirectionsInCones);

void CompareColourRow(const std::uint8_t* bgr, const float* rates, const ColourComparison& comparison,
                      const std::array<float*, 3>& remembered, std::uint8_t* changes, size_t width) {
  HWY_DYNAMIC_DISPATCH(CompareColourRow)(bgr, rates, comparison, remembered, changes, width);
}

void CompareDepthRow(const std::uint16_t* disparity, const float* rates, const DepthComparison& comparison,
                     float* remembered_px, std::uint8_t* support, std::uint8_t* changes, size_t width) {
  HWY_DYNAMIC_DISPATCH(CompareDepthRow)(disparity, rates, comparison, remembered_px, support, changes, width);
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
