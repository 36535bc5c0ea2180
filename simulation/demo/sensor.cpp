#include "simulation/demo/sensor.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace gnomon::demo {
namespace {

constexpr int kLastLevel = 4095;
/// 32 pixel levels, at which the noise still fits 16 bits.
constexpr int kMostDeviation = 32 * 64;
constexpr int kDeviateStarts = 1 << 16;

constexpr float kFullWellElectrons = 8000;
constexpr float kReadNoise = 6e-4F;  ///< Of full scale.

constexpr float kDisparityNoisePx = 0.1F;
constexpr int kBlotchSide = 4;

/// Neighbouring seeds give unrelated sequences.
cv::RNG Generator(std::uint64_t seed) {
  seed = (seed + 1) * 0x9E3779B97F4A7C15U;
  return {seed ^ (seed >> 29)};
}

}  // namespace

DisparityMap ExactDisparity(const cv::Mat1f& depth, double focal_baseline) {
  DisparityMap disparity(depth.size());
  const auto scale = static_cast<float>(focal_baseline * kDisparityUnitsPerPixel);
  for (int y = 0; y < depth.rows; ++y) {
    std::transform(depth[y], depth[y] + depth.cols, disparity[y], [scale](float metres) {
      const float rounded_up = std::min(scale / metres + 0.5F, 65535.0F);
      return static_cast<std::uint16_t>(rounded_up);
    });
  }
  return disparity;
}

Sensor::Sensor(const Response& response, float noise, int columns)
    : noise_(noise), deviates_(static_cast<size_t>(kDeviateStarts + 3 * columns)) {
  for (int level = 0; level <= kLastLevel; ++level) {
    const float root = (static_cast<float>(level) + 0.5F) / kLastLevel;
    const float linear = root * root;
    const float deviation = std::sqrt(linear / kFullWellElectrons + kReadNoise * kReadNoise);
    const float encoded = response.Encode(linear);
    const float spread = level == kLastLevel ? 0 : response.Encode(linear + deviation) - encoded;
    levels_.push_back(cvRound(255 * 64 * encoded) << 16 |
                      std::min(cvRound(255 * 64 * noise * spread), kMostDeviation));
  }
  Generator(0).fill(deviates_, cv::RNG::NORMAL, 0, 256);
}

cv::Mat3b Sensor::Expose(const cv::Mat3f& radiance, const Rgb& gains, std::uint64_t seed) const {
  cv::RNG random = Generator(seed);
  cv::Mat3b picture(radiance.size());
  const int count = 3 * radiance.cols;
  const Eigen::ArrayXf row_gains = gains.replicate(radiance.cols, 1);
  std::vector<int> row(static_cast<size_t>(count));
  cv::Mat3b encoded_row(1, radiance.cols);
  // Three loops, of which the compiler vectorises the first and the last.
  for (int y = 0; y < radiance.rows; ++y) {
    std::transform(
        radiance[y]->val, radiance[y]->val + count, row_gains.data(), row.begin(),
        [](float light, float gain) {
          return static_cast<int>(std::sqrt(std::min(std::max(light * gain, 0.0F), 1.0F)) * kLastLevel);
        });
    for (int& entry : row) entry = levels_.data()[entry];
    std::transform(row.begin(), row.end(), deviates_.begin() + random.uniform(0, kDeviateStarts),
                   encoded_row.ptr(), [](int level, std::int16_t deviate) {
                     const auto mean = static_cast<std::int16_t>(level >> 16);
                     const auto noise =
                         static_cast<std::int16_t>(static_cast<std::int16_t>(level) * deviate >> 8);
                     return static_cast<std::uint8_t>(std::clamp<std::int16_t>(
                         static_cast<std::int16_t>((mean + noise + 32) >> 6), 0, 255));
                   });
    cv::cvtColor(encoded_row, picture.row(y), cv::COLOR_RGB2BGR);
  }
  return picture;
}

DisparityMap Sensor::Measure(const DisparityMap& exact, std::uint64_t seed) const {
  if (noise_ == 0) return exact;
  constexpr int kPixel = 256;
  constexpr int kStep = kPixel / 16;
  const auto deviation = static_cast<int>(noise_ * kDisparityNoisePx * kPixel);
  cv::RNG random = Generator(seed);
  DisparityMap measured(exact.size());
  const std::int16_t* deviates = nullptr;
  for (int y = 0; y < exact.rows; ++y) {
    if (y % kBlotchSide == 0) deviates = deviates_.data() + random.uniform(0, kDeviateStarts);
    const std::uint16_t* in = exact[y];
    std::uint16_t* out = measured[y];
    int leftmost_in_right = exact.cols * kPixel;
    for (int x = exact.cols - 1; x >= 0; --x) {
      const int in_right = x * kPixel - in[x];
      const bool seen = in[x] >= kPixel / 2 && in_right >= 0 && in_right <= leftmost_in_right + kPixel / 2;
      leftmost_in_right = std::min(leftmost_in_right, in_right);
      const int noisy = in[x] + ((deviation * deviates[x / kBlotchSide]) >> 8);
      out[x] = seen ? cv::saturate_cast<std::uint16_t>((noisy + kStep / 2) & -kStep) : 0;
    }
  }
  return measured;
}

}  // namespace gnomon::demo
