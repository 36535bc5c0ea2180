#pragma once

#include <optional>
#include <string>

#include "camera/rig_file.h"

namespace gnomon {

enum class Control {
  kManualExposure,         ///< 1 turns automatic exposure off, in UVC and V4L2 alike.
  kExposure,               ///< In 0.1 ms.
  kGain,                   ///< In the camera's own units.
  kAutomaticWhiteBalance,  ///< 0 or 1.
  kWhiteBalance,           ///< In kelvin.
};

struct ControlRange {
  int min = 0;
  int max = 0;
};

/// A camera's controls, by either route.
class CameraControls {
 public:
  virtual ~CameraControls() = default;

  /// Nothing if the camera lacks the control.
  virtual std::optional<ControlRange> Range(Control control) = 0;

  /// Nothing if the camera does not tell.
  virtual std::optional<int> Get(Control control) = 0;

  /// Whether the camera took the value.
  virtual bool Set(Control control, int value) = 0;
};

/// Sets what the rig asks for, and throws if the camera cannot do that. Otherwise holds white balance at
/// daylight where the camera can, and returns whether it is as wanted.
bool ApplyControls(const CaptureSettings& settings, CameraControls& controls);

/// Takes a camera's exposure over for a while, and puts it back as it was.
class ExposureOverride {
 public:
  /// Sets about `factor` times the exposure that the camera had, and at most `longest_ms`. Returns the
  /// milliseconds that the camera took, or nothing if it cannot be set or could not be put back.
  std::optional<double> Set(CameraControls& controls, double factor, double longest_ms);

  /// Does nothing unless it is due.
  void Restore(CameraControls& controls);

 private:
  struct Former {
    int mode;
    int exposure;
  };
  std::optional<Former> former_;
};

/// Tells the user that ApplyControls returned false.
void WarnOfAutomaticWhiteBalance(const std::string& source);

}  // namespace gnomon
