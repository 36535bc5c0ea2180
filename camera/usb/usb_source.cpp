#include "camera/usb/usb_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/fail.h"
#include "camera/live/live_source.h"
#include "camera/usb/uvc_stream.h"

namespace gnomon {
namespace {

struct UsbSelector {
  UsbId id;
  std::optional<std::string> serial;
  std::optional<std::string> port;
};

UsbSelector ParseSelector(std::string_view text) {
  const auto refuse = [] {
    Fail(
        "expected usb:VID:PID in hexadecimal, then :SERIAL or @PORT if need be; `gnomon devices` lists them");
  };
  const auto take_id = [&] {
    if (!text.starts_with(':')) refuse();
    text.remove_prefix(text.starts_with(":0x") ? 3 : 1);
    std::uint16_t id = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id, 16);
    if (error != std::errc()) refuse();
    text.remove_prefix(static_cast<size_t>(end - text.data()));
    return id;
  };
  text.remove_prefix(std::string_view("usb").size());
  UsbSelector selector;
  selector.id.vendor = take_id();
  selector.id.product = take_id();
  if (text.empty()) return selector;
  if (text.size() == 1 || (text[0] != ':' && text[0] != '@')) refuse();
  (text[0] == ':' ? selector.serial : selector.port) = text.substr(1);
  return selector;
}

// Another user's camera may be out of reach without that being an error.
bool HasSerial(const UsbCameraInfo& camera, const std::string& serial, std::exception_ptr& trouble) {
  try {
    return camera.Serial() == serial;
  } catch (const std::runtime_error&) {
    trouble = std::current_exception();
    return false;
  }
}

// At least one.
std::vector<UsbCameraInfo> FindSelected(const UsbSelector& selector) {
  std::vector<UsbCameraInfo> cameras = FindUsbCameras();
  std::exception_ptr trouble;
  std::erase_if(cameras, [&](const UsbCameraInfo& camera) {
    return camera.id != selector.id || camera.port != selector.port.value_or(camera.port) ||
           (selector.serial && !HasSerial(camera, *selector.serial, trouble));
  });
  if (cameras.empty() && trouble) std::rethrow_exception(trouble);
  if (cameras.empty()) Fail("no such camera is plugged in; `gnomon devices` lists those that are");
  return cameras;
}

std::string SourceOf(UsbId id) { return fmt::format("usb:{:04x}:{:04x}", id.vendor, id.product); }

UsbCameraInfo OnlyCamera(const std::vector<UsbCameraInfo>& cameras) {
  if (cameras.size() == 1) return cameras.front();
  std::vector<std::string> sources;
  sources.reserve(cameras.size());
  for (const UsbCameraInfo& camera : cameras) sources.push_back(SourceOf(camera.id) + '@' + camera.port);
  Fail("several cameras match; choose one of {}", fmt::join(sources, ", "));
}

Transfer TransferOf(const UsbCameraInfo& camera, const CameraMode& mode) {
  using enum Transfer;
  // By bTransferCharacteristics; 5 is SMPTE 240M, which is all but BT.709.
  constexpr Transfer kTags[] = {kUnstated, kBt709, kGamma22, kGamma28, kBt709, kBt709, kLinear, kSrgb};
  const std::vector<CameraMode> modes = camera.Modes();
  const auto index = static_cast<size_t>(std::ranges::find(modes, mode) - modes.begin());
  const size_t tag = camera.streaming.settings.at(index).transfer;
  return tag < std::size(kTags) ? kTags[tag] : kUnstated;
}

}  // namespace

void CheckUsbSource(const std::string& source) { ParseSelector(source); }

std::unique_ptr<FrameSource> OpenUsbCamera(const std::string& source, const RigFile& rig_file) {
  UsbSelector selector = ParseSelector(source);
  const UsbCameraInfo info = OnlyCamera(FindSelected(selector));
  ChosenMode chosen = ChooseMode(info.Modes(), rig_file, info.id);
  AdoptTransfer(rig_file, TransferOf(info, chosen.mode), chosen.geometry);
  selector.serial = info.Serial();  // The calibration belongs to this very camera, so no other may stand in.

  auto camera = std::make_unique<UvcCamera>(info);
  if (!ApplyControls(rig_file.capture, *camera)) WarnOfAutomaticWhiteBalance(source);
  return MakeLiveSource({.name = source,
                         .geometry = std::move(chosen.geometry),
                         .connection = StartUvcStream(std::move(camera), chosen.mode, rig_file.capture),
                         .reconnect = [selector, port = info.port, mode = chosen.mode,
                                       settings = rig_file.capture](const CaptureSink&) {
                           const std::vector<UsbCameraInfo> cameras = FindSelected(selector);
                           const auto in_place = std::ranges::find(cameras, port, &UsbCameraInfo::port);
                           auto again = std::make_unique<UvcCamera>(
                               in_place != cameras.end() ? *in_place : OnlyCamera(cameras));
                           ApplyControls(settings, *again);
                           return StartUvcStream(std::move(again), mode, settings);
                         }});
}

std::vector<CameraDevice> ListUsbCameras() {
  const std::vector<UsbCameraInfo> cameras = FindUsbCameras();
  std::vector<CameraDevice> devices;
  std::vector<std::string> serials(cameras.size());
  for (size_t i = 0; i < cameras.size(); ++i) {
    CameraDevice& device = devices.emplace_back();
    device.id = cameras[i].id;
    device.modes = cameras[i].Modes();
    try {
      device.name = cameras[i].Product();
      serials[i] = cameras[i].Serial();
    } catch (const std::runtime_error& error) {
      device.problem = error.what();
    }
  }
  for (size_t i = 0; i < cameras.size(); ++i) {
    const std::string& serial = serials[i];
    const bool serial_tells = !serial.empty() && std::ranges::count(serials, serial) == 1 &&
                              std::ranges::all_of(serial, [](unsigned char letter) {
                                return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
                              });
    devices[i].source = SourceOf(cameras[i].id);
    if (std::ranges::count(cameras, cameras[i].id, &UsbCameraInfo::id) > 1) {
      devices[i].source += serial_tells ? ':' + serial : '@' + cameras[i].port;
    }
  }
  return devices;
}

}  // namespace gnomon
