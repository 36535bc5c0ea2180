#pragma once

#include <libusb.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "camera/live/modes.h"
#include "camera/usb/uvc_descriptors.h"

namespace gnomon {

/// Throws "`what`: cause" if `result` is an error of libusb's, and otherwise returns it.
int CheckUsb(int result, std::string_view what);

using UsbHandle = std::unique_ptr<libusb_device_handle, decltype(&libusb_close)>;

/// An alternate setting of the streaming interface.
struct UsbPipe {
  int alternate_setting = 0;
  bool isochronous = false;
  size_t packet_bytes = 0;  ///< Isochronous: all that one service interval can carry.
};

/// A USB camera, as far as it is known without opening it.
struct UsbCameraInfo {
  /// Throws, naming the udev rule, without permission.
  UsbHandle Open() const;

  /// Empty if the camera has none. Throws as Open does.
  std::string Serial() const;
  std::string Product() const;

  /// In the order of `streaming.settings`.
  std::vector<CameraMode> Modes() const;

  std::shared_ptr<libusb_context> context;
  std::shared_ptr<libusb_device> device;
  UsbId id;
  std::string port;  ///< "1-4.2": the bus and the ports that lead to it.
  std::uint8_t serial_index = 0;
  std::uint8_t product_index = 0;

  int control_interface = 0;
  uvc::ControlInterface control;
  int streaming_interface = 0;
  uvc::StreamingInterface streaming;
  std::vector<UsbPipe> pipes;
};

/// Looks at the buses anew, so that it needs no hotplug events, which containers lack.
std::vector<UsbCameraInfo> FindUsbCameras();

}  // namespace gnomon
