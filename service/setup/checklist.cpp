#include "service/setup/checklist.h"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "camera/tone/response_fit.h"
#include "service/engines/known.h"

namespace gnomon::setup {
namespace {

using enum Check::State;
using Verdict = std::pair<Check::State, std::string>;

constexpr double kClippedGround = 250;  // Levels.
constexpr double kDarkGround = 50;
constexpr double kLeastShareWithDepth = 0.4;
constexpr double kLeastShareOfGround = 0.25;
constexpr float kMostTiltErrorDeg = 5;
constexpr float kLeastShadowWidthPx = 5;

std::optional<std::string> SentenceOf(const Snapshot& snapshot, std::initializer_list<Warning::Kind> kinds) {
  for (const Warning& warning : snapshot.estimate.warnings) {
    if (std::ranges::count(kinds, warning.kind) > 0) return warning.sentence;
  }
  return std::nullopt;
}

cv::Rect LowerHalf(cv::Size size) { return {0, size.height / 2, size.width, size.height - size.height / 2}; }

Verdict JudgeExposure(const Snapshot& snapshot) {
  if (auto sentence = SentenceOf(snapshot, {Warning::Kind::kOverexposed})) return {kBad, *sentence};
  const LevelHistogram levels(snapshot.frame.left(LowerHalf(snapshot.rig.size)));
  if (levels.Quantile(0.85) >= kClippedGround)
    return {kBad, "The ground is clipped to white. Shorten the exposure."};
  if (levels.Quantile(0.9) < kDarkGround)
    return {kBad,
            "The picture is too dark to measure shadows in. Lengthen the exposure, or wait for daylight."};
  return {kGood, "The ground is neither clipped nor too dark."};
}

Verdict JudgeDepth(const Snapshot& snapshot) {
  const DisparityMap& disparity = snapshot.frame.disparity;
  if (disparity.empty()) return {kGood, "A single camera needs none. The ground is taken as level."};
  if (auto sentence = SentenceOf(snapshot, {Warning::Kind::kCalibrationDrifted})) return {kBad, *sentence};
  const cv::Rect half = LowerHalf(disparity.size());
  const double share = 1.0 * cv::countNonZero(disparity(half)) / half.area();
  const std::string fact = fmt::format("{:.0f} % of the picture's lower half has depth.", 100 * share);
  if (share >= kLeastShareWithDepth) return {kGood, fact};
  return {kBad, fact + " Clean both lenses, aim at ground with more texture, or calibrate again."};
}

Verdict JudgeGround(const Snapshot& snapshot) {
  using enum Warning::Kind;
  if (auto sentence = SentenceOf(snapshot, {kNoGround, kHeightContradicted})) return {kBad, *sentence};
  const std::optional<double> pitch = snapshot.estimate.pose.pitch_deg;
  const std::optional<Intrinsics>& lens = snapshot.rig.intrinsics;
  if (!pitch || !lens)
    return {kOpen, "The horizon is not known yet. Let people walk through the view, or drag it."};
  if (const auto& doubt = snapshot.estimate.geometry_uncertainty;
      doubt && doubt->tilt_deg > kMostTiltErrorDeg) {
    return {kOpen,
            fmt::format("The horizon may be {:.0f}° off. Let people walk through the view, or drag it.",
                        doubt->tilt_deg)};
  }
  const double horizon_row = lens->cy + lens->fy * std::tan(Radians(*pitch));
  const double share = std::clamp(1 - horizon_row / snapshot.rig.size.height, 0.0, 1.0);
  const std::string fact = fmt::format("{:.0f} % of the picture is below the horizon.", 100 * share);
  if (share >= kLeastShareOfGround) return {kGood, fact};
  return {kBad, fact + " Aim the camera 10° to 30° down."};
}

Verdict JudgeShadows(const Snapshot& snapshot, float width_px) {
  if (auto sentence = SentenceOf(snapshot, {Warning::Kind::kGroundInShade}))
    return {kBad, *sentence + " Aim at ground that the sun reaches."};
  const LightStatus status = snapshot.estimate.status;
  if (status == LightStatus::kOvercast || status == LightStatus::kNight)
    return {kOpen, "There is no sun now. Check this again in sunshine."};
  if (width_px == 0) {
    return {kOpen,
            "None was accepted in the last minute. Walk through the sunlit part of the view. If that "
            "does not help, they are too thin: aim lower, mount higher or use more pixels."};
  }
  const std::string fact = fmt::format("They are up to {:.0f} pixels wide.", width_px);
  if (width_px >= kLeastShadowWidthPx) return {kGood, fact};
  return {kBad, fmt::format("{} They need {}: aim lower, mount higher or use more pixels.", fact,
                            kLeastShadowWidthPx)};
}

Verdict JudgeClock(const Snapshot& snapshot) {
  using enum Warning::Kind;
  if (auto sentence = SentenceOf(snapshot, {kClockContradicted, kHeadingContradicted}))
    return {kBad, *sentence};
  if (!snapshot.rig.site) return {kBad, "The place is not known. Set it under Place."};
  if (!snapshot.estimate.moment.utc)
    return {kBad, "The frames have no time. Give camera.start_time in the rig file."};
  if (snapshot.estimate.status != LightStatus::kMeasured && snapshot.estimate.status != LightStatus::kTracked)
    return {kOpen, "Place and time are known. Shadows in sunshine will check them."};
  return {kGood, "The shadows do not contradict the place and the time."};
}

Verdict JudgeCurve(const Snapshot& snapshot) {
  if (snapshot.rig.response_origin == ResponseOrigin::kStated) return {kGood, "The rig states it."};
  if (snapshot.rig.response_origin == ResponseOrigin::kMeasured) return {kGood, "It has been measured."};
  return {kOpen,
          "It is inferred, which widens the error bars. The daemon measures it where it can set the "
          "exposure. Otherwise use gnomon calibrate, or state camera.response in the rig file."};
}

Verdict JudgeModels(const Snapshot& snapshot) {
  std::vector<std::string> steps;
  if (!snapshot.rig.intrinsics)
    steps.emplace_back("The lens is not known: give camera.field_of_view in the rig file.");
  if (!WholePose(snapshot.estimate.pose))
    steps.emplace_back("The pose is not known: set Horizon, Scale and Sun.");
  if (!EnvironmentOf(snapshot.estimate))
    steps.emplace_back("There is no light yet: walk through the view in daylight.");
  if (!steps.empty()) return {kBad, fmt::format("{}", fmt::join(steps, " "))};
  if (auto sentence = SentenceOf(snapshot, {Warning::Kind::kGeometryGuessed}))
    return {kOpen, "They can be drawn, but roughly: set Horizon, Scale and Sun. " + *sentence};
  return {kGood, "They can be drawn. The ball's shadow should look like the real ones."};
}

}  // namespace

float WidestPart(const cv::Mat1b& mask) {
  if (mask.empty()) return 0;
  cv::Mat1f inside;
  cv::distanceTransform(mask, inside, cv::DIST_L2, 3);
  return std::max(2 * static_cast<float>(cv::norm(inside, cv::NORM_INF)) - 1, 0.0F);
}

std::vector<Check> Checklist(const Snapshot& snapshot, float shadow_width_px) {
  std::vector<Check> checks;
  const auto add = [&](const char* name, const Verdict& verdict) {
    checks.push_back({name, verdict.first, verdict.second});
  };
  add("Exposure", JudgeExposure(snapshot));
  add("Depth", JudgeDepth(snapshot));
  add("Ground in view", JudgeGround(snapshot));
  add("Shadows", JudgeShadows(snapshot, shadow_width_px));
  add("Clock and place", JudgeClock(snapshot));
  add("Tone curve", JudgeCurve(snapshot));
  add("Models", JudgeModels(snapshot));
  return checks;
}

}  // namespace gnomon::setup
