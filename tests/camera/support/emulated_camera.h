#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "camera/live/controls.h"
#include "camera/live/modes.h"

struct _UMockdevIoctlClient;
struct _UMockdevTestbed;

// Cameras that umockdev plays at the level of the kernel's ioctls, for this process and its children.

namespace gnomon {

enum class Route { kUsbBulk, kUsbIsochronous, kV4l2 };

inline const char* NameOf(Route route) {
  return route == Route::kV4l2 ? "V4l2" : route == Route::kUsbBulk ? "Bulk" : "Isochronous";
}

enum class CameraFault {
  kNone,
  kStall,
  kShortFrames,
  kEndlessFrame,  ///< Over USB only: data without end, and no sign of a new frame.
  kFlaggedFrames,
};

struct DeviceModel {
  Route route = Route::kUsbBulk;
  UsbId id{0x1234, 0x5678};
  std::string serial = "A1";
  int port = 1;
  int uvc_version = 0x0100;
  bool super_speed = false;
  bool has_controls = true;
  YuvEncoding yuv;  ///< What it claims. UVC cannot state a range.
  std::vector<CameraMode> modes;
  std::optional<double> real_fps;  ///< If it sends at another rate than its modes claim.

  /// The bytes of each frame, by its number.
  std::function<std::string(const CameraMode&, int)> frame;

  /// In place of `frame`, for a camera that obeys and reports its exposure: the bytes, by the frame's number
  /// and the exposure over the automatic one.
  std::function<std::string(int, float)> exposed_frame;
};

/// What a test can see and change, and the emulation acts on.
struct CameraState {
  CameraFault fault = CameraFault::kNone;
  std::map<Control, int> controls;
  std::optional<CameraMode> mode;
  bool kernel_driver_is_bound = true;
  bool was_made_idle = false;      ///< Over USB, before its first probe.
  std::uint32_t quality = 0;       ///< As it was committed.
  size_t most_queued_bytes = 0;    ///< In transfers that waited together.
  std::array<int, 3> exposures{};  ///< Of the frames that are under way; 0 is automatic.
  int frames_sent = 0;
  int frame_limit = INT32_MAX;
  std::chrono::steady_clock::time_point next_frame_due;
};

/// The emulated machine's side of one plugging-in of a camera.
class DeviceEmulation {
 public:
  DeviceEmulation(const DeviceModel& model, CameraState& state) : model_(model), state_(state) {}
  virtual ~DeviceEmulation() = default;

  /// In the format of umockdev's recordings.
  virtual std::string Description() const = 0;
  virtual std::string SysPath() const = 0;
  virtual std::string Node() const = 0;

  /// Where the node really lies.
  std::string NodeFile() const;

  /// Returns the errno of the client's request, or 0.
  virtual int Ioctl(_UMockdevIoctlClient* client) = 0;

  bool plugged = true;

 protected:
  /// The next frame's bytes, if one is due, with any fault that shows in them.
  std::optional<std::string> TakeDueFrame();

  static ControlRange RangeOf(Control control);

  /// Nothing from a camera that does not tell.
  std::optional<int> ValueOf(Control control) const;

  const DeviceModel& model_;
  CameraState& state_;
};

std::unique_ptr<DeviceEmulation> EmulateUvc(const DeviceModel& model, CameraState& state, int plugging);
std::unique_ptr<DeviceEmulation> EmulateV4l2(const DeviceModel& model, CameraState& state, int plugging);

class EmulatedCamera {
 public:
  EmulatedCamera(_UMockdevTestbed* testbed, DeviceModel model);

  /// With a new address or node each time, and its controls at their defaults.
  void Plug();
  void Unplug();

  void SetFault(CameraFault fault);

  /// It sends no frame past this number.
  void LimitFrames(int count);

  CameraState state() const;

  /// The source that opens it now.
  std::string Source() const;

  std::string NodeFile() const { return pluggings_.back().emulation->NodeFile(); }

 private:
  struct Plugging {
    std::mutex* mutex;
    std::unique_ptr<DeviceEmulation> emulation;
  };

  _UMockdevTestbed* testbed_;
  const DeviceModel model_;
  mutable std::mutex mutex_;
  CameraState state_;
  std::list<Plugging> pluggings_;  // Old ones stay, since a program may still hold them open.
};

/// An empty /sys and /dev, for as long as it lives. Whatever uses its cameras must end first.
class EmulatedMachine {
 public:
  EmulatedMachine();
  EmulatedMachine(const EmulatedMachine&) = delete;
  EmulatedMachine& operator=(const EmulatedMachine&) = delete;
  ~EmulatedMachine();

  EmulatedCamera& Plug(DeviceModel model);

 private:
  _UMockdevTestbed* testbed_;
  std::list<EmulatedCamera> cameras_;
};

}  // namespace gnomon
