#include "service/server/curve_keeper.h"

#include <spdlog/spdlog.h>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "camera/live/bracket.h"
#include "camera/tone/cube_file.h"
#include "estimation/daylight/sun_position.h"

namespace gnomon {
namespace {

constexpr std::chrono::minutes kLongestPauseBetweenBrackets{240};

// Under a lower sun the light changes fast, and a camera may be in a night mode with another curve.
constexpr double kLeastBracketElevationDeg = 5;

}  // namespace

CurveKeeper::CurveKeeper(std::optional<std::filesystem::path> file) : file_(std::move(file)) {
  std::error_code absent;
  if (!file_ || !std::filesystem::exists(*file_, absent)) return;
  try {
    std::vector<float> table;
    for (const cv::Vec3f& entry : ReadCube(*file_).curves.entries) table.push_back(entry[1]);
    if (table.empty() || !std::ranges::is_sorted(table) || table.front() < 0 || table.back() != 1)
      Fail("{} is damaged", file_->string());
    measured_ = Response::Table(std::move(table));
  } catch (const std::runtime_error& error) {
    spdlog::warn("the saved tone curve is not used: {}", error.what());
  }
}

Rig CurveKeeper::AppliedTo(Rig rig) const {
  if (!measured_ || rig.response_origin >= ResponseOrigin::kMeasured) return rig;
  rig.response = *measured_;
  rig.response_origin = ResponseOrigin::kMeasured;
  return rig;
}

bool CurveKeeper::IsDue(const Rig& rig, const Frame& frame) const {
  if (rig.response_origin >= ResponseOrigin::kMeasured || frame.captured.elapsed < next_try_) return false;
  return !rig.site || !frame.captured.utc ||
         SunPosition(rig.site->latitude_deg, rig.site->longitude_deg, rig.site->altitude_m,
                     *frame.captured.utc)
                 .elevation_deg >= kLeastBracketElevationDeg;
}

bool CurveKeeper::Measure(FrameSource& camera, const Frame& latest, const std::stop_token& stop,
                          const std::function<void()>& on_frame) {
  const std::chrono::minutes pause =
      std::exchange(pause_, std::min(2 * pause_, kLongestPauseBetweenBrackets));
  next_try_ = latest.captured.elapsed + pause;
  try {
    const std::optional<MeasuredResponse> result = BracketCamera(camera, stop, on_frame);
    if (!result) return false;
    measured_ = result->response;
    spdlog::info("measured the tone curve by a bracket: nearest gamma {:.2f}, error {:.1f} levels",
                 result->response.NearestGamma(), result->error_levels);
  } catch (const std::runtime_error& error) {
    spdlog::info("a bracket gave no tone curve, and is tried again after {} min: {}", pause.count(),
                 error.what());
    return false;
  }
  try {
    if (file_) WriteFileAtomically(*file_, CubeText(measured_->table));
  } catch (const std::runtime_error& error) {
    spdlog::warn("cannot save the tone curve: {}", error.what());
  }
  return true;
}

bool CurveKeeper::Forget() {
  std::error_code absent;
  if (file_) std::filesystem::remove(*file_, absent);
  const bool had_one = measured_.has_value();
  *this = CurveKeeper(file_);
  return had_one;
}

}  // namespace gnomon
