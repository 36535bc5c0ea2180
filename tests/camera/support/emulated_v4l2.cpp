#include <fcntl.h>
#include <fmt/format.h>
#include <linux/videodev2.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <deque>

#include "base/descriptor.h"
#include "tests/camera/support/emulated_camera.h"
#include "tests/camera/support/ioctl_memory.h"

namespace gnomon {
namespace {

std::uint32_t FourccOf(const CameraMode& mode) {
  return mode.format == PixelFormat::kYuyv ? V4L2_PIX_FMT_YUYV : V4L2_PIX_FMT_MJPEG;
}

std::optional<Control> ControlWithId(std::uint32_t id) {
  if (id == V4L2_CID_EXPOSURE_AUTO) return Control::kManualExposure;
  if (id == V4L2_CID_EXPOSURE_ABSOLUTE) return Control::kExposure;
  if (id == V4L2_CID_GAIN) return Control::kGain;
  if (id == V4L2_CID_AUTO_WHITE_BALANCE) return Control::kAutomaticWhiteBalance;
  if (id == V4L2_CID_WHITE_BALANCE_TEMPERATURE) return Control::kWhiteBalance;
  return std::nullopt;
}

// The node is a plain file, so that what is written to it here appears in the program's mapping of it.
class V4l2Emulation final : public DeviceEmulation {
 public:
  V4l2Emulation(const DeviceModel& model, CameraState& state, int plugging)
      : DeviceEmulation(model, state), name_(fmt::format("video{}", model.port - 1 + 2 * plugging)) {}

  std::string SysPath() const override { return "/sys/devices/camera/video4linux/" + name_; }
  std::string Node() const override { return "/dev/" + name_; }

  std::string Description() const override {
    return fmt::format(
        "P: {}\nN: {}=00\nE: SUBSYSTEM=video4linux\nE: DEVNAME={}\nA: "
        "device/modalias=usb:v{:04X}p{:04X}d0100\n",
        SysPath().substr(4), name_, Node(), model_.id.vendor, model_.id.product);
  }

  int Ioctl(UMockdevIoctlClient* client) override {
    if (!plugged) return ENODEV;
    const auto request = static_cast<std::uint32_t>(umockdev_ioctl_client_get_request(client));
    const ClientMemory data(umockdev_ioctl_client_get_arg(client), 0, _IOC_SIZE(request));
    switch (request) {
      case VIDIOC_QUERYCAP:
        return Identify(data.As<v4l2_capability>());
      case VIDIOC_ENUM_FMT:
        return ListFormat(data.As<v4l2_fmtdesc>());
      case VIDIOC_ENUM_FRAMESIZES:
        return ListSize(data.As<v4l2_frmsizeenum>());
      case VIDIOC_ENUM_FRAMEINTERVALS:
        return ListInterval(data.As<v4l2_frmivalenum>());
      case VIDIOC_S_FMT:
        return SetFormat(data.As<v4l2_format>().fmt.pix);
      case VIDIOC_QUERYCTRL:
        return QueryControl(data.As<v4l2_queryctrl>());
      case VIDIOC_G_CTRL:
        return GetControl(data.As<v4l2_control>());
      case VIDIOC_S_CTRL:
        return SetControl(data.As<v4l2_control>());
      case VIDIOC_REQBUFS:
        return Allocate(data.As<v4l2_requestbuffers>().count);
      case VIDIOC_QUERYBUF:
        data.As<v4l2_buffer>().length = kBufferBytes;
        data.As<v4l2_buffer>().m.offset = kBufferBytes * data.As<v4l2_buffer>().index;
        return 0;
      case VIDIOC_QBUF:
        queued_.push_back(data.As<v4l2_buffer>().index);
        return 0;
      case VIDIOC_DQBUF:
        return Dequeue(data.As<v4l2_buffer>());
      case VIDIOC_S_PARM:
      case VIDIOC_STREAMON:
        return 0;
      default:
        return ENOTTY;
    }
  }

 private:
  static constexpr std::uint32_t kBufferBytes = 4 << 20;

  int Identify(v4l2_capability& capability) const {
    capability = {};
    std::ranges::copy(std::string_view("Emulated stereo"), capability.card);
    std::ranges::copy(fmt::format("usb-{}", model_.port), capability.bus_info);
    capability.device_caps = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
    capability.capabilities = capability.device_caps | V4L2_CAP_DEVICE_CAPS;
    return 0;
  }

  std::vector<CameraMode> ModesOf(std::uint32_t fourcc, cv::Size size = {}) const {
    std::vector<CameraMode> modes = model_.modes;
    std::erase_if(modes, [&](const CameraMode& mode) {
      return FourccOf(mode) != fourcc || (!size.empty() && mode.size != size);
    });
    return modes;
  }

  static int ListFormat(v4l2_fmtdesc& format) {
    constexpr std::uint32_t kFormats[] = {V4L2_PIX_FMT_H264, V4L2_PIX_FMT_YUYV, V4L2_PIX_FMT_MJPEG};
    if (format.index >= std::size(kFormats)) return EINVAL;
    format.pixelformat = kFormats[format.index];
    return 0;
  }

  int ListSize(v4l2_frmsizeenum& size) const {
    const std::vector<CameraMode> modes = ModesOf(size.pixel_format);
    if (size.index >= modes.size()) return EINVAL;
    const cv::Size_<std::uint32_t> listed = modes[size.index].size;
    size.type = V4L2_FRMSIZE_TYPE_DISCRETE;
    size.discrete = {listed.width, listed.height};
    return 0;
  }

  int ListInterval(v4l2_frmivalenum& interval) const {
    const std::vector<CameraMode> modes =
        ModesOf(interval.pixel_format, cv::Size_(interval.width, interval.height));
    if (interval.index >= modes.size()) return EINVAL;
    interval.type = V4L2_FRMIVAL_TYPE_DISCRETE;
    interval.discrete = {100, static_cast<std::uint32_t>(std::lround(100 * modes[interval.index].fps))};
    return 0;
  }

  int SetFormat(v4l2_pix_format& picture) {
    const std::vector<CameraMode> modes =
        ModesOf(picture.pixelformat, cv::Size_(picture.width, picture.height));
    if (modes.empty()) return EINVAL;
    state_.mode = modes.front();
    picture.bytesperline = picture.pixelformat == V4L2_PIX_FMT_YUYV ? 2 * picture.width : 0;
    picture.colorspace = model_.yuv.bt709 ? V4L2_COLORSPACE_REC709 : V4L2_COLORSPACE_SRGB;
    picture.quantization = model_.yuv.full_range ? V4L2_QUANTIZATION_FULL_RANGE : V4L2_QUANTIZATION_DEFAULT;
    return 0;
  }

  int QueryControl(v4l2_queryctrl& query) const {
    const std::optional<Control> control = ControlWithId(query.id);
    if (!control || !model_.has_controls) return EINVAL;
    query.minimum = RangeOf(*control).min;
    query.maximum = RangeOf(*control).max;
    return 0;
  }

  int GetControl(v4l2_control& setting) const {
    const std::optional<Control> control = ControlWithId(setting.id);
    if (!control || !ValueOf(*control)) return EINVAL;
    setting.value = *ValueOf(*control);
    return 0;
  }

  int SetControl(const v4l2_control& setting) {
    const std::optional<Control> control = ControlWithId(setting.id);
    if (!control || !model_.has_controls) return EINVAL;
    state_.controls[*control] = setting.value;
    return 0;
  }

  FileDescriptor Storage() const { return FileDescriptor(open(NodeFile().c_str(), O_WRONLY | O_CLOEXEC)); }

  int Allocate(std::uint32_t count) {
    queued_.clear();
    return ftruncate(Storage().get(), off_t{kBufferBytes} * count) == 0 ? 0 : ENOMEM;
  }

  int Dequeue(v4l2_buffer& buffer) {
    const std::optional<std::string> frame = queued_.empty() ? std::nullopt : TakeDueFrame();
    if (!frame) return EAGAIN;
    buffer.index = queued_.front();
    queued_.pop_front();
    buffer.bytesused = static_cast<std::uint32_t>(frame->size());
    buffer.sequence = static_cast<std::uint32_t>(state_.frames_sent);
    buffer.flags = V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC |
                   (state_.fault == CameraFault::kFlaggedFrames ? V4L2_BUF_FLAG_ERROR : 0);
    const gint64 now_us = g_get_monotonic_time();
    buffer.timestamp = {now_us / 1'000'000, now_us % 1'000'000};
    return pwrite(Storage().get(), frame->data(), frame->size(), off_t{kBufferBytes} * buffer.index) >= 0
               ? 0
               : EIO;
  }

  const std::string name_;
  std::deque<std::uint32_t> queued_;
};

}  // namespace

std::unique_ptr<DeviceEmulation> EmulateV4l2(const DeviceModel& model, CameraState& state, int plugging) {
  return std::make_unique<V4l2Emulation>(model, state, plugging);
}

}  // namespace gnomon
