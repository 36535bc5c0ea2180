#include "estimation/background/background.h"

#include <bit>
#include <cstring>
#include <opencv2/core.hpp>

#include "estimation/background/difference.h"

namespace gnomon {
namespace {

/// Once the scene is no longer young, a row's disparity is averaged in one look of this many.
constexpr std::uint32_t kLooksPerDepthAverage = 4;
/// Movers and shadows have long to wait, so they are looked at one time in this many.
constexpr std::uint32_t kLooksPerPatientLook = 4;

/// Spreads one of two rates over the pixels of a row of cells.
void RatesOfRow(const std::uint8_t* held, int step_px, float calm_rate, float held_rate,
                std::vector<float>& rates) {
  std::ranges::fill(rates, calm_rate);
  for (auto rate = rates.begin(); rate != rates.end(); rate += step_px, ++held) {
    if (*held != 0) std::fill_n(rate, step_px, held_rate);
  }
}

void ListRecoloured(int y, Changes& changes) {
  constexpr int kWord = sizeof(std::uint64_t);
  const std::uint8_t* row = changes.bits[y];
  const int width = changes.bits.cols;
  int x = 0;
  for (; x + kWord <= width; x += kWord) {
    std::uint64_t word = 0;
    std::memcpy(&word, row + x, kWord);
    for (word &= 0x0101010101010101ULL * kRecoloured; word != 0; word &= word - 1)
      changes.pixels.emplace_back(x + std::countr_zero(word) / 8, y);
  }
  for (; x < width; ++x) {
    if (row[x] != 0) changes.pixels.emplace_back(x, y);
  }
}

}  // namespace

Background::Background(const ResponseTable& response, const Grid& grid, const cv::Mat3b& picture,
                       const DisparityMap& disparity)
    : response_(response),
      grid_(grid),
      held_cells_(grid.cells(), 0),
      best_mover_distance_(grid.cells(), 0),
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

Changes Background::CompareRows(const cv::Mat3b& picture, const Exposure& exposure,
                                const auto& row_at) const {
  const ColourComparison colours{.gain = {exposure.gain[0], exposure.gain[1], exposure.gain[2]},
                                 .offset = response_.offset(),
                                 .tolerance_levels = kBackground.noise_deviations * exposure.noise_levels,
                                 .tolerance_relative = kBackground.least_change_log / response_.exponent()};
  Changes changes{cv::Mat1b(picture.size()), {}};
  changes.pixels.reserve(picture.total() / 8);
  for (int y = 0; y < picture.rows; ++y) {
    CompareColourRow(picture.ptr(y), rates_.data(), colours, row_at(y), changes.bits[y],
                     static_cast<size_t>(picture.cols));
    ListRecoloured(y, changes);
  }
  return changes;
}

Changes Background::Compare(const cv::Mat3b& picture, const Exposure& exposure, Seconds step) {
  const float calm_rate = std::min(BlendFactor(step, kBackground.calm_time_constant), 0.6F);
  const float held_rate = std::min(BlendFactor(step, kBackground.held_time_constant), calm_rate / 2);
  return CompareRows(picture, exposure, [&](int y) {
    if (y % grid_.step() == 0)
      RatesOfRow(held_cells_[y / grid_.step()], grid_.step(), calm_rate, held_rate, rates_);
    return std::array{planes_[0][y], planes_[1][y], planes_[2][y]};
  });
}

Changes Background::CompareWithoutLearning(const cv::Mat3b& picture, const Exposure& exposure) const {
  cv::Mat1f copy(3, picture.cols);
  return CompareRows(picture, exposure, [&](int y) {
    for (int channel = 0; channel < 3; ++channel)
      std::copy_n(planes_[static_cast<size_t>(channel)][y], copy.cols, copy[channel]);
    return std::array{copy[0], copy[1], copy[2]};
  });
}

void Background::AverageDepth(const DisparityMap& disparity, const Changes& changes, bool all_rows) {
  const DepthComparison depths{kBackground.depth_tolerance_px, kBackground.depth_tolerance_relative, 1,
                               kBackground.most_depth_support};
  for (int y = 0; y < disparity.rows; ++y) {
    if (!all_rows && (look_ + static_cast<std::uint32_t>(y)) % kLooksPerDepthAverage != 0) continue;
    RatesOfRow(held_cells_[y / grid_.step()], grid_.step(), 1, 0, rates_);
    AverageDepthRow(disparity[y], rates_.data(), depths, disparity_px_[y], depth_support_[y], changes.bits[y],
                    static_cast<size_t>(disparity.cols));
  }
}

void Background::HoldNearMovers(const cv::Mat1b& mover_distance, const cv::Mat1b& lit_cells,
                                Seconds interval) {
  const float memory =
      age_ < kTiming.quickest_sweep ? 0 : 1 - BlendFactor(interval, kBackground.nearness_memory);
  const std::uint8_t* lit = lit_cells[0];
  const std::uint8_t* distance = mover_distance[0];
  float* best = best_mover_distance_[0];
  std::uint8_t* held = held_cells_[0];
  const std::uint8_t may_be_ground = has_depth() ? 0 : 255;
  for (size_t i = 0, count = grid_.CellCount(); i < count; ++i) {
    const float now = ToFloat(std::min<int>(distance[i], kBackground.dimming_reach_cells));
    best[i] = std::max(best[i] * memory, now);
    held[i] = (lit[i] | may_be_ground) & (now < std::max(2.0F, 0.85F * best[i]) ? 255 : 0);
  }
}

Seconds Background::HiddenFor(cv::Point pixel, Seconds age) const {
  const History& history = history_[IndexOf(pixel)];
  const bool continues = look_ - history.look < (has_depth() ? kLooksPerPatientLook : 1);
  return continues ? TicksOf(age) - history.changed_since : Ticks();
}

Seconds Background::DelayFor(cv::Point pixel, const History& history, const DisparityMap& disparity,
                             const Labels& labels) const {
  if (has_depth()) {
    if (labels.Has(pixel, kMover) || labels.Has(pixel, kProposed)) return kBackground.mover_delay;
    if (labels.Has(pixel, kShadow)) return kBackground.uncast_shadow_delay;
    return CompareDepth(pixel, disparity) == DepthChange::kFarther ? kBackground.uncovered_delay
                                                                   : kBackground.altered_delay;
  }
  // One picture cannot tell what is in front, so the colour that has been seen for longer is the scene's.
  const Seconds seen = history.steady_since - history.adopted;
  return labels.Has(pixel, static_cast<Label>(kMover | kShadow))
             ? std::min(kBackground.uncast_shadow_delay + seen, kBackground.mover_delay)
             : kBackground.altered_delay;
}

std::vector<cv::Point> Background::Absorb(const Difference& difference, const Labels& labels, Seconds age,
                                          bool light_is_changing) {
  ++look_;
  age_ = age;
  const Ticks now = TicksOf(age);
  const bool has_depth = this->has_depth();
  if (has_depth) AverageDepth(difference.disparity, difference.changes, IsYoung(age));
  // Without depth, what a cloud has changed may be taken for a mover, and there is far more of it.
  const Seconds longest =
      has_depth || !light_is_changing ? kBackground.mover_delay : kBackground.altered_delay;
  const int tolerance = Nearest((kBackground.noise_deviations + 1) * difference.noise_levels + 2);
  std::vector<cv::Point> moved_cells;
  for (const cv::Point pixel : difference.changes.pixels) {
    const bool patient = has_depth && labels.Has(pixel, static_cast<Label>(kMover | kProposed));
    if (patient && (look_ + static_cast<std::uint32_t>(pixel.y)) % kLooksPerPatientLook != 0) continue;

    History& history = history_[IndexOf(pixel)];
    __builtin_prefetch(&history_[IndexOf({pixel.x, std::min(pixel.y + 1, grid_.picture().height - 1)})]);
    const cv::Vec3b& colour = difference.picture(pixel);
    const bool continues = look_ - history.look <= (patient ? kLooksPerPatientLook : 1);
    const bool steady = continues && std::max({std::abs(colour[0] - history.colour[0]),
                                               std::abs(colour[1] - history.colour[1]),
                                               std::abs(colour[2] - history.colour[2])}) < tolerance;
    if (!continues) history.changed_since = now;
    history.colour = colour;
    history.look = look_;
    if (!steady) {
      history.steady_since = now;
    } else if (now - history.steady_since >
               std::min(longest, DelayFor(pixel, history, difference.disparity, labels))) {
      history.adopted = history.steady_since;
      Adopt(pixel, difference.picture, difference.disparity, moved_cells);
    }
  }
  return moved_cells;
}

void Background::Adopt(cv::Point pixel, const cv::Mat3b& picture, const DisparityMap& disparity,
                       std::vector<cv::Point>& moved_cells) {
  const Rgb levels = LevelsOf(picture(pixel));
  for (size_t channel = 0; channel < 3; ++channel)
    planes_[channel](pixel) = levels[static_cast<int>(channel)];
  if (has_depth() && CompareDepth(pixel, disparity) != DepthChange::kSame) {
    disparity_px_(pixel) = ToFloat(disparity(pixel)) / kDisparityUnitsPerPixel;
    depth_support_(pixel) = disparity(pixel) > 0 ? 1 : 0;
    const cv::Point cell = grid_.CellOf(pixel);
    if (pixel == grid_.MiddleOf(cell)) moved_cells.push_back(cell);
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
        sum += response_.Linear(level);
        peak = std::max(peak, level);
      }
    }
    patch.mean[channel] = sum / ToFloat(region.area());
    patch.clipped[channel] = peak >= kClippedLevel;
  }
  patch.mean = response_.Unveiled(patch.mean);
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
