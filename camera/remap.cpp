#include "camera/remap.h"

#include <hwy/cache_control.h>

#include <algorithm>

#include "base/fail.h"
#include "camera/yuv.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/remap.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gnomon::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using IntTag = hn::CappedTag<std::int32_t, 16>;
using FloatTag = hn::Rebind<float, IntTag>;
using ByteTag = hn::Rebind<std::uint8_t, IntTag>;
using Ints = hn::Vec<IntTag>;

// Two bytes ride in each lane, 16 bits apart, so that one multiplication weighs both.
HWY_INLINE Ints EvenBytes(Ints words) { return hn::And(words, hn::Set(IntTag(), 0x00FF00FF)); }
HWY_INLINE Ints OddBytes(Ints words) { return EvenBytes(hn::ShiftRight<8>(words)); }
HWY_INLINE Ints LowByte(Ints words) { return hn::And(words, hn::Set(IntTag(), 0xFF)); }

// 16 times the value that lies `sixteenths` of the way from `a` to `b`. Unsigned, as it may fill the lane.
HWY_INLINE Ints Blend(Ints a, Ints b, Ints sixteenths) {
  const hn::RebindToUnsigned<IntTag> du;
  const auto from = hn::BitCast(du, a);
  const auto step = hn::Mul(hn::Sub(hn::BitCast(du, b), from), hn::BitCast(du, sixteenths));
  return hn::BitCast(IntTag(), hn::Add(hn::ShiftLeft<4>(from), step));
}

HWY_INLINE Ints Words(const std::uint8_t* base, Ints byte_offsets) {
  return hn::GatherOffset(IntTag(), reinterpret_cast<const std::int32_t*>(base), byte_offsets);
}

HWY_INLINE void StoreColor(Ints blue, Ints green, Ints red, std::uint8_t* out) {
  const ByteTag db;
  hn::StoreInterleaved3(hn::DemoteTo(db, blue), hn::DemoteTo(db, green), hn::DemoteTo(db, red), db, out);
}

// The top left of the four pixels that an output pixel blends, and the sixteenths towards the others.
struct Taps {
  Ints column;
  Ints row_offset;
  Ints across;
  Ints down;
};

struct ColorSampler {
  static constexpr int kPixelBytes = 3;

  HWY_INLINE void operator()(const Taps& taps, std::uint8_t* out) const {
    const Ints offset = hn::Add(taps.row_offset, hn::Add(taps.column, hn::ShiftLeft<1>(taps.column)));
    // The right neighbour is read a byte early, so that no word reaches past the picture's end.
    const Ints top_left = Words(pixels, offset);
    const Ints top_right = hn::ShiftRight<8>(Words(pixels + 2, offset));
    const Ints bottom_left = Words(pixels + stride, offset);
    const Ints bottom_right = hn::ShiftRight<8>(Words(pixels + stride + 2, offset));

    const Ints blue_red =
        Blend(Blend(EvenBytes(top_left), EvenBytes(top_right), taps.across),
              Blend(EvenBytes(bottom_left), EvenBytes(bottom_right), taps.across), taps.down);
    const Ints green = Blend(Blend(OddBytes(top_left), OddBytes(top_right), taps.across),
                             Blend(OddBytes(bottom_left), OddBytes(bottom_right), taps.across), taps.down);
    const hn::RebindToUnsigned<IntTag> du;
    const auto half = hn::Set(du, 0x00800080);
    const Ints rounded_blue_red = hn::BitCast(IntTag(), hn::Add(hn::BitCast(du, blue_red), half));
    const Ints rounded_green = hn::BitCast(IntTag(), hn::Add(hn::BitCast(du, green), half));
    StoreColor(LowByte(hn::ShiftRight<8>(rounded_blue_red)), LowByte(hn::ShiftRight<8>(rounded_green)),
               LowByte(hn::ShiftRight<24>(rounded_blue_red)), out);
  }

  const std::uint8_t* pixels;
  int stride;
};

struct YuyvSampler {
  static constexpr int kPixelBytes = 2;

  explicit YuyvSampler(const RawPicture& source)
      : pixels(source.pixels.data), stride(static_cast<int>(source.pixels.step)), weights(source.yuv) {}

  HWY_INLINE void operator()(const Taps& taps, std::uint8_t* out) const {
    const IntTag di;
    const FloatTag df;
    // A word that starts at any pixel holds its luma and its right neighbour's.
    const Ints offset = hn::Add(taps.row_offset, hn::ShiftLeft<1>(taps.column));
    const Ints lumas =
        Blend(EvenBytes(Words(pixels, offset)), EvenBytes(Words(pixels + stride, offset)), taps.down);
    const Ints luma = Blend(hn::And(lumas, hn::Set(di, 0xFFFF)), hn::ShiftRight<16>(lumas), taps.across);

    // Chroma has half the resolution to begin with, and is taken from the nearest pair of pixels.
    const Ints half = hn::Set(di, 8);
    const Ints column = hn::Add(taps.column, hn::ShiftRight<4>(hn::Add(taps.across, half)));
    const Ints row =
        hn::Add(taps.row_offset, hn::IfThenElseZero(hn::Gt(taps.down, half), hn::Set(di, stride)));
    const Ints pair = Words(pixels, hn::Add(row, hn::ShiftLeft<2>(hn::ShiftRight<1>(column))));
    const auto u = hn::ConvertTo(df, hn::Sub(LowByte(hn::ShiftRight<8>(pair)), hn::Set(di, 128)));
    const auto v = hn::ConvertTo(df, hn::Sub(LowByte(hn::ShiftRight<24>(pair)), hn::Set(di, 128)));

    // The half makes the truncation below round.
    const auto y = hn::MulAdd(hn::ConvertTo(df, luma), hn::Set(df, weights.luma_gain / 256),
                              hn::Set(df, 0.5F - weights.black * weights.luma_gain));
    const auto green =
        hn::MulAdd(u, hn::Set(df, weights.green_per_u), hn::MulAdd(v, hn::Set(df, weights.green_per_v), y));
    StoreColor(hn::ConvertTo(di, hn::MulAdd(u, hn::Set(df, weights.blue_per_u), y)), hn::ConvertTo(di, green),
               hn::ConvertTo(di, hn::MulAdd(v, hn::Set(df, weights.red_per_v), y)), out);
  }

  const std::uint8_t* pixels;
  int stride;
  YuvWeights weights;
};

// Where a run of output pixels is read, in 1/16 pixel.
struct Places {
  Ints x;
  Ints y;
};

struct TabulatedPlaces {
  HWY_INLINE Places operator()(int row, int start) const {
    const IntTag di;
    const Ints shift = hn::LoadU(di, shifts[row] + start);
    return {hn::Add(hn::ShiftRight<16>(hn::ShiftLeft<16>(shift)),
                    hn::Add(hn::ShiftLeft<4>(hn::Iota(di, 0)), hn::Set(di, 16 * (first_column + start)))),
            hn::Add(hn::ShiftRight<16>(shift), hn::Set(di, 16 * row))};
  }

  const cv::Mat_<std::int32_t> shifts;
  int first_column;
};

struct ProjectedPlaces {
  HWY_INLINE Places operator()(int row, int start) const {
    const FloatTag df;
    const auto columns = hn::Add(hn::Iota(df, 0), hn::Set(df, static_cast<float>(start)));
    const auto times_row = [&](int i) {
      return hn::MulAdd(columns, hn::Set(df, matrix(i, 0)),
                        hn::Set(df, matrix(i, 1) * static_cast<float>(row) + matrix(i, 2)));
    };
    const auto scale = hn::Div(hn::Set(df, 16.0F), times_row(2));
    const auto inside = [&](int i, int size) {
      return hn::Min(hn::Max(hn::NearestInt(hn::Mul(times_row(i), scale)), hn::Zero(IntTag())),
                     hn::Set(IntTag(), 16 * (size - 1)));
    };
    return {inside(0, picture.width), inside(1, picture.height)};
  }

  cv::Matx33f matrix;
  cv::Size picture;
};

template <typename Sampler, typename Placer>
HWY_INLINE void RemapRows(const Sampler sampler, const Placer placer, int first_column, cv::Mat3b& output) {
  const IntTag di;
  const int lanes = static_cast<int>(hn::Lanes(di));
  const int width = output.cols;
  const Ints last_column = hn::Set(di, first_column + width - 2);
  const Ints last_row = hn::Set(di, output.rows - 2);
  const int last_offset = (output.rows - 1) * sampler.stride;
  for (int row = 0; row < output.rows; ++row) {
    std::uint8_t* out = output.ptr(row);
    for (int next = 0; next < width; next += lanes) {
      const int start = std::min(next, width - lanes);  // The last vector overlaps the one before.
      const auto [x, y] = placer(row, start);
      const Ints left = hn::Min(hn::ShiftRight<4>(x), last_column);
      const Ints top = hn::Min(hn::ShiftRight<4>(y), last_row);
      const Ints row_offset = hn::Mul(top, hn::Set(di, sampler.stride));
      // The processor does not see a gather's reads coming.
      hwy::Prefetch(sampler.pixels + std::min(hn::GetLane(row_offset) + 3 * sampler.stride, last_offset) +
                    Sampler::kPixelBytes * hn::GetLane(left));
      sampler({left, row_offset, hn::Sub(x, hn::ShiftLeft<4>(left)), hn::Sub(y, hn::ShiftLeft<4>(top))},
              out + 3 * start);
    }
  }
}

void RemapEye(const RawPicture& source, const cv::Mat_<std::int32_t>& shifts, int first_column,
              cv::Mat3b& output) {
  const TabulatedPlaces places{shifts, first_column};
  if (source.pixels.channels() == 2) {
    RemapRows(YuyvSampler(source), places, first_column, output);
  } else {
    RemapRows(ColorSampler{source.pixels.data, static_cast<int>(source.pixels.step)}, places, first_column,
              output);
  }
}

void ProjectPicture(const cv::Mat3b& picture, const cv::Matx33f& picture_from_output, cv::Mat3b& output) {
  RemapRows(ColorSampler{picture.data, static_cast<int>(picture.step)},
            ProjectedPlaces{picture_from_output, picture.size()}, 0, output);
}

}  // namespace gnomon::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gnomon {

HWY_EXPORT(RemapEye);
HWY_EXPORT(ProjectPicture);

namespace {
constexpr int kWidestVector = 16;
}  // namespace

Remapper::Remapper(const cv::Mat2f& positions) : shifts_(positions.size()) {
  const auto shift = [](float position, int from, int size) {
    const float inside = position > 0 ? std::min(position, static_cast<float>(size - 1)) : 0;
    const int sixteenths = cvRound(16 * inside) - 16 * from;
    if (std::abs(sixteenths) > INT16_MAX) Fail("rectifying would move pixels by more than the limit of 2047");
    return sixteenths;
  };
  for (int row = 0; row < positions.rows; ++row) {
    for (int column = 0; column < positions.cols; ++column) {
      const cv::Vec2f position = positions(row, column);
      shifts_(row, column) = shift(position[1], row, positions.rows) * 0x10000 +
                             (shift(position[0], column, positions.cols) & 0xFFFF);
    }
  }
}

cv::Mat3b Remapper::Apply(const RawPicture& source, int first_column) const {
  const cv::Mat& pixels = source.pixels;
  if (shifts_.cols < kWidestVector || pixels.rows < 2) {
    Fail("a picture of {}x{} pixels is too small to work with", shifts_.cols, pixels.rows);
  }
  CV_Assert(pixels.type() == CV_8UC3 || (pixels.type() == CV_8UC2 && pixels.cols % 2 == 0));
  CV_Assert(pixels.rows == shifts_.rows && first_column >= 0 && first_column + shifts_.cols <= pixels.cols);
  cv::Mat3b output(shifts_.size());
  HWY_DYNAMIC_DISPATCH(RemapEye)(source, shifts_, first_column, output);
  return output;
}

cv::Mat3b WarpPerspective(const cv::Mat3b& picture, const cv::Matx33f& picture_from_output) {
  CV_Assert(picture.cols >= kWidestVector && picture.rows >= 2);
  cv::Mat3b output(picture.size());
  HWY_DYNAMIC_DISPATCH(ProjectPicture)(picture, picture_from_output, output);
  return output;
}

}  // namespace gnomon
#endif
