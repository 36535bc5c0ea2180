#include "camera/usb/usb_device.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/fail.h"
#include "base/text.h"

namespace gnomon {
namespace {

constexpr int kVideoControlSubclass = 1;
constexpr int kVideoStreamingSubclass = 2;

template <typename Item, typename Count>
std::span<const Item> Listed(const Item* items, Count count) {
  return {items, items != nullptr ? static_cast<size_t>(count) : 0};
}

bool IsVideoInterface(const libusb_interface& interface, int subclass) {
  return interface.num_altsetting > 0 && interface.altsetting[0].bInterfaceClass == LIBUSB_CLASS_VIDEO &&
         interface.altsetting[0].bInterfaceSubClass == subclass;
}

// Some cameras put the class's descriptors after the endpoint's rather than before.
std::vector<std::uint8_t> ClassBytes(const libusb_interface_descriptor& setting) {
  const auto own = Listed(setting.extra, setting.extra_length);
  std::vector<std::uint8_t> bytes(own.begin(), own.end());
  for (const libusb_endpoint_descriptor& endpoint : Listed(setting.endpoint, setting.bNumEndpoints)) {
    std::ranges::copy(Listed(endpoint.extra, endpoint.extra_length), std::back_inserter(bytes));
  }
  return bytes;
}

size_t IsochronousBytes(const libusb_endpoint_descriptor& endpoint) {
  const uvc::Bytes companion = Listed(endpoint.extra, endpoint.extra_length);
  if (uvc::Field(companion, 1, 1) == LIBUSB_DT_SS_ENDPOINT_COMPANION) return uvc::Field(companion, 4, 2);
  return size_t{endpoint.wMaxPacketSize & 0x7FFU} * (1 + (endpoint.wMaxPacketSize >> 11 & 3U));
}

std::vector<UsbPipe> PipesTo(std::uint8_t address, const libusb_interface& interface) {
  std::vector<UsbPipe> pipes;
  for (const libusb_interface_descriptor& setting : Listed(interface.altsetting, interface.num_altsetting)) {
    for (const libusb_endpoint_descriptor& endpoint : Listed(setting.endpoint, setting.bNumEndpoints)) {
      const bool isochronous =
          (endpoint.bmAttributes & LIBUSB_TRANSFER_TYPE_MASK) == LIBUSB_TRANSFER_TYPE_ISOCHRONOUS;
      const size_t bytes = isochronous ? IsochronousBytes(endpoint) : endpoint.wMaxPacketSize;
      if (endpoint.bEndpointAddress == address && bytes > 0)
        pipes.push_back({setting.bAlternateSetting, isochronous, bytes});
    }
  }
  std::ranges::stable_sort(pipes, {}, &UsbPipe::packet_bytes);
  return pipes;
}

// Takes the first stream in a format that we read, or else the last of any. False if this is no camera.
bool ReadVideoFunction(const libusb_config_descriptor& configuration, UsbCameraInfo& camera) {
  const auto interfaces = Listed(configuration.interface, configuration.bNumInterfaces);
  bool is_camera = false;
  for (const libusb_interface& controller : interfaces) {
    if (!IsVideoInterface(controller, kVideoControlSubclass)) continue;
    const auto control = uvc::ParseControlInterface(ClassBytes(controller.altsetting[0]));
    for (const libusb_interface& streamer : interfaces) {
      if (!control || !IsVideoInterface(streamer, kVideoStreamingSubclass)) continue;
      const int number = streamer.altsetting[0].bInterfaceNumber;
      const auto streaming = uvc::ParseStreamingInterface(ClassBytes(streamer.altsetting[0]));
      if (!streaming || std::ranges::count(control->streaming_interfaces, number) == 0) continue;
      camera.control_interface = controller.altsetting[0].bInterfaceNumber;
      camera.control = *control;
      camera.streaming_interface = number;
      camera.streaming = *streaming;
      camera.pipes = PipesTo(streaming->endpoint, streamer);
      if (!streaming->settings.empty()) return true;
      is_camera = true;
    }
  }
  return is_camera;
}

std::string PortPath(libusb_device* device) {
  std::array<std::uint8_t, 8> ports{};
  const int count =
      std::max(0, libusb_get_port_numbers(device, ports.data(), static_cast<int>(ports.size())));
  return fmt::format("{}-{}", libusb_get_bus_number(device),
                     fmt::join(ports.begin(), ports.begin() + count, "."));
}

std::string DescriptorText(const UsbCameraInfo& camera, std::uint8_t index) {
  const UsbHandle handle = camera.Open();
  std::array<unsigned char, 256> text{};
  const int length =
      index == 0 ? 0 : libusb_get_string_descriptor_ascii(handle.get(), index, text.data(), 255);
  std::string printable(text.begin(), text.begin() + std::max(length, 0));
  std::erase_if(printable, [](char letter) { return letter < ' ' || letter > '~'; });
  return std::string(Trimmed(printable));
}

}  // namespace

int CheckUsb(int result, std::string_view what) {
  if (result == LIBUSB_ERROR_NO_DEVICE) Fail("the camera was unplugged");
  if (result == LIBUSB_ERROR_BUSY) Fail("{}: another program is using the camera", what);
  if (result < 0) Fail("{}: {}", what, libusb_strerror(result));
  return result;
}

UsbHandle UsbCameraInfo::Open() const {
  libusb_device_handle* handle = nullptr;
  const int result = libusb_open(device.get(), &handle);
  if (result == LIBUSB_ERROR_ACCESS) {
    Fail(
        "no permission for /dev/bus/usb/{:03}/{:03}; install the udev rule 70-gnomon.rules, join the group "
        "video and plug the camera in again",
        libusb_get_bus_number(device.get()), libusb_get_device_address(device.get()));
  }
  CheckUsb(result, "cannot open it");
  return {handle, &libusb_close};
}

std::string UsbCameraInfo::Serial() const { return DescriptorText(*this, serial_index); }
std::string UsbCameraInfo::Product() const { return DescriptorText(*this, product_index); }

std::vector<CameraMode> UsbCameraInfo::Modes() const {
  std::vector<CameraMode> modes;
  modes.reserve(streaming.settings.size());
  for (const uvc::FrameSetting& setting : streaming.settings) {
    modes.push_back({setting.is_mjpeg ? PixelFormat::kMjpeg : PixelFormat::kYuyv,
                     {setting.width, setting.height},
                     1e7 / setting.interval});
  }
  return modes;
}

std::vector<UsbCameraInfo> FindUsbCameras() {
  libusb_context* new_context = nullptr;
  if (libusb_init(&new_context) != 0) return {};  // As on a machine without USB.
  const std::shared_ptr<libusb_context> context(new_context, &libusb_exit);
  libusb_device** list = nullptr;
  const int count =
      CheckUsb(static_cast<int>(libusb_get_device_list(context.get(), &list)), "cannot list USB devices");
  const std::shared_ptr<libusb_device*> owner(
      list, [](libusb_device** devices) { libusb_free_device_list(devices, 1); });

  std::vector<UsbCameraInfo> cameras;
  for (libusb_device* device : Listed(list, count)) {
    libusb_device_descriptor descriptor{};
    libusb_config_descriptor* active = nullptr;
    if (libusb_get_device_descriptor(device, &descriptor) != 0 ||
        libusb_get_active_config_descriptor(device, &active) != 0)
      continue;
    const std::shared_ptr<libusb_config_descriptor> configuration(active, &libusb_free_config_descriptor);
    UsbCameraInfo camera;
    if (!ReadVideoFunction(*configuration, camera)) continue;
    camera.context = context;
    // The deleter holds the context, which must outlive the device.
    camera.device.reset(libusb_ref_device(device),
                        [context](libusb_device* held) { libusb_unref_device(held); });
    camera.id = {descriptor.idVendor, descriptor.idProduct};
    camera.port = PortPath(device);
    camera.serial_index = descriptor.iSerialNumber;
    camera.product_index = descriptor.iProduct;
    cameras.push_back(std::move(camera));
  }
  std::ranges::sort(cameras, {}, &UsbCameraInfo::port);
  return cameras;
}

}  // namespace gnomon
