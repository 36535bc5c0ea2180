#include "camera/tone/response_fit.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "base/fail.h"
#include "base/picture_size.h"

namespace gnomon {
namespace {

// What is fitted is this root of the light. It is nearly straight for any camera, so a smooth one is a fair
// guess between the measurements, and a ratio of light is a linear equation in it.
constexpr double kRoot = 1 / 2.4;
constexpr int kLevelsPerKnot = 5;
constexpr int kKnots = 255 / kLevelsPerKnot + 1;

// Of the squared bends, against the mean squared misfit. Exposures a stop apart cannot see a ripple of one
// stop, and this keeps that out.
constexpr double kSmoothness = 0.005;

constexpr double kUsualMisfit = 1.5 / 255;  // Pairs that miss by much more show something else.
constexpr double kWorstErrorLevels = 2;
constexpr double kNoiseFloorLevel = 2;
constexpr double kClippingMarginLevels = 5;

// From shade to sunlit ground.
constexpr double kShadeLevel = 70;
constexpr double kSunlitLevel = 160;

struct LevelPair {
  double dark;
  double bright;
  double ratio;  // Of their light.
};

using KnotVector = cv::Matx<double, kKnots, 1>;

KnotVector KnotShares(double level) {
  const double place = std::clamp(level, 0.0, 255.0) / kLevelsPerKnot;
  const int below = std::min(static_cast<int>(place), kKnots - 2);
  KnotVector shares;
  shares(below) = below + 1 - place;
  shares(below + 1) = place - below;
  return shares;
}

KnotVector EquationOf(const LevelPair& pair) {
  return KnotShares(pair.bright) * std::pow(pair.ratio, -kRoot) - KnotShares(pair.dark);
}

// Least squares, weighted anew by each round's misfits.
KnotVector FitKnots(const std::vector<LevelPair>& pairs) {
  constexpr int kRounds = 6;
  const KnotVector middle = KnotShares(127.5);
  cv::Mat1d prior = cv::Mat1d(middle * middle.t());
  for (int knot = 1; knot + 1 < kKnots; ++knot) {
    const cv::Matx31d bend(1, -2, 1);
    prior(cv::Rect(knot - 1, knot - 1, 3, 3)) += cv::Mat1d(kSmoothness * bend * bend.t());
  }
  KnotVector knots;
  for (int round = 0; round < kRounds; ++round) {
    cv::Mat1d normal = prior.clone();
    for (const LevelPair& pair : pairs) {
      const KnotVector equation = EquationOf(pair);
      const double weight = 1 / (1 + std::pow(equation.dot(knots) / kUsualMisfit, 2));
      normal += cv::Mat1d(equation * (weight / static_cast<double>(pairs.size())) * equation.t());
    }
    cv::solve(normal, middle * 0.5, knots, cv::DECOMP_CHOLESKY);
  }
  return knots;
}

MeasuredResponse FitResponse(const std::vector<LevelPair>& pairs, std::string_view remedy) {
  MeasuredResponse result{.response = {}, .darkest_level = 255};
  for (const LevelPair& pair : pairs) {
    result.darkest_level = std::min(result.darkest_level, pair.dark);
    result.brightest_level = std::max(result.brightest_level, pair.bright);
  }
  if (result.darkest_level > kShadeLevel || result.brightest_level < kSunlitLevel) {
    Fail(
        "the values that are neither black nor clipped must reach from under {} to over {}; change the "
        "exposure",
        kShadeLevel, kSunlitLevel);
  }
  const KnotVector knots = FitKnots(pairs);
  std::vector<float> table;
  double root = 0;
  for (int level = 0; level < 256; ++level) {
    root = std::max(root, KnotShares(level).dot(knots));
    table.push_back(static_cast<float>(std::pow(root, 1 / kRoot)));
  }
  for (float& light : table) light /= std::max(table.back(), 1e-9F);
  result.response = Response::Table(std::move(table));

  std::vector<double> errors;
  for (const LevelPair& pair : pairs) {
    const float light = result.response.Decode(static_cast<float>(pair.bright / 255));
    errors.push_back(
        std::abs(255 * result.response.Encode(light / static_cast<float>(pair.ratio)) - pair.dark));
  }
  std::ranges::sort(errors);
  result.error_levels = errors[errors.size() / 2];
  // From a linear sensor to a log curve. Outside that, the ratios were not as given.
  const float gamma = result.response.NearestGamma();
  if (!(result.error_levels <= kWorstErrorLevels && gamma > 0.7F && gamma < 6))
    Fail("the values fit no tone curve (error {:.1f} levels, gamma {:.1f}); {}", result.error_levels, gamma,
         remedy);
  return result;
}

}  // namespace

LevelHistogram::LevelHistogram(const cv::Mat3b& picture) {
  for (int y = 0; y < picture.rows; ++y) {
    for (const cv::Vec3b& bgr : std::span(picture[y], static_cast<size_t>(picture.cols))) {
      for (size_t channel = 0; channel < 3; ++channel) ++shares_up_to_[channel][bgr.val[channel]];
    }
  }
  for (std::array<double, 256>& shares : shares_up_to_) {
    double count = 0;
    for (double& share : shares) share = (count += share) / static_cast<double>(picture.total());
  }
}

double LevelHistogram::Quantile(double share, int channel) const {
  const std::array<double, 256>& shares = shares_up_to_[static_cast<size_t>(channel)];
  const auto* const level = std::lower_bound(shares.begin(), shares.end() - 1, share);
  const double before = level == shares.begin() ? 0 : level[-1];
  return static_cast<double>(level - shares.begin()) - 0.5 + (share - before) / (*level - before);
}

double LevelHistogram::DistanceTo(const LevelHistogram& other) const {
  double sum = 0;
  for (int tenths = 1; tenths < 10; ++tenths)
    sum += std::abs(Quantile(tenths / 10.0) - other.Quantile(tenths / 10.0));
  return sum / 9;
}

MeasuredResponse ResponseFromBracket(std::vector<BracketedPicture> pictures) {
  constexpr double kLeastStep = 1.1;
  constexpr int kQuantiles = 40;
  std::ranges::sort(pictures, {}, &BracketedPicture::exposure);
  const auto is_repeat = [](const BracketedPicture& a, const BracketedPicture& b) {
    return b.exposure < kLeastStep * a.exposure;
  };
  pictures.erase(std::unique(pictures.begin(), pictures.end(), is_repeat), pictures.end());
  if (pictures.size() < 3) Fail("a bracket needs 3 different exposures, and this has {}", pictures.size());

  std::vector<LevelPair> pairs;
  for (int channel = 0; channel < 3; ++channel) {
    // Not every camera clips at 255.
    const double clipped = pictures.back().levels.Quantile(0.999, channel) - kClippingMarginLevels;
    for (size_t index = 1; index < pictures.size(); ++index) {
      const BracketedPicture& darker = pictures[index - 1];
      const BracketedPicture& brighter = pictures[index];
      for (int quantile = 1; quantile < kQuantiles; ++quantile) {
        const double share = static_cast<double>(quantile) / kQuantiles;
        const LevelPair pair = {darker.levels.Quantile(share, channel),
                                brighter.levels.Quantile(share, channel),
                                brighter.exposure / darker.exposure};
        if (pair.dark > kNoiseFloorLevel && pair.bright < clipped) pairs.push_back(pair);
      }
    }
  }
  return FitResponse(pairs,
                     "keep the view, the light and all other settings the same, and check the exposures");
}

MeasuredResponse ResponseFromGreyScale(const cv::Mat3b& picture, cv::Point first, cv::Point last,
                                       std::vector<double> albedos) {
  constexpr size_t kFewestPatches = 4;
  constexpr double kMostGrainLevels = 12;
  if (albedos.size() < kFewestPatches) Fail("a grey scale needs {} patches or more", kFewestPatches);
  const cv::Rect whole({}, picture.size());
  if (!whole.contains(first) || !whole.contains(last))
    Fail("the grey scale lies outside the picture of {}", SizeText(picture.size()));
  const cv::Point2d step = cv::Point2d(last - first) / static_cast<double>(albedos.size() - 1);
  const int reach = static_cast<int>(cv::norm(step) / 5);
  std::vector<double> levels;
  for (size_t patch = 0; patch < albedos.size(); ++patch) {
    const cv::Point centre = cv::Point2d(first) + step * static_cast<double>(patch);
    cv::Scalar mean;
    cv::Scalar grain;
    cv::meanStdDev(
        picture(cv::Rect(centre.x - reach, centre.y - reach, 2 * reach + 1, 2 * reach + 1) & whole), mean,
        grain);
    if (grain[1] > kMostGrainLevels) Fail("there is no even patch at {},{}", centre.x, centre.y);
    levels.push_back(mean[1]);
  }
  if (levels.front() > levels.back()) std::ranges::reverse(levels);
  std::ranges::sort(albedos);
  constexpr std::string_view kRemedy =
      "give the centres of the first and last patch, and an albedo for each patch";
  if (!std::ranges::is_sorted(levels)) Fail("the patches do not run from dark to light; {}", kRemedy);
  std::vector<LevelPair> pairs;
  for (size_t patch = 1; patch < levels.size(); ++patch) {
    if (levels[patch - 1] > kNoiseFloorLevel && levels[patch] < 255 - kClippingMarginLevels)
      pairs.push_back({levels[patch - 1], levels[patch], albedos[patch] / albedos[patch - 1]});
  }
  return FitResponse(pairs, kRemedy);
}

}  // namespace gnomon
