#include "camera/yuv.h"

#include <algorithm>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/yuv.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gnomon::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// In 16 bits: luma times 2^7 and chroma times 2^8 are multiplied by fractions of 2^15, which gives 64ths of
// a level.
class FixedPointYuv {
 public:
  explicit FixedPointYuv(const YuvWeights& weights)
      : black_(Rounded(weights.black * 128)),
        luma_gain_(Rounded(weights.luma_gain * 16384)),
        blue_per_u_(Rounded(weights.blue_per_u * 8192)),
        red_per_v_(Rounded(weights.red_per_v * 8192)),
        green_per_u_(Rounded(weights.green_per_u * 8192)),
        green_per_v_(Rounded(weights.green_per_v * 8192)) {}

  HWY_INLINE void ConvertPixel(int luma, int u, int v, std::uint8_t* out) const {
    const auto times = [](int value, int fraction) { return (value * fraction + 16384) >> 15; };
    const int grey = times(128 * luma - black_, luma_gain_) + 32;
    const auto level = [grey](int tint) { return cv::saturate_cast<std::uint8_t>((grey + tint) >> 6); };
    out[0] = level(times(256 * (u - 128), blue_per_u_));
    out[1] = level(times(256 * (u - 128), green_per_u_) + times(256 * (v - 128), green_per_v_));
    out[2] = level(times(256 * (v - 128), red_per_v_));
  }

#if HWY_TARGET != HWY_SCALAR
  using Tag = hn::ScalableTag<std::int16_t>;
  using Shorts = hn::Vec<Tag>;

  // Each lane has a pair of pixels: the two lumas in their low bytes, and the chromas in their high bytes.
  HWY_INLINE void ConvertPairs(Shorts even, Shorts odd, Shorts u, Shorts v, std::uint8_t* out) const {
    const Tag d;
    const auto times = [d](Shorts value, std::int16_t fraction)
                           HWY_ATTR { return hn::MulFixedPoint15(value, hn::Set(d, fraction)); };
    const auto grey = [&](Shorts luma) HWY_ATTR {
      const Shorts scaled = hn::ShiftLeft<7>(hn::And(luma, hn::Set(d, 0xFF)));
      return hn::Add(times(hn::Sub(scaled, hn::Set(d, black_)), luma_gain_), hn::Set(d, 32));
    };
    const auto centred = [d](Shorts chroma) HWY_ATTR {
      return hn::Xor(hn::AndNot(hn::Set(d, 0xFF), chroma), hn::Set(d, INT16_MIN));
    };
    const auto level = [d](Shorts base, Shorts tint) HWY_ATTR {
      return hn::Clamp(hn::ShiftRight<6>(hn::SaturatedAdd(base, tint)), hn::Zero(d), hn::Set(d, 255));
    };
    const hn::Repartition<std::uint8_t, Tag> bytes;
    const auto channel = [&](Shorts tint) HWY_ATTR {
      return hn::BitCast(bytes, hn::Or(level(grey(even), tint), hn::ShiftLeft<8>(level(grey(odd), tint))));
    };
    hn::StoreInterleaved3(channel(times(centred(u), blue_per_u_)),
                          channel(hn::Add(times(centred(u), green_per_u_), times(centred(v), green_per_v_))),
                          channel(times(centred(v), red_per_v_)), bytes, out);
  }
#endif

 private:
  static std::int16_t Rounded(float value) { return cv::saturate_cast<std::int16_t>(value); }

  std::int16_t black_;
  std::int16_t luma_gain_;
  std::int16_t blue_per_u_;
  std::int16_t red_per_v_;
  std::int16_t green_per_u_;
  std::int16_t green_per_v_;
};

int ChromaRow(const YuvPlanes& planes, int row) {
  return planes.u.rows < planes.luma.rows ? std::min(row / 2, planes.u.rows - 1) : row;
}

void ConvertPlanes(const YuvPlanes& planes, const YuvWeights& weights, cv::Mat3b& output) {
  const FixedPointYuv yuv(weights);
  const std::ptrdiff_t width = output.cols;
  for (int row = 0; row < output.rows; ++row) {
    const std::uint8_t* luma = planes.luma.ptr(row);
    const std::uint8_t* u = planes.u.ptr(ChromaRow(planes, row));
    const std::uint8_t* v = planes.v.ptr(ChromaRow(planes, row));
    std::uint8_t* out = output.ptr(row);
    std::ptrdiff_t x = 0;
#if HWY_TARGET != HWY_SCALAR
    const FixedPointYuv::Tag d;
    const auto step = static_cast<std::ptrdiff_t>(2 * hn::Lanes(d));
    const auto high_bytes = [d](const std::uint8_t* chroma) HWY_ATTR {
      return hn::ShiftLeft<8>(hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint8_t, decltype(d)>(), chroma)));
    };
    for (; width >= step && x + 1 < width; x += step) {
      x = std::min(x, width - width % 2 - step);  // The last vector overlaps the one before.
      const auto lumas = hn::BitCast(d, hn::LoadU(hn::Repartition<std::uint8_t, decltype(d)>(), luma + x));
      yuv.ConvertPairs(lumas, hn::ShiftRight<8>(lumas), high_bytes(u + x / 2), high_bytes(v + x / 2),
                       out + 3 * x);
    }
#endif
    for (; x < width; ++x) yuv.ConvertPixel(luma[x], u[x / 2], v[x / 2], out + 3 * x);
  }
}

// Each lane has a pair of pixels, whose six values of 16 bits are stored as three words.
template <class D>
HWY_INLINE void ConvertDeepPairs(D d, const YuvWeights& weights, const std::uint16_t* luma,
                                 const std::uint16_t* u, const std::uint16_t* v, std::uint16_t* out) {
  const hn::Rebind<std::int32_t, D> ints;
  const hn::Rebind<std::uint32_t, D> words;
  const hn::Rebind<std::uint16_t, D> shorts;
  using Floats = hn::Vec<D>;
  const auto centred = [&](const std::uint16_t* chroma) HWY_ATTR {
    return hn::Sub(hn::ConvertTo(d, hn::PromoteTo(ints, hn::LoadU(shorts, chroma))),
                   hn::Set(d, weights.grey));
  };
  const auto grey = [&](auto level) HWY_ATTR {
    return hn::MulAdd(hn::ConvertTo(d, hn::BitCast(ints, level)), hn::Set(d, weights.luma_gain),
                      hn::Set(d, 0.5F - weights.black * weights.luma_gain));
  };
  const auto level = [&](Floats base, Floats tint) HWY_ATTR {
    return hn::BitCast(words,
                       hn::ConvertTo(ints, hn::Clamp(hn::Add(base, tint), hn::Zero(d), hn::Set(d, 65535))));
  };
  const auto lumas = hn::LoadU(words, reinterpret_cast<const std::uint32_t*>(luma));
  const Floats even = grey(hn::And(lumas, hn::Set(words, 0xFFFF)));
  const Floats odd = grey(hn::ShiftRight<16>(lumas));
  const Floats blue = hn::Mul(centred(u), hn::Set(d, weights.blue_per_u));
  const Floats red = hn::Mul(centred(v), hn::Set(d, weights.red_per_v));
  const Floats green = hn::MulAdd(centred(u), hn::Set(d, weights.green_per_u),
                                  hn::Mul(centred(v), hn::Set(d, weights.green_per_v)));
  hn::StoreInterleaved3(hn::Or(level(even, blue), hn::ShiftLeft<16>(level(even, green))),
                        hn::Or(level(even, red), hn::ShiftLeft<16>(level(odd, blue))),
                        hn::Or(level(odd, green), hn::ShiftLeft<16>(level(odd, red))), words,
                        reinterpret_cast<std::uint32_t*>(out));
}

void ConvertDeepPlanes(const YuvPlanes& planes, const YuvWeights weights, cv::Mat3w& output) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
  const std::ptrdiff_t pairs = output.cols / 2;
  for (int row = 0; row < output.rows; ++row) {
    const auto* luma = planes.luma.ptr<std::uint16_t>(row);
    const auto* u = planes.u.ptr<std::uint16_t>(ChromaRow(planes, row));
    const auto* v = planes.v.ptr<std::uint16_t>(ChromaRow(planes, row));
    auto* out = output.ptr<std::uint16_t>(row);
    std::ptrdiff_t x = 0;
    for (; x + lanes <= pairs; x += lanes)
      ConvertDeepPairs(d, weights, luma + 2 * x, u + x, v + x, out + 6 * x);
    for (; x < pairs; ++x)
      ConvertDeepPairs(hn::CappedTag<float, 1>(), weights, luma + 2 * x, u + x, v + x, out + 6 * x);
  }
}

void ConvertYuyv(const cv::Mat& pixels, const YuvWeights& weights, cv::Mat3b& output) {
  const FixedPointYuv yuv(weights);
  const std::ptrdiff_t width = output.cols;
  for (int row = 0; row < output.rows; ++row) {
    const std::uint8_t* in = pixels.ptr(row);
    std::uint8_t* out = output.ptr(row);
    std::ptrdiff_t x = 0;
#if HWY_TARGET != HWY_SCALAR
    const FixedPointYuv::Tag d;
    const auto step = static_cast<std::ptrdiff_t>(2 * hn::Lanes(d));
    for (; width >= step && x < width; x += step) {
      x = std::min(x, width - step);
      FixedPointYuv::Shorts luma_and_u;
      FixedPointYuv::Shorts luma_and_v;
      hn::LoadInterleaved2(d, reinterpret_cast<const std::int16_t*>(in) + x, luma_and_u, luma_and_v);
      yuv.ConvertPairs(luma_and_u, luma_and_v, luma_and_u, luma_and_v, out + 3 * x);
    }
#endif
    for (; x < width; ++x) yuv.ConvertPixel(in[2 * x], in[x / 2 * 4 + 1], in[x / 2 * 4 + 3], out + 3 * x);
  }
}

}  // namespace gnomon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gnomon {

HWY_EXPORT(ConvertPlanes);
HWY_EXPORT(ConvertDeepPlanes);
HWY_EXPORT(ConvertYuyv);

YuvWeights::YuvWeights(YuvEncoding encoding)
    : YuvWeights(encoding.bt709 ? kBt709Luma : kBt601Luma, encoding.full_range, 8, 255) {}

YuvWeights::YuvWeights(LumaShares luma, bool full_range, int bits, float white) {
  const auto step = static_cast<float>(1 << (bits - 8));
  const float all_levels = 256 * step - 1;
  black = full_range ? 0 : 16 * step;
  grey = 128 * step;
  luma_gain = white / (full_range ? all_levels : 219 * step);
  const float chroma_gain = white / (full_range ? all_levels : 224 * step);
  const float green_share = 1 - luma.red - luma.blue;
  blue_per_u = 2 * (1 - luma.blue) * chroma_gain;
  red_per_v = 2 * (1 - luma.red) * chroma_gain;
  green_per_u = -blue_per_u * luma.blue / green_share;
  green_per_v = -red_per_v * luma.red / green_share;
}

cv::Mat3w DeepColorOfPlanes(const YuvPlanes& planes, const YuvWeights& weights) {
  CV_Assert(planes.u.size() == planes.v.size() && planes.u.rows > 0 && 2 * planes.u.cols == planes.luma.cols);
  cv::Mat3w output(planes.luma.size());
  HWY_DYNAMIC_DISPATCH(ConvertDeepPlanes)(planes, weights, output);
  return output;
}

cv::Mat3b ColorOfPlanes(const YuvPlanes& planes, YuvEncoding encoding) {
  CV_Assert(planes.u.size() == planes.v.size() && planes.u.rows > 0 && 2 * planes.u.cols >= planes.luma.cols);
  cv::Mat3b output(planes.luma.size());
  HWY_DYNAMIC_DISPATCH(ConvertPlanes)(planes, YuvWeights(encoding), output);
  return output;
}

cv::Mat3b ColorOfYuyv(const RawPicture& source, int first_column, int width) {
  CV_Assert(source.pixels.type() == CV_8UC2);
  // A pair of pixels shares its chroma, so whole pairs are converted.
  const int skipped = first_column % 2;
  const cv::Mat pairs = source.pixels.colRange(first_column - skipped, (first_column + width + 1) / 2 * 2);
  cv::Mat3b output(pairs.size());
  HWY_DYNAMIC_DISPATCH(ConvertYuyv)(pairs, YuvWeights(source.yuv), output);
  return output.cols == width ? output : output.colRange(skipped, skipped + width).clone();
}

}  // namespace gnomon
#endif
