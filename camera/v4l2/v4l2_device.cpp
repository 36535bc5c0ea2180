#include "camera/v4l2/v4l2_device.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>

#include "base/fail.h"
#include "base/file.h"
#include "camera/recording/picture_folder.h"

namespace gnomon {
namespace {

constexpr std::uint32_t kMostListed = 256;  // Ends a list that a driver never would.

std::optional<PixelFormat> FormatOf(std::uint32_t fourcc) {
  if (fourcc == V4L2_PIX_FMT_YUYV) return PixelFormat::kYuyv;
  if (fourcc == V4L2_PIX_FMT_MJPEG) return PixelFormat::kMjpeg;
  return std::nullopt;
}

cv::Size SizeOf(const v4l2_pix_format& picture) {
  return {static_cast<int>(picture.width), static_cast<int>(picture.height)};
}

void SetSize(v4l2_pix_format& picture, cv::Size size) {
  picture.width = static_cast<std::uint32_t>(size.width);
  picture.height = static_cast<std::uint32_t>(size.height);
  picture.bytesperline = 0;
}

double RateOf(v4l2_fract interval) {
  return interval.numerator == 0 ? 0 : static_cast<double>(interval.denominator) / interval.numerator;
}

std::uint32_t IdOf(Control control) {
  constexpr std::uint32_t kInOrder[] = {V4L2_CID_EXPOSURE_AUTO, V4L2_CID_EXPOSURE_ABSOLUTE, V4L2_CID_GAIN,
                                        V4L2_CID_AUTO_WHITE_BALANCE, V4L2_CID_WHITE_BALANCE_TEMPERATURE};
  return kInOrder[static_cast<int>(control)];
}

template <size_t kSize>
std::string FixedText(const std::uint8_t (&text)[kSize]) {
  std::string printable(text, std::ranges::find(text, 0));
  std::erase_if(printable, [](unsigned char letter) { return letter < ' '; });
  return printable;
}

std::string GroupToJoin(const std::filesystem::path& node) {
  struct stat status {};
  group entry{};
  group* found = nullptr;
  std::vector<char> storage(16384);
  if (stat(node.c_str(), &status) == 0 && status.st_gid != 0) {
    getgrgid_r(status.st_gid, &entry, storage.data(), storage.size(), &found);
  }
  return found != nullptr ? found->gr_name : "video";
}

// A driver may leave matrix and range to the defaults of its colour space.
YuvEncoding EncodingOf(const v4l2_pix_format& picture) {
  const auto matrix = picture.ycbcr_enc != V4L2_YCBCR_ENC_DEFAULT
                          ? static_cast<v4l2_ycbcr_encoding>(picture.ycbcr_enc)
                          : V4L2_MAP_YCBCR_ENC_DEFAULT(picture.colorspace);
  const auto range = picture.quantization != V4L2_QUANTIZATION_DEFAULT
                         ? static_cast<v4l2_quantization>(picture.quantization)
                         : V4L2_MAP_QUANTIZATION_DEFAULT(false, picture.colorspace, matrix);
  return {.full_range = range == V4L2_QUANTIZATION_FULL_RANGE,
          .bt709 = matrix == V4L2_YCBCR_ENC_709 || matrix == V4L2_YCBCR_ENC_XV709};
}

Transfer TransferOf(const v4l2_pix_format& picture) {
  if (picture.xfer_func == V4L2_XFER_FUNC_DEFAULT && picture.colorspace == V4L2_COLORSPACE_DEFAULT)
    return Transfer::kUnstated;
  const auto tag = picture.xfer_func != V4L2_XFER_FUNC_DEFAULT
                       ? static_cast<v4l2_xfer_func>(picture.xfer_func)
                       : V4L2_MAP_XFER_FUNC_DEFAULT(picture.colorspace);
  if (tag == V4L2_XFER_FUNC_709) return Transfer::kBt709;
  if (tag == V4L2_XFER_FUNC_SRGB) return Transfer::kSrgb;
  if (tag == V4L2_XFER_FUNC_NONE) return Transfer::kLinear;
  return tag == V4L2_XFER_FUNC_SMPTE2084 ? Transfer::kPq : Transfer::kUnstated;
}

}  // namespace

V4l2Device::V4l2Device(std::filesystem::path node)
    : node_(std::move(node)), descriptor_(open(node_.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOCTTY)) {
  if (!descriptor_ && (errno == EACCES || errno == EPERM)) {
    Fail("no permission for {0}; join the group {1} (sudo adduser $USER {1}) and log in again",
         node_.string(), GroupToJoin(node_));
  }
  if (!descriptor_ && (errno == ENOENT || errno == ENODEV)) {
    Fail("no camera is plugged in at {}; `gnomon devices` lists those that are", node_.string());
  }
  if (!descriptor_) Fail("cannot open {}: {}", node_.string(), ErrnoText());
  Do(VIDIOC_QUERYCAP, &capability_, "not a V4L2 device");
}

bool V4l2Device::Try(unsigned long request, void* argument) const {
  while (ioctl(descriptor(), request, argument) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

void V4l2Device::Do(unsigned long request, void* argument, std::string_view what) const {
  if (!Try(request, argument)) FailV4l2(what);
}

void FailV4l2(std::string_view what) {
  if (errno == ENODEV) Fail("the camera was unplugged");
  if (errno == EBUSY) Fail("another program is using the camera");
  if (errno == ENOSPC)
    Fail("{}: the bus lacks bandwidth; try another port, a smaller mode or camera.pixel_format: mjpeg", what);
  Fail("{}: {}", what, ErrnoText());
}

bool V4l2Device::CapturesVideo() const {
  const bool per_node = (capability_.capabilities & V4L2_CAP_DEVICE_CAPS) != 0;
  constexpr std::uint32_t kNeeded = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
  return ((per_node ? capability_.device_caps : capability_.capabilities) & kNeeded) == kNeeded;
}

std::string V4l2Device::Card() const { return FixedText(capability_.card); }
std::string V4l2Device::Bus() const { return FixedText(capability_.bus_info); }

UsbId V4l2Device::Id() const {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::read_symlink(node_, error);
  std::string alias;
  std::ifstream("/sys/class/video4linux" / (error ? node_ : target).filename() / "device/modalias") >> alias;
  unsigned vendor = 0;
  unsigned product = 0;
  if (std::sscanf(alias.c_str(), "usb:v%4xp%4x", &vendor, &product) != 2) return {};
  return {static_cast<int>(vendor), static_cast<int>(product)};
}

void V4l2Device::AddListedModes(std::uint32_t fourcc, PixelFormat format,
                                std::vector<CameraMode>& modes) const {
  v4l2_frmsizeenum size{};
  size.pixel_format = fourcc;
  for (; size.index < kMostListed && Try(VIDIOC_ENUM_FRAMESIZES, &size) &&
         size.type == V4L2_FRMSIZE_TYPE_DISCRETE;
       ++size.index) {
    CameraMode mode{format, {static_cast<int>(size.discrete.width), static_cast<int>(size.discrete.height)}};
    v4l2_frmivalenum interval{};
    interval.pixel_format = fourcc;
    interval.width = size.discrete.width;
    interval.height = size.discrete.height;
    for (; interval.index < kMostListed && Try(VIDIOC_ENUM_FRAMEINTERVALS, &interval); ++interval.index) {
      mode.fps =
          RateOf(interval.type == V4L2_FRMIVAL_TYPE_DISCRETE ? interval.discrete : interval.stepwise.min);
      modes.push_back(mode);
    }
    if (interval.index == 0) modes.push_back(mode);
  }
}

std::vector<CameraMode> V4l2Device::Modes(cv::Size wanted_size) {
  std::vector<CameraMode> modes;
  v4l2_fmtdesc listed{};
  listed.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  for (; listed.index < kMostListed && Try(VIDIOC_ENUM_FMT, &listed); ++listed.index) {
    if (const std::optional<PixelFormat> format = FormatOf(listed.pixelformat))
      AddListedModes(listed.pixelformat, *format, modes);
  }
  v4l2_format current{};
  current.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  if (!modes.empty() || !Try(VIDIOC_G_FMT, &current)) return modes;

  v4l2_format wanted = current;
  if (!wanted_size.empty()) SetSize(wanted.fmt.pix, wanted_size);
  if (!FormatOf(wanted.fmt.pix.pixelformat)) wanted.fmt.pix.pixelformat = V4L2_PIX_FMT_YUYV;
  const v4l2_pix_format& picture = (Try(VIDIOC_TRY_FMT, &wanted) ? wanted : current).fmt.pix;
  if (const std::optional<PixelFormat> format = FormatOf(picture.pixelformat))
    modes.push_back({*format, SizeOf(picture)});
  return modes;
}

V4l2Layout V4l2Device::SetMode(const CameraMode& mode) {
  v4l2_format format{};
  format.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  SetSize(format.fmt.pix, mode.size);
  format.fmt.pix.pixelformat = mode.format == PixelFormat::kYuyv ? V4L2_PIX_FMT_YUYV : V4L2_PIX_FMT_MJPEG;
  format.fmt.pix.field = V4L2_FIELD_NONE;
  format.fmt.pix.priv = V4L2_PIX_FMT_PRIV_MAGIC;  // Asks for the fields of matrix and range.
  Do(VIDIOC_S_FMT, &format, "it refused the mode");
  if (SizeOf(format.fmt.pix) != mode.size || FormatOf(format.fmt.pix.pixelformat) != mode.format) {
    FailForLostMode(mode);
  }
  if (mode.fps > 0) {
    v4l2_streamparm parameters{};
    parameters.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
    parameters.parm.capture.timeperframe = {
        1000, static_cast<std::uint32_t>(cv::saturate_cast<int>(1000 * mode.fps))};
    Try(VIDIOC_S_PARM, &parameters);  // A device with one rate need not know this request.
  }
  return {format.fmt.pix.bytesperline, EncodingOf(format.fmt.pix), TransferOf(format.fmt.pix)};
}

std::optional<ControlRange> V4l2Device::Range(Control control) {
  v4l2_queryctrl query{};
  query.id = IdOf(control);
  if (!Try(VIDIOC_QUERYCTRL, &query) || (query.flags & V4L2_CTRL_FLAG_DISABLED) != 0) return std::nullopt;
  return ControlRange{query.minimum, query.maximum};
}

std::optional<int> V4l2Device::Get(Control control) {
  v4l2_control setting{.id = IdOf(control), .value = 0};
  return Try(VIDIOC_G_CTRL, &setting) ? std::optional(setting.value) : std::nullopt;
}

bool V4l2Device::Set(Control control, int value) {
  v4l2_control setting{.id = IdOf(control), .value = value};
  return Try(VIDIOC_S_CTRL, &setting);
}

std::vector<std::filesystem::path> FindV4l2Nodes() {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/sys/class/video4linux", error)) {
    if (entry.path().filename().string().starts_with("video"))
      names.push_back("/dev" / entry.path().filename());
  }
  std::ranges::sort(names, NaturallyBefore);
  return {names.begin(), names.end()};
}

}  // namespace gnomon
