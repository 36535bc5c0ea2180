#include "service/server/pending_scene.h"

#include <algorithm>

namespace gnomon {
namespace {

// A camera's first frames may be far off while its exposure settles.
constexpr std::chrono::seconds kResumeTimeout{2};

// A try costs several frames' work, and a night is long.
constexpr std::chrono::seconds kTryIntervalWhileUnclear{1};

// Under a lower sun the picture may be too dim, or too much the work of lamps, to be recognised.
constexpr double kDaylightElevationDeg = 5;

bool ShowsViewClearly(const Estimate& estimate) {
  if (estimate.status == LightStatus::kMeasured) return true;
  const bool has_picture = std::ranges::none_of(estimate.warnings, [](const Warning& warning) {
    return warning.kind == Warning::Kind::kCameraLost || warning.kind == Warning::Kind::kCameraBlinded;
  });
  return has_picture &&
         (!estimate.sun_direction || estimate.sun_direction->elevation_deg >= kDaylightElevationDeg);
}

}  // namespace

bool PendingScene::TryToResume(Pipeline& pipeline, Frame& frame) {
  const std::chrono::nanoseconds now = frame.captured.elapsed;
  if (!clear_since_ && last_try_ && now - *last_try_ < kTryIntervalWhileUnclear) return false;
  last_try_ = now;
  return pipeline.Resume(scene_, frame);
}

bool PendingScene::IsRefutedBy(const Estimate& estimate) {
  const std::chrono::nanoseconds now = estimate.moment.elapsed;
  if (!ShowsViewClearly(estimate)) {
    clear_since_.reset();
    return false;
  }
  if (!clear_since_) clear_since_ = now;
  return last_try_ == now && now - *clear_since_ >= kResumeTimeout;
}

}  // namespace gnomon
