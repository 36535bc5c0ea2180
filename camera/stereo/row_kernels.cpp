#include "camera/stereo/row_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "camera/stereo/row_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Most of these loops are plain enough for the compiler to vectorise, once for each of Highway's targets.

HWY_BEFORE_NAMESPACE();
namespace gnomon::stereo::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void BlurAlong(const std::uint8_t* HWY_RESTRICT bgr, int width, std::int16_t* HWY_RESTRICT scratch,
               std::int16_t* HWY_RESTRICT blurred) {
  const hn::ScalableTag<std::int16_t> wide;
  const hn::Rebind<std::uint8_t, decltype(wide)> narrow;
  const auto lanes = static_cast<int>(hn::Lanes(wide));
  int done = 0;
  for (; done + lanes <= width; done += lanes) {
    hn::Vec<decltype(narrow)> blue;
    hn::Vec<decltype(narrow)> green;
    hn::Vec<decltype(narrow)> red;
    hn::LoadInterleaved3(narrow, bgr + 3 * done, blue, green, red);
    const auto outer = hn::Add(hn::PromoteTo(wide, blue), hn::PromoteTo(wide, red));
    hn::StoreU(hn::Add(outer, hn::ShiftLeft<1>(hn::PromoteTo(wide, green))), wide, scratch + 1 + done);
  }
  for (int x = done; x < width; ++x)
    scratch[x + 1] = static_cast<std::int16_t>(bgr[3 * x] + 2 * bgr[3 * x + 1] + bgr[3 * x + 2]);
  scratch[0] = scratch[1];
  scratch[width + 1] = scratch[width];
  for (int x = 0; x < width; ++x)
    blurred[x] = static_cast<std::int16_t>(scratch[x] + 2 * scratch[x + 1] + scratch[x + 2]);
}

void BlurAcross(const std::int16_t* above, const std::int16_t* middle, const std::int16_t* below, int width,
                std::int16_t* HWY_RESTRICT blurred) {
  for (int x = 0; x < width; ++x) blurred[x] = static_cast<std::int16_t>(above[x] + 2 * middle[x] + below[x]);
}

void CompareFour(const std::int16_t* centres, const std::ptrdiff_t* offsets, int width,
                 std::uint8_t* HWY_RESTRICT bits) {
  const std::int16_t* a = centres + offsets[0];
  const std::int16_t* b = centres + offsets[1];
  const std::int16_t* c = centres + offsets[2];
  const std::int16_t* d = centres + offsets[3];
  for (int x = 0; x < width; ++x) {
    const auto bit = [centre = centres[x]](std::int16_t other, std::uint16_t value) {
      return static_cast<std::uint16_t>(static_cast<std::int16_t>(centre - other) >> 15 & value);
    };
    bits[x] = static_cast<std::uint8_t>(bit(a[x], 1) | bit(b[x], 2) | bit(c[x], 4) | bit(d[x], 8));
  }
}

/// Each slope spans two pixels, so that the two eyes' sum is four times the true one; on fine texture, less.
constexpr float kSumOverSlope = 3.7F;

/// One step of Lucas and Kanade's method.
void Weigh(const std::int16_t* left, const std::int16_t* right, const std::int16_t* earlier,
           const std::int16_t* later, float gain, int width, Evidence pixels) {
#pragma GCC ivdep
  for (int x = 0; x < width; ++x) {
    const auto slope_in_left = static_cast<float>(left[x + 1] - left[x - 1]);
    const float slope_in_right = gain * static_cast<float>(later[x] - earlier[x]);
    const float sum = slope_in_left + slope_in_right;
    const float difference = slope_in_left - slope_in_right;
    pixels.shared[x] = sum * sum;
    pixels.unshared[x] = difference * difference;
    pixels.moment[x] =
        kSumOverSlope * sum * (gain * static_cast<float>(right[x]) - static_cast<float>(left[x]));
  }
}

void Pool(const std::int16_t* whole_disparities, Evidence nodes, std::ptrdiff_t step, int count,
          Evidence pooled) {
#pragma GCC ivdep
  for (int node = 0; node < count; ++node) {
    float shared = 0;
    float unshared = 0;
    float moment = 0;
    for (int offset = -2; offset <= 2; ++offset) {
      const std::ptrdiff_t other = node + offset * step;
      const int rise = whole_disparities[other] - whole_disparities[node];
      const float weight = rise * rise <= 1 ? 1 : 0;
      shared += weight * nodes.shared[other];
      unshared += weight * nodes.unshared[other];
      moment += weight * nodes.moment[other];
    }
    pooled.shared[node] = shared;
    pooled.unshared[node] = unshared;
    pooled.moment[node] = moment;
  }
}

void Between(const std::uint16_t* first, const std::uint16_t* second, const std::int16_t* first_brightness,
             const std::int16_t* second_brightness, const std::int16_t* brightness, int share, int width,
             std::uint16_t* HWY_RESTRICT between) {
  constexpr int kLargestRiseOnOneSurface = 2 * 256;
  const auto distance = [](auto a, auto b) { return static_cast<decltype(a)>(a > b ? a - b : b - a); };
  for (int x = 0; x < width; ++x) {
    const std::uint16_t from = first[x];
    const std::uint16_t to = second[x];
    const bool one_surface = (from != 0) & (to != 0) & (distance(from, to) <= kLargestRiseOnOneSurface);
    const auto blend = static_cast<std::uint16_t>(
        from + (static_cast<std::int16_t>(to - from) * static_cast<std::int16_t>(share) >> 8));
    const bool like_first =
        distance(brightness[x], first_brightness[x]) <= distance(brightness[x], second_brightness[x]);
    between[x] = one_surface ? blend : like_first ? from : to;
  }
}

RowKernels TheseRowKernels() { return {BlurAlong, BlurAcross, CompareFour, Weigh, Pool, Between}; }

}  // namespace gnomon::stereo::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gnomon::stereo {

HWY_EXPORT(TheseRowKernels);

RowKernels BestRowKernels() { return HWY_DYNAMIC_DISPATCH(TheseRowKernels)(); }

}  // namespace gnomon::stereo
#endif
