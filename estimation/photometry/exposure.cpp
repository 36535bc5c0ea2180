#include "estimation/photometry/exposure.h"

namespace gnomon {
namespace {

constexpr int kCellsBetweenPatches = 6;
constexpr int kPatchWidthPx = 6;

/// A value at each of 24 by 24 pixels, row by row.
std::vector<float> SampleEvenly(cv::Size size, const auto& value_at) {
  constexpr int kPerSide = 24;
  std::vector<float> values;
  for (int row = 0; row < kPerSide; ++row) {
    for (int column = 0; column < kPerSide; ++column)
      values.push_back(value_at(
          {(2 * column + 1) * size.width / (2 * kPerSide), (2 * row + 1) * size.height / (2 * kPerSide)}));
  }
  return values;
}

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
      const auto usable = peak < kClippedLevel &&
                          patch.now.min(patch.before) > kExposure.darkest_useful_level * kPatchWidthPx;
      patch.now = usable.select(patch.now / kPatchWidthPx + background.response().offset(), 0);
      patch.before = patch.before / kPatchWidthPx + background.response().offset();
      patches_.push_back(patch);
    }
  }
}

std::optional<float> ExposureMeter::GainOf(int channel, bool preferred_only, float exponent) {
  const auto counts = [&](const Patch& patch) {
    return patch.now[channel] > 0 && (patch.preferred || !preferred_only);
  };
  values_.clear();
  for (const Patch& patch : patches_) {
    if (counts(patch)) values_.push_back(patch.now[channel] / patch.before[channel]);
  }
  if (values_.size() < kExposure.fewest_patches) return std::nullopt;

  // The median finds the majority, and the mean of its neighbours is the more precise.
  const float median = Median(values_);
  const float reach = 0.05F / exponent * median;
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
  const float exponent = background.response().exponent();
  Exposure exposure;
  for (int channel = 0; channel < 3; ++channel) {
    std::optional<float> gain = GainOf(channel, true, exponent);
    if (!gain) gain = GainOf(channel, false, exponent);
    exposure.gain[channel] = gain.value_or(1);
  }

  values_.clear();
  for (const Patch& patch : patches_) {
    if (patch.now[1] == 0) continue;
    const float predicted =
        (background.plane(1)(patch.pixel) + background.response().offset()) * exposure.gain[1] -
        background.response().offset();
    values_.push_back(std::abs(ToFloat(picture(patch.pixel)[1]) - predicted));
  }
  // Of normal errors, 35 % lie within 0.454 deviations. A low quantile holds in a crowd.
  if (!values_.empty())
    exposure.noise_levels = std::max(kExposure.least_noise_levels, Quantile(values_, 0.35F) / 0.454F);
  return exposure;
}

PictureSummary Summarise(const Background& background) {
  const auto sample = [&](int channel) {
    return SampleEvenly(background.plane(0).size(), [&](cv::Point pixel) {
      return background.Look({pixel, cv::Size(1, 1)}).mean[channel] + 1e-3F;
    });
  };
  std::vector<float> blue = sample(2);
  std::vector<float> green = sample(1);
  const float top = Quantile(std::span(blue).first(blue.size() / 6), 0.75F);
  const float ground = Median(std::span(green).last(green.size() / 2));
  const Eigen::ArrayXf logarithms = Eigen::Map<Eigen::ArrayXf>(green.data(), std::ssize(green)).log();
  return {std::sqrt((logarithms - logarithms.mean()).square().mean()),
          top > kSun.daylit_top_over_ground * ground};
}

bool IsBlind(const cv::Mat3b& picture) {
  std::vector<float> levels =
      SampleEvenly(picture.size(), [&](cv::Point pixel) { return LevelsOf(picture(pixel)).mean(); });
  return Quantile(levels, 0.95F) - Quantile(levels, 0.05F) < kExposure.least_range_levels;
}

}  // namespace gnomon
