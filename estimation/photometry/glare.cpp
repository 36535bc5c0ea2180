#include "estimation/photometry/glare.h"

#include <opencv2/imgproc.hpp>

namespace gnomon {
namespace {

/// Of each channel, in squares of pixels that are large enough to average noise and ringing away.
Rgb DarkestLevels(const cv::Mat3b& picture, const cv::Mat1b& ignore) {
  const int side = std::max(kGlare.least_patch_px, picture.cols / kGlare.most_patches_across);
  const cv::Size size(picture.cols / side, picture.rows / side);
  const cv::Rect whole_patches({}, size * side);
  cv::Mat3b patches;
  cv::resize(picture(whole_patches), patches, size, 0, 0, cv::INTER_AREA);
  if (!ignore.empty()) {
    cv::Mat1b ignored;
    cv::resize(ignore(whole_patches) != 0, ignored, size, 0, 0, cv::INTER_AREA);
    patches.setTo(cv::Scalar::all(255), ignored);
  }
  // The picture's rim is often black.
  const cv::Rect inner(1, 1, size.width - 2, size.height - 2);
  cv::reduce(patches(inner), patches, 0, cv::REDUCE_MIN);
  cv::reduce(patches, patches, 1, cv::REDUCE_MIN);
  return LevelsOf(patches(0, 0));
}

struct GlarePosterior {
  float mode = 0;
  float deviation = 0;  ///< About the mode.
};

/// `darkest` and `shade` are over the picture's mean light. The shadows have given `by_shadows` with
/// `variance`.
GlarePosterior PosteriorOf(float darkest, float shade, float by_shadows, float variance) {
  constexpr int kSteps = 64;
  const float most = std::min(darkest, kGlare.most_of_shade * shade);
  const Eigen::ArrayXf glare = Eigen::ArrayXf::LinSpaced(kSteps, 0, most * (1 - 1.0F / kSteps));
  const Eigen::ArrayXf surprise = ((darkest - glare) / (kGlare.darkest_over_shade * (shade - glare))).log() /
                                  kGlare.darkest_deviation_log;
  // Both can fail outright, so their costs are those of Student's distribution with four degrees of freedom.
  const Eigen::ArrayXf cost = glare / kGlare.usual + 2.5F * (1 + surprise.square() / 4).log() +
                              2.5F * (1 + (glare - by_shadows).square() / (4 * variance)).log();
  Eigen::Index best = 0;
  const Eigen::ArrayXf weights = (cost.minCoeff(&best) - cost).exp();
  return {glare[best], std::sqrt((weights * (glare - glare[best]).square()).sum() / weights.sum())};
}

}  // namespace

void GlareEstimator::AddShadows(std::span<const ShadedPoint> points, const Rgb& sky_share, const Rgb& mean,
                                Seconds glance) {
  // Weighted sums of 1, x, y, x x and x y, in each channel.
  std::array<Rgb, 5> sums;
  sums.fill(Rgb::Zero());
  for (const ShadedPoint& point : points) {
    const Rgb x = mean * (1 - sky_share) / (point.sunlit * sky_share).max(1e-5F);
    const Rgb& y = point.share_log;
    const Rgb weight = point.weight / (1 + (y / kGlare.outlier_log).square().square());
    sums[0] += weight;
    sums[1] += weight * x;
    sums[2] += weight * y;
    sums[3] += weight * x * x;
    sums[4] += weight * x * y;
  }
  // Only differences within a frame and a channel count, since the sky's share takes up the rest.
  const float spread = (sums[3] - sums[1].square() / (sums[0] + 1e-6F)).max(0).sum();
  const float covariance = (sums[4] - sums[1] * sums[2] / (sums[0] + 1e-6F)).sum();
  const double kept = 1 - BlendFactor(glance, kGlare.time_constant);
  precision_ = kept * precision_ + spread / Square(kGlare.vote_deviation_log);
  weighted_glare_ =
      kept * weighted_glare_ + (glare_ * spread + covariance) / Square(kGlare.vote_deviation_log);
}

void GlareEstimator::Observe(const cv::Mat3b& picture, const cv::Mat1b& ignore, const ResponseTable& response,
                             float shade, Seconds age, Seconds interval) {
  const Rgb levels = DarkestLevels(picture, ignore);
  // Dark clothes come and go.
  const float rise = BlendFactor(interval, SweepAt(age, kGlare.time_constant) * 4);
  darkest_levels_ = (darkest_levels_.value_or(levels) * (1 - rise) + levels * rise).min(levels);
  const Rgb mean = response.MeanLight(picture) + 1e-5F;
  const Rgb darkest =
      darkest_levels_->unaryExpr([&](float level) { return response.Linear(level) + 1e-5F; }) / mean;
  const float shade_over_mean = std::max(shade, 1e-5F) / mean[1];
  const GlarePosterior found = PosteriorOf(
      darkest.minCoeff(), shade_over_mean, ToFloat(weighted_glare_ / (precision_ + 1e-9)),
      ToFloat(1 / (precision_ + 1e-9)) + Square(kGlare.regression_bias_of_shade * shade_over_mean));

  // What deep shadows have shown is kept under a cloud, where little can be told.
  deviation_ = std::hypot(deviation_, kGlare.drift * std::sqrt(HoursOf(interval)));
  const float blend = BlendFactor(interval, SweepAt(age, kGlare.time_constant) / 4) *
                      std::min(1.0F, Square(2 * deviation_ / (found.deviation + 1e-6F)));
  glare_ += blend * (found.mode - glare_);
  deviation_ += blend * (found.deviation - deviation_);
}

}  // namespace gnomon
