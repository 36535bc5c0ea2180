#include "service/pipeline/light_track.h"

#include <algorithm>

namespace gnomon {
namespace {

enum TrackColumn { kGroundColumn, kAlbedoColumn, kShareColumn, kShapeColumn };

/// The ground's brightness is seen, and is followed closely. The light's make-up changes slowly unless the
/// picture changes. The ground's albedo does not change at all: only what is known of it does.
constexpr float kGroundTimeConstantS = 0.3F;
constexpr float kShareTimeConstantS = 3;
constexpr float kAlbedoTimeConstantS = 20;
/// A change of the picture's brightness by this much in one frame parts the light before it from that after.
constexpr float kPartingChangeLog = 0.05F;
constexpr float kNeverParting = std::numeric_limits<float>::infinity();
constexpr float kLeastAlbedo = 1e-3F;

/// Estimates count for less while the estimator is still learning the scene.
constexpr float kLearningS = 10;
/// Narrower error bars than this do not make an estimate count for more.
constexpr float kNarrowestBarsLog = 0.2F;

constexpr float kSunlitGrey = 0.3F;  ///< The light of the grey by which units are compared.
constexpr float kSunlessShare = 0.95F;
constexpr float kLowestSunUp = 0.02F;

Rgb RgbOfBgr(const cv::Vec3f& bgr) { return {bgr[2], bgr[1], bgr[0]}; }

std::vector<Rgb> BlockMeans(const cv::Mat3b& picture) {
  constexpr int kBlocksASide = 12;
  constexpr int kSamplesASide = 5;
  constexpr int kSide = kBlocksASide * kSamplesASide;
  std::vector<Rgb> means(std::size_t{kBlocksASide} * kBlocksASide, Rgb::Zero());
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; ++column) {
      const int block = row / kSamplesASide * kBlocksASide + column / kSamplesASide;
      means[static_cast<std::size_t>(block)] +=
          RgbOfBgr(picture((2 * row + 1) * picture.rows / (2 * kSide),
                           (2 * column + 1) * picture.cols / (2 * kSide))) /
          (255 * kSamplesASide * kSamplesASide);
    }
  }
  return means;
}

/// The median block's change, which what moves through the picture does not sway.
Rgb ChangeLog(const std::vector<Rgb>& before, const std::vector<Rgb>& now, const Response& response) {
  Rgb change = Rgb::Zero();
  for (int c = 0; c < 3; ++c) {
    std::vector<float> ratios;
    for (std::size_t i = 0; i < before.size(); ++i) {
      const auto [low, high] = std::minmax(before[i][c], now[i][c]);
      if (low > 0.05F && high < 0.95F)
        ratios.push_back((response.Decode(now[i][c]) + 1e-4F) / (response.Decode(before[i][c]) + 1e-4F));
    }
    if (ratios.empty()) continue;
    const auto middle = ratios.begin() + std::ssize(ratios) / 2;
    std::ranges::nth_element(ratios, middle);
    change[c] = std::log(*middle);
  }
  return change;
}

float SunUp(const Estimate& estimate) {
  return estimate.sun_direction ? std::max(DirectionInWorld(*estimate.sun_direction).z(), 0.0F) : 0;
}

}  // namespace

void LightTrack::Add(const cv::Mat3b& picture, const Estimate& estimate, const CameraModel& camera) {
  const Response& response = camera.response;
  Entry entry{.frame = estimate.frame,
              .time_s = std::chrono::duration<float>(estimate.moment.elapsed).count()};
  const std::vector<Rgb> before = std::exchange(blocks_, BlockMeans(picture));
  if (!entries_.empty()) entry.gain_log = entries_.back().gain_log + ChangeLog(before, blocks_, response);
  if (estimate.light && estimate.status != LightStatus::kStale) {
    const Rgb level = estimate.light->OnLevelGround(SunUp(estimate)).max(1e-6F);
    const Rgb share = (estimate.light->sky / level).max(1e-3F);
    const Rgb ground = estimate.ground_radiance.value_or(Rgb::Zero());
    const SkyShape shape = estimate.sky_shape.value_or(SkyShape());
    entry.values << Rgb::Zero(), (kPi * ground / level).max(kLeastAlbedo).log(), share.log(), shape.aureole,
        shape.horizon, shape.corona;

    // The estimate was made on the ground, so that is the grey, unless it is nearly clipped or black.
    const Rgb grey = level / level.maxCoeff() *
                     (ground.maxCoeff() > 0.01F ? std::min(ground.maxCoeff(), 0.7F) : kSunlitGrey);
    const Rgb mean = RgbOfBgr(MeanLight(picture, response.DecodingTable()));
    entry.grey_albedo = grey[1] / level[1];
    entry.seen << grey + camera.glare * mean, grey * share + camera.glare * mean, mean;
    entry.seen = entry.seen.unaryExpr([&](float light) { return response.Encode(light); });

    const float bars =
        std::max(std::log(estimate.uncertainty.value_or(Uncertainty()).shadow), kNarrowestBarsLog);
    const float age_s = entries_.empty() ? 0 : entry.time_s - entries_.front().time_s;
    entry.weight = std::pow(std::clamp(age_s / kLearningS, 1e-3F, 1.0F) / bars, 2.0F);
    has_light_ = true;
  }
  entries_.push_back(entry);
}

void LightTrack::SmoothColumns(int first, int count, float time_constant_s, float parting_log) {
  struct Mean {
    Values values = Values::Zero();
    double weight = 0;

    void Add(const Values& more, double more_weight) {
      weight += more_weight;
      if (more_weight > 0) values += (more - values) * static_cast<float>(more_weight / weight);
    }
  };
  const auto carry = [&](const Entry& from, const Entry& to, Mean& mean) {
    constexpr double kFaintest = 1e-30;  // It still reaches frames that have no light of their own.
    const double parting = ((to.gain_log - from.gain_log) / parting_log).square().mean();
    if (mean.weight > 0)
      mean.weight = std::max(
          mean.weight * std::exp(-std::abs(to.time_s - from.time_s) / time_constant_s - parting), kFaintest);
  };
  std::vector<Mean> earlier(entries_.size());
  for (std::size_t i = 1; i < entries_.size(); ++i) {
    earlier[i] = earlier[i - 1];
    earlier[i].Add(entries_[i - 1].values, entries_[i - 1].weight);
    carry(entries_[i - 1], entries_[i], earlier[i]);
  }
  Mean later;
  for (std::size_t i = entries_.size(); i-- > 0;) {
    later.Add(entries_[i].values, entries_[i].weight);
    earlier[i].Add(later.values, later.weight);
    entries_[i].values.middleCols(first, count) = earlier[i].values.middleCols(first, count);
    if (i > 0) carry(entries_[i], entries_[i - 1], later);
  }
}

void LightTrack::Smooth(const CameraModel& camera) {
  for (Entry& entry : entries_) {
    if (entry.weight == 0) continue;
    const Eigen::Array33f light =
        entry.seen.unaryExpr([&](float value) { return camera.response.Decode(value); });
    const Rgb sunlit = (light.col(0) - camera.glare * light.col(2)).max(1e-6F);
    entry.values.col(kGroundColumn) =
        (sunlit / entry.grey_albedo).log() + entry.values.col(kAlbedoColumn) - entry.gain_log;
    entry.values.col(kShareColumn) =
        ((light.col(1) - camera.glare * light.col(2)) / sunlit).max(1e-3F).min(1).log();
  }
  SmoothColumns(kGroundColumn, 1, kGroundTimeConstantS, kPartingChangeLog);
  SmoothColumns(kAlbedoColumn, 1, kAlbedoTimeConstantS, kNeverParting);
  SmoothColumns(kShareColumn, int{Values::ColsAtCompileTime} - kShareColumn, kShareTimeConstantS,
                kPartingChangeLog);
}

void LightTrack::Revise(Estimate& estimate) const {
  const auto entry = std::ranges::lower_bound(entries_, estimate.frame, {}, &Entry::frame);
  if (!has_light_ || entry == entries_.end()) return;
  const Values& values = entry->values;
  const Rgb level = (values.col(kGroundColumn) - values.col(kAlbedoColumn) + entry->gain_log).exp();
  Rgb share = values.col(kShareColumn).exp();
  if (share.minCoeff() > kSunlessShare || SunUp(estimate) < kLowestSunUp) share.setOnes();
  estimate.light = {.sun = level * (1 - share).max(0) / std::max(SunUp(estimate), kLowestSunUp),
                    .sky = level * share};
  estimate.shadow = share;
  estimate.ground_radiance = values.col(kAlbedoColumn).exp() * level / kPi;
  estimate.sky_shape = {values.col(kShapeColumn), values.col(kShapeColumn + 1), values.col(kShapeColumn + 2)};
}

}  // namespace gnomon
