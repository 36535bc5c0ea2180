#include "camera/tone/tone_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/tone/tone_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gnomon::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class D>
HWY_INLINE void MapTones(D d, const ToneTables& tables, const std::uint16_t* signals, std::uint8_t* levels) {
  const hn::Rebind<std::int32_t, D> ints;
  const hn::Rebind<std::uint16_t, D> shorts;
  const hn::Rebind<std::uint8_t, D> bytes;
  using Shorts = hn::Vec<decltype(shorts)>;
  const auto steps = [&](Shorts signal, int channel) HWY_ATTR {
    const auto index = hn::PromoteTo(ints, hn::ShiftRight<ToneTables::kDroppedBits>(signal));
    return hn::GatherIndex(d, tables.steps_of_signal.front().val + channel,
                           hn::Add(index, hn::ShiftLeft<1>(index)));
  };
  Shorts blue_signal;
  Shorts green_signal;
  Shorts red_signal;
  hn::LoadInterleaved3(shorts, signals, blue_signal, green_signal, red_signal);
  const auto red = steps(red_signal, 0);
  const auto green = steps(green_signal, 1);
  const auto blue = steps(blue_signal, 2);
  const auto mixed = [&](const float* shares) HWY_ATTR {
    return hn::MulAdd(red, hn::Set(d, shares[0]),
                      hn::MulAdd(green, hn::Set(d, shares[1]), hn::Mul(blue, hn::Set(d, shares[2]))));
  };
  const auto gain = tables.gain_of_luminance.empty()
                        ? hn::Set(d, 1)
                        : hn::GatherIndex(d, tables.gain_of_luminance.data(),
                                          hn::ConvertTo(ints, mixed(tables.luminance_shares.val)));
  // A gather reads whole words.
  const auto last = hn::Set(d, static_cast<float>(tables.level_of_steps.size() - 4));
  const auto level = [&](std::ptrdiff_t channel) HWY_ATTR {
    const auto light = hn::Clamp(hn::Mul(gain, mixed(tables.primaries.val + 3 * channel)), hn::Zero(d), last);
    const auto words =
        hn::GatherOffset(ints, reinterpret_cast<const std::int32_t*>(tables.level_of_steps.data()),
                         hn::ConvertTo(ints, light));
    return hn::DemoteTo(bytes, hn::And(words, hn::Set(ints, 0xFF)));
  };
  hn::StoreInterleaved3(level(2), level(1), level(0), bytes, levels);
}

void MapToneRow(const ToneTables& tables, const std::uint16_t* signals, int width, std::uint8_t* levels) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
  std::ptrdiff_t x = 0;
  for (; x + lanes <= width; x += lanes) MapTones(d, tables, signals + 3 * x, levels + 3 * x);
  for (; x < width; ++x) MapTones(hn::CappedTag<float, 1>(), tables, signals + 3 * x, levels + 3 * x);
}

}  // namespace gnomon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gnomon {

HWY_EXPORT(MapToneRow);

void MapToneRow(const ToneTables& tables, const std::uint16_t* signals, int width, std::uint8_t* levels) {
  HWY_DYNAMIC_DISPATCH(MapToneRow)(tables, signals, width, levels);
}

}  // namespace gnomon
#endif
