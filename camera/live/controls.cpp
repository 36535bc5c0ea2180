#include "camera/live/controls.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/log.h"

namespace gnomon {
namespace {

constexpr int kDaylightKelvin = 5500;
constexpr double kExposureStepsPerMs = 10;

// `steps_per_unit` converts the rig's value into the control's.
void SetOrFail(CameraControls& controls, Control control, std::string_view key, double value,
               double steps_per_unit = 1) {
  const std::optional<ControlRange> range = controls.Range(control);
  if (!range) Fail("the camera has no control for camera.{}; remove that from the rig", key);
  const auto steps = static_cast<int>(std::lround(value * steps_per_unit));
  if (steps < range->min || steps > range->max) {
    Fail("camera.{} is {}, outside the camera's range of {}..{}", key, value, range->min / steps_per_unit,
         range->max / steps_per_unit);
  }
  if (!controls.Set(control, steps)) Fail("the camera refused {} for camera.{}", value, key);
}

}  // namespace

bool ApplyControls(const CaptureSettings& settings, CameraControls& controls) {
  if (settings.exposure_ms) {
    controls.Set(Control::kManualExposure, 1);
    SetOrFail(controls, Control::kExposure, "exposure", *settings.exposure_ms, kExposureStepsPerMs);
  }
  if (settings.gain) SetOrFail(controls, Control::kGain, "gain", *settings.gain);

  const bool switched =
      controls.Set(Control::kAutomaticWhiteBalance, settings.automatic_white_balance ? 1 : 0);
  if (settings.automatic_white_balance) return true;
  if (settings.white_balance_kelvin) {
    SetOrFail(controls, Control::kWhiteBalance, "white_balance", *settings.white_balance_kelvin);
    return true;
  }
  const std::optional<ControlRange> range = controls.Range(Control::kWhiteBalance);
  const bool set = range && controls.Set(Control::kWhiteBalance,
                                         std::min(std::max(kDaylightKelvin, range->min), range->max));
  return switched || set;
}

std::optional<double> ExposureOverride::Set(CameraControls& controls, double factor, double longest_ms) {
  const std::optional<ControlRange> range = controls.Range(Control::kExposure);
  if (!former_) {
    const std::optional<int> mode = controls.Get(Control::kManualExposure);
    const std::optional<int> exposure = controls.Get(Control::kExposure);
    if (mode && exposure) former_ = Former{*mode, *exposure};
  }
  if (!range || !former_) return std::nullopt;
  const double longest = std::min<double>(range->max, longest_ms * kExposureStepsPerMs);
  const int steps = std::max({cvRound(std::min(former_->exposure * factor, longest)), range->min, 1});
  if (!controls.Set(Control::kManualExposure, 1) || !controls.Set(Control::kExposure, steps))
    return std::nullopt;
  return controls.Get(Control::kExposure).value_or(steps) / kExposureStepsPerMs;
}

void ExposureOverride::Restore(CameraControls& controls) {
  if (!former_) return;
  controls.Set(Control::kExposure, former_->exposure);
  if (controls.Set(Control::kManualExposure, former_->mode)) former_.reset();
}

void WarnOfAutomaticWhiteBalance(const std::string& source) {
  LogWarning(source + " cannot hold its white balance, so the colour of the light may drift with it");
}

}  // namespace gnomon
