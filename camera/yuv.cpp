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

void ConvertPlanes(const YuvPlanes& planes, const YuvWeights& weights, cv::Mat3b& output) {
  const FixedPointYuv yuv(weights);
  const std::ptrdiff_t width = output.cols;
  for (int row = 0; row < output.rows; ++row) {
    const int chroma_row = planes.u.rows < output.rows ? std::min(row / 2, planes.u.rows - 1) : row;
    const std::uint8_t* luma = planes.luma[row];
    const std::uint8_t* u = planes.u[chroma_row];
    const std::uint8_t* v = planes.v[chroma_row];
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
HWY_EXPORT(ConvertYuyv);

YuvWeights::YuvWeights(YuvEncoding encoding)
    : black(encoding.full_range ? 0 : 16), luma_gain(encoding.full_range ? 1 : 255.0F / 219) {
  const float red_share = encoding.bt709 ? 0.2126F : 0.299F;
  const float blue_share = encoding.bt709 ? 0.0722F : 0.114F;
  const float green_share = 1 - red_share - blue_share;
  const float chroma_gain = encoding.full_range ? 1 : 255.0F / 224;
  blue_per_u = 2 * (1 - blue_share) * chroma_gain;
  red_per_v = 2 * (1 - red_share) * chroma_gain;
  green_per_u = -blue_per_u * blue_share / green_share;
  green_per_v = -red_per_v * red_share / green_share;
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
