#include <fmt/format.h>
#include <linux/usbdevice_fs.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>

#include "camera/usb/uvc_descriptors.h"
#include "tests/camera/support/emulated_camera.h"
#include "tests/camera/support/ioctl_memory.h"
#include "tests/camera/support/uvc_descriptor_builder.h"

namespace gnomon {
namespace {

struct Urb {
  ClientMemory header;
  ClientMemory buffer;
  bool is_done = false;

  usbdevfs_urb& fields() const { return header.As<usbdevfs_urb>(); }
  std::uint8_t* bytes() const { return &buffer.As<std::uint8_t>(); }
};
using UrbQueue = std::list<Urb>;

// Each open file has its own.
UrbQueue& QueueOf(UMockdevIoctlClient* client) {
  if (g_object_get_data(G_OBJECT(client), "urbs") == nullptr) {
    g_object_set_data_full(G_OBJECT(client), "urbs", new UrbQueue,
                           [](void* queue) { delete static_cast<UrbQueue*>(queue); });
  }
  return *static_cast<UrbQueue*>(g_object_get_data(G_OBJECT(client), "urbs"));
}

// An isochronous URB's packets trail its header, and umockdev remembers the length that a pointer was first
// followed with. So: look at the header, make umockdev forget, and follow the pointer again.
ClientMemory WholeUrb(UMockdevIoctlData* argument) {
  gulong address = 0;
  std::memcpy(&address, argument->data, sizeof address);
  size_t packets = 0;
  if (const ClientMemory peek(argument, 0, sizeof(usbdevfs_urb));
      peek.As<usbdevfs_urb>().type == USBDEVFS_URB_TYPE_ISO) {
    packets = static_cast<size_t>(peek.As<usbdevfs_urb>().number_of_packets);
  }
  umockdev_ioctl_data_reload(argument, nullptr);
  std::memcpy(argument->data, &address, sizeof address);
  return {argument, 0, sizeof(usbdevfs_urb) + packets * sizeof(usbdevfs_iso_packet_desc)};
}

class UvcEmulation final : public DeviceEmulation {
 public:
  UvcEmulation(const DeviceModel& model, CameraState& state, int plugging)
      : DeviceEmulation(model, state), address_(model.port + 2 * plugging) {}

  std::string SysPath() const override { return fmt::format("/sys/devices/usb1/1-{}", model_.port); }
  std::string Node() const override { return fmt::format("/dev/bus/usb/001/{:03}", address_); }

  std::string Description() const override {
    return fmt::format(
        "P: {0}\nN: {1}={2:02X}\nE: SUBSYSTEM=usb\nE: DEVTYPE=usb_device\nE: DEVNAME={3}\nA: busnum=1\\n\n"
        "A: devnum={4}\\n\nA: bConfigurationValue=1\\n\nA: speed={5}\\n\nH: descriptors={2:02X}\n",
        SysPath().substr(4), Node().substr(5), fmt::join(descriptors_, ""), Node(), address_,
        model_.super_speed ? 5000 : 480);
  }

  int Ioctl(UMockdevIoctlClient* client) override {
    const gulong request = umockdev_ioctl_client_get_request(client);
    UMockdevIoctlData* argument = umockdev_ioctl_client_get_arg(client);
    if (request == USBDEVFS_REAPURBNDELAY) return Reap(QueueOf(client), argument);
    if (!plugged) return ENODEV;
    if (request == USBDEVFS_SUBMITURB) return Submit(QueueOf(client), argument);
    if (request == USBDEVFS_DISCARDURB) return Discard(QueueOf(client), argument);
    return Configure(request, ClientMemory(argument, 0, _IOC_SIZE(request)));
  }

 private:
  int Configure(gulong request, const ClientMemory& data) {
    switch (request) {
      case USBDEVFS_GET_CAPABILITIES:
        data.As<std::uint32_t>() = USBDEVFS_CAP_NO_PACKET_SIZE_LIM | USBDEVFS_CAP_BULK_SCATTER_GATHER |
                                   USBDEVFS_CAP_REAP_AFTER_DISCONNECT;
        return 0;
      case USBDEVFS_DISCONNECT_CLAIM:
        state_.kernel_driver_is_bound = false;
        return claimed_.insert(data.As<usbdevfs_disconnect_claim>().interface).second ? 0 : EBUSY;
      case USBDEVFS_RELEASEINTERFACE:
        claimed_.erase(data.As<unsigned>());
        alternate_ = 0;
        return 0;
      case USBDEVFS_IOCTL:  // The kernel's driver binds by the control interface, if it can have the other
                            // too.
        if (const auto& call = data.As<usbdevfs_ioctl>();
            call.ioctl_code == USBDEVFS_CONNECT && call.ifno == 0) {
          state_.kernel_driver_is_bound = claimed_.empty();
        }
        return 0;
      case USBDEVFS_SETINTERFACE:
        alternate_ = data.As<usbdevfs_setinterface>().altsetting;
        if (probe_.empty()) state_.was_made_idle = alternate_ == 0;
        return 0;
      case USBDEVFS_CLEAR_HALT:
        return 0;
      default:
        return ENOTTY;
    }
  }

  int Submit(UrbQueue& queue, UMockdevIoctlData* argument) {
    ClientMemory header = WholeUrb(argument);
    const usbdevfs_urb& fields = header.As<usbdevfs_urb>();
    if (fields.type == USBDEVFS_URB_TYPE_ISO &&
        (alternate_ == 0 || IsochronousPacketSizes(model_).at(alternate_ - 1) < PayloadBytes())) {
      return ENOENT;
    }
    ClientMemory buffer(header.get(), offsetof(usbdevfs_urb, buffer),
                        static_cast<size_t>(fields.buffer_length));
    Urb& urb = queue.emplace_back(Urb{std::move(header), std::move(buffer)});
    state_.most_queued_bytes =
        std::max(state_.most_queued_bytes, queue.size() * static_cast<size_t>(urb.fields().buffer_length));
    if (urb.fields().type == USBDEVFS_URB_TYPE_CONTROL) {
      const uvc::Bytes setup(urb.bytes(), 8);
      const int length = AnswerControl(setup, {urb.bytes() + setup.size(), uvc::Field(setup, 6, 2)});
      urb.fields().status = length < 0 ? -EPIPE : 0;
      urb.fields().actual_length = std::max(length, 0);
      urb.is_done = true;
    }
    return 0;
  }

  static int Discard(UrbQueue& queue, UMockdevIoctlData* argument) {
    for (Urb& urb : queue) {
      if (urb.is_done || std::memcmp(&urb.header.get()->client_addr, argument->data, sizeof(gulong)) != 0)
        continue;
      urb.fields().status = -ENOENT;
      urb.is_done = true;
      return 0;
    }
    return EINVAL;
  }

  int Reap(UrbQueue& queue, UMockdevIoctlData* argument) {
    auto urb = std::ranges::find(queue, true, &Urb::is_done);
    if (urb == queue.end()) {
      if (queue.empty()) return plugged ? EAGAIN : ENODEV;
      urb = queue.begin();
      urb->fields().status = plugged ? 0 : -ESHUTDOWN;
      if (plugged && !Fill(*urb)) return EAGAIN;
    }
    umockdev_ioctl_data_set_ptr(ClientMemory(argument, 0, sizeof(void*)).get(), 0, urb->header.get());
    queue.erase(urb);
    return 0;
  }

  // Returns the bytes moved, or -1 to stall.
  int AnswerControl(uvc::Bytes setup, std::span<std::uint8_t> data) {
    const int request = setup[1];
    const int selector = setup[3];
    if (setup[0] == 0x80 && request == 6 && selector == 3) return AnswerString(setup[2], data);
    if ((setup[0] & 0x7F) != 0x21) return -1;
    if (setup[4] == 1) return AnswerProbe(request, selector, data);

    static const std::map<std::tuple<int, int, size_t>, Control> kControls = {
        {{kEmulatedCameraTerminal, 2, 1}, Control::kManualExposure},
        {{kEmulatedCameraTerminal, 4, 4}, Control::kExposure},
        {{kEmulatedProcessingUnit, 4, 2}, Control::kGain},
        {{kEmulatedProcessingUnit, 10, 2}, Control::kWhiteBalance},
        {{kEmulatedProcessingUnit, 11, 1}, Control::kAutomaticWhiteBalance}};
    const auto control = kControls.find({setup[5], selector, data.size()});
    if (!model_.has_controls || control == kControls.end()) return -1;
    const ControlRange range = RangeOf(control->second);
    if (request == 1) {
      state_.controls[control->second] = static_cast<int>(uvc::Field(data, 0, data.size()));
    } else if (request == 0x81) {
      const std::optional<int> value = ValueOf(control->second);
      if (!value) return -1;
      uvc::SetField(data, 0, data.size(), static_cast<std::uint32_t>(*value));
    } else {
      uvc::SetField(data, 0, data.size(),
                    static_cast<std::uint32_t>(request == 0x82 ? range.min : range.max));
    }
    return static_cast<int>(data.size());
  }

  int AnswerString(int index, std::span<std::uint8_t> data) const {
    ByteList answer = {0, 3};
    for (const char letter : index == 0 ? "\t" : index == 1 ? "Emulated stereo" : model_.serial) {
      answer.insert(answer.end(), {static_cast<std::uint8_t>(letter), 0});
    }
    answer[0] = static_cast<std::uint8_t>(answer.size());
    answer.resize(std::min(answer.size(), data.size()));
    std::ranges::copy(answer, data.begin());
    return static_cast<int>(answer.size());
  }

  int AnswerProbe(int request, int selector, std::span<std::uint8_t> data) {
    const size_t length = model_.uvc_version == 0x0100 ? 26 : model_.uvc_version == 0x0110 ? 34 : 48;
    if (data.size() != length) return -1;
    if (request == 1) {
      probe_.assign(data.begin(), data.end());
    } else {
      std::ranges::copy(probe_, data.begin());
      uvc::SetField(data, 22, 4, static_cast<std::uint32_t>(PayloadBytes()));
      if (request == 0x83) uvc::SetField(data, 12, 2, 10000);
    }
    if (selector == 2) {
      state_.quality = uvc::Field(data, 12, 2);
      state_.mode = model_.modes.at(data[2] - 1U);
      unsent_ = {};
    }
    return static_cast<int>(length);
  }

  int PayloadBytes() const {
    return model_.route == Route::kUsbBulk ? 65536 : IsochronousPacketSizes(model_)[1] - 100;
  }

  // Returns its length, which is 0 between frames.
  size_t WritePayload(std::uint8_t* payload, size_t room) {
    constexpr size_t kHeaderBytes = 12;
    const bool endless = state_.fault == CameraFault::kEndlessFrame;
    if (unsent_.empty()) {
      frame_ = TakeDueFrame().value_or("");
      unsent_ = frame_;
      if (unsent_.empty()) return 0;
      if (!endless) frame_id_ ^= 1;
    }
    const size_t size =
        std::min(unsent_.size(), std::min(room, static_cast<size_t>(PayloadBytes())) - kHeaderBytes);
    std::memcpy(payload + kHeaderBytes, unsent_.data(), size);
    unsent_.remove_prefix(size);
    payload[0] = kHeaderBytes;
    payload[1] = static_cast<std::uint8_t>(0x8C | frame_id_ | (unsent_.empty() && !endless ? 2 : 0) |
                                           (state_.fault == CameraFault::kFlaggedFrames ? 0x40 : 0));
    return kHeaderBytes + size;
  }

  bool Fill(const Urb& urb) {
    usbdevfs_urb& fields = urb.fields();
    if (fields.type == USBDEVFS_URB_TYPE_BULK) {
      fields.actual_length =
          static_cast<int>(WritePayload(urb.bytes(), static_cast<size_t>(fields.buffer_length)));
      return fields.actual_length > 0;
    }
    std::uint8_t* payload = urb.bytes();
    for (int i = 0; i < fields.number_of_packets; ++i) {
      usbdevfs_iso_packet_desc& packet = fields.iso_frame_desc[i];
      packet.status = 0;
      packet.actual_length = static_cast<unsigned>(WritePayload(payload, packet.length));
      if (i == 0 && packet.actual_length == 0) return false;
      payload += packet.length;
    }
    return true;
  }

  const int address_;
  const ByteList descriptors_ = DeviceDescriptors(model_);
  std::set<unsigned> claimed_;
  unsigned alternate_ = 0;
  ByteList probe_;
  std::string frame_;
  std::string_view unsent_;
  int frame_id_ = 0;
};

}  // namespace

std::unique_ptr<DeviceEmulation> EmulateUvc(const DeviceModel& model, CameraState& state, int plugging) {
  return std::make_unique<UvcEmulation>(model, state, plugging);
}

}  // namespace gnomon
