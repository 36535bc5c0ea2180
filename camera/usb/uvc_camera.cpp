#include "camera/usb/uvc_camera.h"

#include <algorithm>

#include "base/fail.h"

namespace gnomon {
namespace {

constexpr std::uint8_t kSetCurrent = 0x01;
constexpr std::uint8_t kGetCurrent = 0x81;
constexpr std::uint8_t kGetMinimum = 0x82;
constexpr std::uint8_t kGetMaximum = 0x83;

struct ControlAddress {
  bool in_camera_terminal;  // Otherwise in the processing unit.
  int selector;
  size_t bytes;
};

// Standard controls only. A ZED's extension unit also reaches its flash memory, and is never written.
ControlAddress AddressOf(Control control) {
  switch (control) {
    case Control::kManualExposure:
      return {true, 0x02, 1};
    case Control::kExposure:
      return {true, 0x04, 4};
    case Control::kGain:
      return {false, 0x04, 2};
    case Control::kAutomaticWhiteBalance:
      return {false, 0x0B, 1};
    case Control::kWhiteBalance:
      break;
  }
  return {false, 0x0A, 2};
}

}  // namespace

UvcCamera::Claim::Claim(libusb_device_handle* handle, int interface)
    : handle_(handle), interface_(interface) {
  libusb_set_auto_detach_kernel_driver(handle, 1);
  CheckUsb(libusb_claim_interface(handle, interface), "cannot claim it");
}

// This also returns an isochronous interface to its idle setting. Asking for that first would make libusb
// 1.0.26 abort if the camera has been unplugged.
UvcCamera::Claim::~Claim() { libusb_release_interface(handle_, interface_); }

UvcCamera::UvcCamera(UsbCameraInfo info)
    : info_(std::move(info)),
      handle_(info_.Open()),
      control_claim_(handle_.get(), info_.control_interface),
      streaming_claim_(handle_.get(), info_.streaming_interface) {}

int UvcCamera::Request(std::uint8_t request, int selector, int unit, int interface,
                       std::span<std::uint8_t> data) {
  constexpr unsigned kTimeoutMs = 5000;  // As in Linux: some cameras take seconds to probe and commit.
  constexpr int kClassRequestToInterface = 0x21;
  return libusb_control_transfer(
      handle(), static_cast<std::uint8_t>(kClassRequestToInterface | (request & LIBUSB_ENDPOINT_IN)), request,
      static_cast<std::uint16_t>(selector << 8), static_cast<std::uint16_t>(unit << 8 | interface),
      data.data(), static_cast<std::uint16_t>(data.size()), kTimeoutMs);
}

std::optional<int> UvcCamera::Exchange(std::uint8_t request, Control control, int value) {
  const ControlAddress address = AddressOf(control);
  const int unit = address.in_camera_terminal ? info_.control.camera_terminal : info_.control.processing_unit;
  if (unit == 0) return std::nullopt;
  std::vector<std::uint8_t> data(address.bytes);
  uvc::SetField(data, 0, data.size(), static_cast<std::uint32_t>(value));
  const int result = Request(request, address.selector, unit, info_.control_interface, data);
  if (result == LIBUSB_ERROR_NO_DEVICE) CheckUsb(result, "cannot set a control");
  if (result != static_cast<int>(data.size())) return std::nullopt;
  return static_cast<int>(std::min<std::uint32_t>(uvc::Field(data, 0, data.size()), INT32_MAX));
}

std::optional<ControlRange> UvcCamera::Range(Control control) {
  const std::optional<int> min = Exchange(kGetMinimum, control, 0);
  if (!min) return std::nullopt;
  return ControlRange{*min, Exchange(kGetMaximum, control, 0).value_or(INT32_MAX)};
}

std::optional<int> UvcCamera::Get(Control control) { return Exchange(kGetCurrent, control, 0); }

bool UvcCamera::Set(Control control, int value) { return Exchange(kSetCurrent, control, value).has_value(); }

size_t UvcCamera::Negotiate(const uvc::FrameSetting& setting) {
  constexpr int kProbe = 1;
  constexpr int kCommit = 2;
  constexpr std::string_view kRefused = "it refused the mode";
  // Some cameras fail to probe unless the interface has been made idle. Others refuse this, and work.
  libusb_set_interface_alt_setting(handle(), info_.streaming_interface, 0);
  std::vector<std::uint8_t> block = uvc::MakeProbe(info_.control.version, setting);
  CheckUsb(Request(kSetCurrent, kProbe, 0, info_.streaming_interface, block), kRefused);
  // A quality of 0 is the worst on cameras that heed it. Not all answer this request.
  constexpr size_t kQualityAt = 12;
  std::vector<std::uint8_t> most(block.size());
  if (Request(kGetMaximum, kProbe, 0, info_.streaming_interface, most) == 2) {
    std::copy_n(most.begin(), 2, most.begin() + kQualityAt);  // Some send that field alone.
  }
  uvc::SetField(block, kQualityAt, 2, uvc::Field(most, kQualityAt, 2));
  CheckUsb(Request(kSetCurrent, kProbe, 0, info_.streaming_interface, block), kRefused);
  const int length = CheckUsb(Request(kGetCurrent, kProbe, 0, info_.streaming_interface, block), kRefused);
  const std::optional<uvc::ProbeAnswer> answer = uvc::ParseProbe({block.data(), static_cast<size_t>(length)});
  if (!answer || answer->format_index != setting.format_index || answer->frame_index != setting.frame_index) {
    Fail("it offered another mode than the one asked for; try it as v4l2:DEVICE");
  }
  CheckUsb(Request(kSetCurrent, kCommit, 0, info_.streaming_interface, block), kRefused);
  return answer->max_payload_bytes;
}

}  // namespace gnomon
