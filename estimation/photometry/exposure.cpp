#include "estimation/photometry/exposure.h"

namespace gnomon {
namespace {

constexpr int kCellsBetweenPatches = 6;
constexpr int kPatchWidthPx = 6;
constexpr size_t kFewestPatches = 40;
constexpr float kDarkestUsefulLevel = 4;
/// Rounding to 8 bits and compression leave this much even where the sensor is quiet.
constexpr float kLeastNoiseLevels = 1;

}  // namespace

void ExposureMeter::CollectPatches(const cv::Mat3b& picture, const Background& background,
                                   const cv::Mat1b& preferred) {
  patches_.clear();
  for (int row = kCellsBetweenPatches / 2; row < grid_.cells().height; row += kCellsBetweenPatches) {
    for (int column = row % kCellsBetweenPatches; column < grid_.cells().width;
         column += kCellsBetweenPatches) {
      const cv::Point first = cv::Point(column, row) * grid_.step();
      if (first.x + kPatchWidthPx > picture.cols) break;
      Patch patch{Rgb::Zero(), Rgb::Zero(), first, preferred(row, column) != 0};
      Rgb peak = Rgb::Zero();
      for (cv::Point pixel = first; pixel.x < first.x + kPatchWidthPx; ++pixel.x) {
        const Rgb now = LevelsOf(picture(pixel));
        const Rgb before = background.Levels(pixel);
        patch.now += now;
        patch.before += before;
        peak = peak.max(now).max(before);
      }
      const auto usable =
          peak < kClippedLevel && patch.now.min(patch.before) > kDarkestUsefulLevel * kPatchWidthPx;
      patch.now = usable.select(patch.now / kPatchWidthPx + tone_.offset(), 0);
      patch.before = patch.before / kPatchWidthPx + tone_.offset();
      patches_.push_back(patch);
    }
  }
}

std::optional<float> ExposureMeter::GainOf(int channel, bool preferred_only) {
  const auto counts = [&](const Patch& patch) {
    return patch.now[channel] > 0 && (patch.preferred || !preferred_only);
  };
  values_.clear();
  for (const Patch& patch : patches_) {
    if (counts(patch)) values_.push_back(patch.now[channel] / patch.before[channel]);
  }
  if (values_.size() < kFewestPatches) return std::nullopt;

  // The median finds the majority, and the mean of its neighbours is the more precise.
  const float median = Median(values_);
  const float reach = 0.05F / tone_.exponent() * median;
  float now = 0;
  float before = 0;
  for (const Patch& patch : patches_) {
    if (counts(patch) &&
        std::abs(patch.now[channel] - median * patch.before[channel]) <= reach * patch.before[channel]) {
      now += patch.now[channel];
      before += patch.before[channel];
    }
  }
  return now / before;
}

Exposure ExposureMeter::Measure(const cv::Mat3b& picture, const Background& background,
                                const cv::Mat1b& preferred) {
  CollectPatches(picture, background, preferred);
  Exposure exposure;
  for (int channel = 0; channel < 3; ++channel) {
    std::optional<float> gain = GainOf(channel, true);
    if (!gain) gain = GainOf(channel, false);
    exposure.gain[channel] = gain.value_or(1);
  }

  values_.clear();
  for (const Patch& patch : patches_) {
    if (patch.now[1] == 0) continue;
    const float predicted =
        (background.plane(1)(patch.pixel) + tone_.offset()) * exposure.gain[1] - tone_.offset();
    values_.push_back(std::abs(ToFloat(picture(patch.pixel)[1]) - predicted));
  }
  // Of normal errors, 35 % lie within 0.454 deviations. A low quantile holds in a crowd.
  if (!values_.empty())
    exposure.noise_levels = std::max(kLeastNoiseLevels, Quantile(values_, 0.35F) / 0.454F);
  return exposure;
}

bool IsBlind(const cv::Mat3b& picture) {
  constexpr int kSamplesPerSide = 24;
  constexpr float kLeastRangeLevels = 8;
  std::array<float, static_cast<size_t>(kSamplesPerSide) * kSamplesPerSide> levels{};
  auto* level = levels.begin();
  for (int row = 0; row < kSamplesPerSide; ++row) {
    for (int column = 0; column < kSamplesPerSide; ++column) {
      *level++ = LevelsOf(picture((2 * row + 1) * picture.rows / (2 * kSamplesPerSide),
                                  (2 * column + 1) * picture.cols / (2 * kSamplesPerSide)))
                     .mean();
    }
  }
  return Quantile(levels, 0.95F) - Quantile(levels, 0.05F) < kLeastRangeLevels;
}

}  // namespace gnomon
