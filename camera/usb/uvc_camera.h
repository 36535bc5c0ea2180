#pragma once

#include <span>

#include "camera/live/controls.h"
#include "camera/usb/usb_device.h"

namespace gnomon {

/// An open UVC camera, taken from the kernel's driver for as long as this lives.
class UvcCamera final : public CameraControls {
 public:
  explicit UvcCamera(UsbCameraInfo info);

  std::optional<ControlRange> Range(Control control) override;
  std::optional<int> Get(Control control) override;
  bool Set(Control control, int value) override;

  /// Probes and commits. Returns the most bytes that the camera will send in one payload.
  size_t Negotiate(const uvc::FrameSetting& setting);

  const UsbCameraInfo& info() const { return info_; }
  libusb_device_handle* handle() const { return handle_.get(); }

 private:
  class Claim {
   public:
    Claim(libusb_device_handle* handle, int interface);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

   private:
    libusb_device_handle* handle_;
    int interface_;
  };

  // Returns the number of bytes moved, or libusb's error.
  int Request(std::uint8_t request, int selector, int unit, int interface, std::span<std::uint8_t> data);
  std::optional<int> Exchange(std::uint8_t request, Control control, int value);

  UsbCameraInfo info_;
  UsbHandle handle_;
  // The kernel's driver binds by the control interface and then needs the other, so that is released last.
  Claim control_claim_;
  Claim streaming_claim_;
};

}  // namespace gnomon
