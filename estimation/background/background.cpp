#include "estimation/background/background.h"

#include <bit>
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

constexpr float kMostDepthSupport = 24;
/// After the first frames, a row's disparity is averaged in one frame of this many.
constexpr std::uint32_t kFramesPerDepthAverage = 6;
constexpr std::uint32_t kFirstFrames = 14;
/// Movers and shadows have long to wait, so they are looked at in one frame of this many.
constexpr std::uint32_t kFramesPerPatientLook = 8;

// How long a change must hold still before it is the scene.
constexpr float kUncoveredTimeoutS = 0.05F;  ///< What lies farther away was only hidden.
constexpr float kAlteredTimeoutS = 0.25F;
constexpr float kUncastShadowTimeoutS = 1;  ///< Its caster is out of view, or it is a still shadow.
constexpr float kMoverTimeoutS = 30;        ///< Somebody who waits is a mover; a parked car is not.

}  // namespace

Background::Background(const ResponseTable& tone, const Grid& grid, const cv::Mat3b& picture,
                       const DisparityMap& disparity)
    : tone_(tone),
      grid_(grid),
      changes_(picture.size(), 0),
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
  ++frame_;
  tick_ += static_cast<std::uint32_t>(std::max(1, Nearest(step_s * kTicksPerSecond)));
  const ColourComparison colours{.gain = {exposure.gain[0], exposure.gain[1], exposure.gain[2]},
                                 .offset = tone_.offset(),
                                 .tolerance_levels = kNoiseDeviations * exposure.noise_levels,
                                 .tolerance_relative = kLeastChange / tone_.exponent()};
  const float calm_rate = std::min(BlendFactor(step_s, kCalmTimeConstantS), 0.6F);
  const float held_rate = std::min(BlendFactor(step_s, kHeldTimeConstantS), calm_rate / 2);
  const DepthComparison depths{kDepthTolerancePx, kDepthToleranceRelative, calm_rate, kMostDepthSupport};

  recoloured_.clear();
  const auto width = static_cast<size_t>(picture.cols);
  for (int y = 0; y < picture.rows; ++y) {
    if (y % grid_.step() == 0) {
      const std::uint8_t* row = held[y / grid_.step()];
      std::ranges::fill(rates_, calm_rate);
      for (int x = 0; x < held.cols; ++x) {
        if (row[x] != 0) std::fill_n(rates_.begin() + x * grid_.step(), grid_.step(), held_rate);
      }
    }
    CompareColourRow(picture.ptr(y), rates_.data(), colours, {planes_[0][y], planes_[1][y], planes_[2][y]},
                     changes_[y], width);
    ListRecoloured(y);
    if (has_depth() &&
        (frame_ <= kFirstFrames || (frame_ + static_cast<std::uint32_t>(y)) % kFramesPerDepthAverage == 0)) {
      AverageDepthRow(disparity[y], rates_.data(), depths, disparity_px_[y], depth_support_[y], changes_[y],
                      width);
    }
  }
}

void Background::ListRecoloured(int y) {
  constexpr int kWord = sizeof(std::uint64_t);
  const std::uint8_t* row = changes_[y];
  const int width = changes_.cols;
  int x = 0;
  for (; x + kWord <= width; x += kWord) {
    std::uint64_t word = 0;
    std::memcpy(&word, row + x, kWord);
    for (word &= 0x0101010101010101ULL * kRecoloured; word != 0; word &= word - 1) {
      recoloured_.emplace_back(x + std::countr_zero(word) / 8, y);
    }
  }
  for (; x < width; ++x) {
    if (row[x] != 0) recoloured_.emplace_back(x, y);
  }
}

float Background::TimeoutFor(cv::Point pixel, const History& history, const DisparityMap& disparity,
                             const Labels& labels) const {
  if (has_depth()) {
    if (labels.Has(pixel, kMover) || labels.Has(pixel, kProposed)) return kMoverTimeoutS;
    if (labels.Has(pixel, kShadow)) return kUncastShadowTimeoutS;
    return CompareDepth(pixel, disparity) == DepthChange::kFarther ? kUncoveredTimeoutS : kAlteredTimeoutS;
  }
  // One picture cannot tell what is in front, so the colour that has been seen for longer is the scene's.
  const float seen_s = ToFloat(history.steady_since - history.adopted) / kTicksPerSecond;
  if (labels.Has(pixel, kShadow)) return std::min(1 + 4 * seen_s, kMoverTimeoutS);
  return labels.Has(pixel, kMover) ? std::clamp(seen_s, kAlteredTimeoutS, kMoverTimeoutS) : kAlteredTimeoutS;
}

void Background::Absorb(const cv::Mat3b& picture, const DisparityMap& disparity, const Labels& labels,
                        float noise_levels, bool light_is_steady) {
  moved_cells_.clear();
  const bool has_depth = this->has_depth();
  // Without depth, what a cloud has changed cannot be told from a mover, and there is far more of it.
  const float most_timeout_s = has_depth || light_is_steady ? kMoverTimeoutS : kAlteredTimeoutS;
  const int tolerance = Nearest((kNoiseDeviations + 1) * noise_levels + 2);
  for (const cv::Point pixel : recoloured_) {
    const bool patient = has_depth && labels.Has(pixel, static_cast<Label>(kMover | kProposed));
    if (patient && (frame_ + static_cast<std::uint32_t>(pixel.y)) % kFramesPerPatientLook != 0) continue;

    History& history = HistoryOf(pixel);
    __builtin_prefetch(&HistoryOf({pixel.x, std::min(pixel.y + 1, changes_.rows - 1)}));
    const cv::Vec3b& colour = picture(pixel);
    const std::uint32_t frames_ago = frame_ - history.frame;

    const bool steady =
        frames_ago <= (patient ? kFramesPerPatientLook : 1) &&
        std::max({std::abs(colour[0] - history.colour[0]), std::abs(colour[1] - history.colour[1]),
                  std::abs(colour[2] - history.colour[2])}) < tolerance;
    history.colour = colour;
    history.frame = frame_;
    if (!steady) {
      history.steady_since = tick_;
    } else if (ToFloat(tick_ - history.steady_since) >
               kTicksPerSecond * std::min(most_timeout_s, TimeoutFor(pixel, history, disparity, labels))) {
      history.adopted = history.steady_since;
      Adopt(pixel, picture, disparity);
    }
  }
}

void Background::Adopt(cv::Point pixel, const cv::Mat3b& picture, const DisparityMap& disparity) {
  const Rgb levels = LevelsOf(picture(pixel));
  for (size_t channel = 0; channel < 3; ++channel)
    planes_[channel](pixel) = levels[static_cast<int>(channel)];
  if (has_depth() && CompareDepth(pixel, disparity) != DepthChange::kSame) {
    disparity_px_(pixel) = ToFloat(disparity(pixel)) / kDisparityUnitsPerPixel;
    depth_support_(pixel) = disparity(pixel) > 0 ? 1 : 0;
    const cv::Point cell = grid_.CellOf(pixel);
    if (pixel == grid_.MiddleOf(cell)) moved_cells_.push_back(cell);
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

DisparityMap Background::Disparity() const {
  DisparityMap disparity;
  if (has_depth()) disparity_px_.convertTo(disparity, CV_16U, kDisparityUnitsPerPixel);
  return disparity;
}

cv::Mat3b Background::Picture() const {
  cv::Mat levels;
  cv::merge(std::vector<cv::Mat>{planes_[2], planes_[1], planes_[0]}, levels);
  cv::Mat3b picture;
  levels.convertTo(picture, CV_8U);
  return picture;
}

}  // namespace gnomon
