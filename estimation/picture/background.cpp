#include "estimation/picture/background.h"

#include <cstring>
#include <opencv2/core.hpp>

namespace gnomon {
namespace {

constexpr float kTicksPerSecond = 100;

/// Quick enough for a cloud's edge, under which shade and sun drift apart by 50 % a second.
constexpr float kCalmTimeConstantS = 0.2F;
/// Beside a mover the ground is dimmed, and that must not be learned as its lit colour.
constexpr float kHeldTimeConstantS = 10;

/// A change of colour must pass this many standard deviations of noise, plus a share of the linear light.
constexpr float kNoiseDeviations = 3;
constexpr float kLeastChange = 0.08F;

constexpr DepthComparison kDepthTolerance{
    .tolerance_px = 0.4F, .tolerance_relative = 0.015F, .calm_rate = 0, .most_support = 32};

// How long a change must hold still before it is the scene.
constexpr float kUncoveredPatienceS = 0.05F;  ///< What lies farther away was only hidden.
constexpr float kAlteredPatienceS = 0.25F;
constexpr float kMoverPatienceS = 30;  ///< Somebody who waits is a mover; a parked car is not.

}  // namespace

Background::Background(const Tone& tone, const Grid& grid, const cv::Mat3b& picture,
                       const DisparityMap& disparity)
    : tone_(tone),
      grid_(grid),
      changes_(picture.size(), 0),
      previous_picture_(picture.clone()),
      history_(picture.total()),
      rates_(static_cast<size_t>(grid.cells().width * grid.step())) {
  for (size_t channel = 0; channel < 3; ++channel) {
    cv::Mat1b bytes;
    cv::extractChannel(picture, bytes, static_cast<int>(2 - channel));
    bytes.convertTo(planes_[channel], CV_32F);
  }
  if (disparity.empty()) return;
  disparity.convertTo(disparity_px_, CV_32F, 1 / kDisparityUnitsPerPixel);
  depth_support_ = (disparity > 0) / 255;
}

void Background::Compare(const cv::Mat3b& picture, const DisparityMap& disparity, const Exposure& exposure,
                         const cv::Mat1b& held, float step_s) {
  const std::uint32_t previous_tick = tick_;
  tick_ += static_cast<std::uint32_t>(std::max(1, Nearest(step_s * kTicksPerSecond)));
  const ColourComparison colours{.gain = {exposure.gain[0], exposure.gain[1], exposure.gain[2]},
                                 .offset = tone_.offset(),
                                 .tolerance_levels = kNoiseDeviations * exposure.noise_levels,
                                 .tolerance_relative = kLeastChange / tone_.exponent()};
  const float calm_rate = std::min(BlendFactor(step_s, kCalmTimeConstantS), 0.6F);
  const float held_rate = std::min(BlendFactor(step_s, kHeldTimeConstantS), calm_rate / 2);
  DepthComparison depths = kDepthTolerance;
  depths.calm_rate = calm_rate;

  recoloured_.clear();
  const auto width = static_cast<size_t>(picture.cols);
  for (int y = 0; y < picture.rows; ++y) {
    if (y % grid_.step() == 0) {
      auto rate = rates_.begin();
      for (const std::uint8_t is_held : std::span(held[y / grid_.step()], static_cast<size_t>(held.cols))) {
        rate = std::fill_n(rate, grid_.step(), is_held != 0 ? held_rate : calm_rate);
      }
    }
    CompareColourRow(picture.ptr(y), rates_.data(), colours, {planes_[0][y], planes_[1][y], planes_[2][y]},
                     changes_[y], width);
    ListRecoloured(y);
    if (has_depth()) {
      CompareDepthRow(disparity[y], rates_.data(), depths, disparity_px_[y], depth_support_[y], changes_[y],
                      width);
    }
  }
  NoteSteadiness(picture, exposure, previous_tick);
}

void Background::ListRecoloured(int y) {
  constexpr int kWord = sizeof(std::uint64_t);
  const std::uint8_t* row = changes_[y];
  for (int first = 0; first < changes_.cols; first += kWord) {
    const int end = std::min(first + kWord, changes_.cols);
    std::uint64_t word = 1;
    if (end - first == kWord) std::memcpy(&word, row + first, kWord);
    if (word == 0) continue;
    for (int x = first; x < end; ++x) {
      if (row[x] != 0) recoloured_.emplace_back(x, y);
    }
  }
}

void Background::NoteSteadiness(const cv::Mat3b& picture, const Exposure& exposure,
                                std::uint32_t previous_tick) {
  const float tolerance = (kNoiseDeviations + 1) * exposure.noise_levels + 2;
  for (const cv::Point pixel : recoloured_) {
    History& history = HistoryOf(pixel);
    const Rgb expected =
        (LevelsOf(previous_picture_(pixel)) + tone_.offset()) * exposure.gain - tone_.offset();
    const bool steady = history.last_recoloured == previous_tick &&
                        (LevelsOf(picture(pixel)) - expected.min(255)).abs().maxCoeff() < tolerance;
    if (!steady) history.steady_since = tick_;
    history.last_recoloured = tick_;
    previous_picture_(pixel) = picture(pixel);
  }
}

float Background::SteadyFor(cv::Point pixel) const {
  return ToFloat(tick_ - history_[Index(pixel)].steady_since) / kTicksPerSecond;
}

float Background::PatienceFor(cv::Point pixel, const Labels& labels) const {
  if (has_depth()) {
    if (labels.Has(pixel, kMover) || labels.Has(pixel, kShadow)) return kMoverPatienceS;
    return (changes_(pixel) & kFarther) != 0 ? kUncoveredPatienceS : kAlteredPatienceS;
  }
  // One picture cannot tell what is in front, so the colour that has been seen for longer is the scene's.
  const History& history = history_[Index(pixel)];
  const float seen_s = ToFloat(history.steady_since - history.adopted) / kTicksPerSecond;
  if (labels.Has(pixel, kShadow)) return std::min(1 + 4 * seen_s, kMoverPatienceS);
  return labels.Has(pixel, kMover) ? std::clamp(seen_s, kAlteredPatienceS, kMoverPatienceS)
                                   : kAlteredPatienceS;
}

void Background::Absorb(const cv::Mat3b& picture, const DisparityMap& disparity, const Labels& labels) {
  for (const cv::Point pixel : recoloured_) {
    const float steady_s = SteadyFor(pixel);
    if (steady_s > 0 && steady_s > PatienceFor(pixel, labels)) {
      Adopt(pixel, picture, disparity);
    }
  }
}

void Background::Adopt(cv::Point pixel, const cv::Mat3b& picture, const DisparityMap& disparity) {
  const Rgb levels = LevelsOf(picture(pixel));
  for (size_t channel = 0; channel < 3; ++channel)
    planes_[channel](pixel) = levels[static_cast<int>(channel)];
  History& history = HistoryOf(pixel);
  history.adopted = history.steady_since;
  if (has_depth() && (changes_(pixel) & (kNearer | kFarther | kNoDepth)) != 0) {
    disparity_px_(pixel) = ToFloat(disparity(pixel)) / kDisparityUnitsPerPixel;
    depth_support_(pixel) = disparity(pixel) > 0 ? 1 : 0;
  }
}

Background::Patch Background::Look(cv::Rect region) const {
  Patch patch;
  for (int channel = 0; channel < 3; ++channel) {
    float sum = 0;
    float peak = 0;
    for (int y = region.y; y < region.y + region.height; ++y) {
      for (const float level : std::span(planes_[static_cast<size_t>(channel)][y] + region.x,
                                         static_cast<size_t>(region.width))) {
        sum += tone_.Linear(level);
        peak = std::max(peak, level);
      }
    }
    patch.mean[channel] = sum / ToFloat(region.area());
    patch.clipped[channel] = peak >= kClippedLevel;
  }
  return patch;
}

cv::Mat3b Background::Picture() const {
  cv::Mat levels;
  cv::merge(std::vector<cv::Mat>{planes_[2], planes_[1], planes_[0]}, levels);
  cv::Mat3b picture;
  levels.convertTo(picture, CV_8U);
  return picture;
}

}  // namespace gnomon
