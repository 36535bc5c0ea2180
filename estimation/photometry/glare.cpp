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

/// `darkest` and `shade` are over the picture's mean light.
GlarePosterior PosteriorOf(float darkest, float shade) {
  constexpr int kSteps = 64;
  const float most = std::min(darkest, kGlare.most_of_shade * shade);
  const Eigen::ArrayXf glare = Eigen::ArrayXf::LinSpaced(kSteps, 0, most * (1 - 1.0F / kSteps));
  const Eigen::ArrayXf surprise = ((darkest - glare) / (kGlare.darkest_over_shade * (shade - glare))).log() /
                                  kGlare.darkest_deviation_log;
  const Eigen::ArrayXf cost = glare / kGlare.usual + surprise.square() / 2;
  Eigen::Index best = 0;
  const Eigen::ArrayXf weights = (cost.minCoeff(&best) - cost).exp();
  return {glare[best], std::sqrt((weights * (glare - glare[best]).square()).sum() / weights.sum())};
}

}  // namespace

void GlareEstimator::Observe(const cv::Mat3b& picture, const cv::Mat1b& ignore, const ResponseTable& response,
                             float shade, Seconds age, Seconds interval) {
  const Rgb levels = DarkestLevels(picture, ignore);
  // Dark clothes come and go.
  const float rise = BlendFactor(interval, SweepAt(age, kGlare.time_constant) * 4);
  darkest_levels_ = (darkest_levels_.value_or(levels) * (1 - rise) + levels * rise).min(levels);
  const cv::Vec3f mean = MeanLight(picture, response.linear_of_byte()) + cv::Vec3f::all(1e-5F);
  const Rgb darkest = darkest_levels_->unaryExpr([&](float level) {
    return response.Linear(level) + 1e-5F;
  }) / Rgb(mean[2], mean[1], mean[0]);
  const GlarePosterior found = PosteriorOf(darkest.minCoeff(), std::max(shade, 1e-5F) / mean[1]);

  // What deep shadows have shown is kept under a cloud, where little can be told.
  deviation_ = std::hypot(deviation_, kGlare.drift * std::sqrt(HoursOf(interval)));
  const float blend = BlendFactor(interval, SweepAt(age, kGlare.time_constant) / 2) *
                      std::min(1.0F, Square(2 * deviation_ / (found.deviation + 1e-6F)));
  glare_ += blend * (found.mode - glare_);
  deviation_ += blend * (found.deviation - deviation_);
}

}  // namespace gnomon
