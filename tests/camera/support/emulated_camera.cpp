#include "tests/camera/support/emulated_camera.h"

#include <umockdev.h>

#include <cerrno>
#include <filesystem>
#include <thread>

#include "base/fail.h"

namespace gnomon {

constexpr int kAutomaticExposure = 40;

std::optional<int> DeviceEmulation::ValueOf(Control control) const {
  if (!model_.exposed_frame) return std::nullopt;
  if (state_.controls.contains(control)) return state_.controls.at(control);
  const int aperture_priority = model_.route == Route::kV4l2 ? 3 : 8;
  return control == Control::kManualExposure ? aperture_priority : kAutomaticExposure;
}

std::optional<std::string> DeviceEmulation::TakeDueFrame() {
  const auto now = std::chrono::steady_clock::now();
  if (!state_.mode || state_.fault == CameraFault::kStall || now < state_.next_frame_due) return std::nullopt;
  if (state_.frames_sent >= state_.frame_limit) return std::nullopt;
  const CameraMode mode = *state_.mode;
  state_.next_frame_due =
      now + std::chrono::microseconds(static_cast<int>(1e6 / model_.real_fps.value_or(mode.fps)));
  const int number = state_.frames_sent++;
  const int set = ValueOf(Control::kManualExposure) == 1 ? ValueOf(Control::kExposure).value_or(0) : 0;
  const int shown =
      std::exchange(state_.exposures[static_cast<size_t>(number) % state_.exposures.size()], set);
  std::string bytes =
      model_.exposed_frame
          ? model_.exposed_frame(number, shown == 0 ? 1 : static_cast<float>(shown) / kAutomaticExposure)
          : model_.frame(mode, number);
  if (state_.fault == CameraFault::kShortFrames) bytes.resize(bytes.size() * 2 / 3);
  return bytes;
}

std::string DeviceEmulation::NodeFile() const { return g_getenv("UMOCKDEV_DIR") + Node(); }

ControlRange DeviceEmulation::RangeOf(Control control) {
  if (control == Control::kWhiteBalance) return {2800, 6500};
  return {0, control == Control::kExposure ? 5000 : 100};
}

EmulatedCamera::EmulatedCamera(UMockdevTestbed* testbed, DeviceModel model)
    : testbed_(testbed), model_(std::move(model)) {
  Plug();
}

void EmulatedCamera::Plug() {
  const auto emulate = model_.route == Route::kV4l2 ? EmulateV4l2 : EmulateUvc;
  {
    const std::lock_guard lock(mutex_);
    state_.controls.clear();
    state_.mode.reset();
    pluggings_.push_back({&mutex_, emulate(model_, state_, static_cast<int>(pluggings_.size()))});
  }
  const auto answer = +[](UMockdevIoctlBase*, UMockdevIoctlClient* client, Plugging* plugging) -> gboolean {
    std::unique_lock lock(*plugging->mutex);
    const int error = plugging->emulation->Ioctl(client);
    lock.unlock();
    // An emulated node always polls as ready, so waiting for data would otherwise spin.
    if (error == EAGAIN) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    umockdev_ioctl_client_complete(client, error == 0 ? 0 : -1, error);
    return TRUE;
  };
  g_autoptr(GObject) handler = G_OBJECT(umockdev_ioctl_base_new());
  g_signal_connect(handler, "handle-ioctl", G_CALLBACK(answer), &pluggings_.back());
  const DeviceEmulation& device = *pluggings_.back().emulation;
  g_autoptr(GError) error = nullptr;
  // The handler comes first, so that no program finds the device without it.
  if (!umockdev_testbed_attach_ioctl(testbed_, device.Node().c_str(), UMOCKDEV_IOCTL_BASE(handler), &error) ||
      !umockdev_testbed_add_from_string(testbed_, device.Description().c_str(), &error)) {
    Fail("cannot emulate a camera: {}", error->message);
  }
}

void EmulatedCamera::Unplug() {
  DeviceEmulation& device = *pluggings_.back().emulation;
  {
    const std::lock_guard lock(mutex_);
    device.plugged = false;
  }
  umockdev_testbed_uevent(testbed_, device.SysPath().c_str(), "remove");
  umockdev_testbed_remove_device(testbed_, device.SysPath().c_str());
  umockdev_testbed_detach_ioctl(testbed_, device.Node().c_str(), nullptr);
  std::filesystem::remove(device.NodeFile());
}

void EmulatedCamera::SetFault(CameraFault fault) {
  const std::lock_guard lock(mutex_);
  state_.fault = fault;
}

void EmulatedCamera::LimitFrames(int count) {
  const std::lock_guard lock(mutex_);
  state_.frame_limit = count;
}

CameraState EmulatedCamera::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

std::string EmulatedCamera::Source() const {
  if (model_.route == Route::kV4l2) return "v4l2:" + pluggings_.back().emulation->Node();
  return fmt::format("usb:{:04x}:{:04x}", model_.id.vendor, model_.id.product);
}

EmulatedMachine::EmulatedMachine() : testbed_(umockdev_testbed_new()) {
  if (!umockdev_in_mock_environment()) Fail("umockdev's library is not preloaded");
}

EmulatedMachine::~EmulatedMachine() { g_object_unref(testbed_); }

EmulatedCamera& EmulatedMachine::Plug(DeviceModel model) {
  return cameras_.emplace_back(testbed_, std::move(model));
}

}  // namespace gnomon
