#include "camera/v4l2/v4l2_source.h"

#include <poll.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "base/fail.h"
#include "base/text.h"
#include "camera/live/live_source.h"
#include "camera/v4l2/v4l2_device.h"

namespace gnomon {
namespace {

constexpr std::string_view kCannotStream = "cannot stream from it";
constexpr std::uint32_t kDriverBuffers = 4;              // The driver fills three while one is copied.
constexpr int kPollMs = 100;                             // Short enough for a stop to be prompt.
constexpr std::chrono::seconds kOldestCredibleStamp{2};  // An older one is on another clock.

v4l2_buffer BufferRequest(std::uint32_t index = 0) {
  v4l2_buffer buffer{};
  buffer.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  buffer.memory = V4L2_MEMORY_MMAP;
  buffer.index = index;
  return buffer;
}

// The driver stamps a frame as its first bytes come, on the clock that steady_clock reads.
SteadyTime CaptureTimeOf(const v4l2_buffer& buffer) {
  const SteadyTime now = std::chrono::steady_clock::now();
  if ((buffer.flags & V4L2_BUF_FLAG_TIMESTAMP_MASK) != V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC) return now;
  const SteadyTime stamp(std::chrono::seconds(buffer.timestamp.tv_sec) +
                         std::chrono::microseconds(buffer.timestamp.tv_usec));
  return stamp <= now && now - stamp < kOldestCredibleStamp ? stamp : now;
}

// Closing the device stops the stream and frees the driver's buffers.
class V4l2Stream final : public CameraConnection {
 public:
  V4l2Stream(V4l2Device device, const CameraMode& mode, const CaptureSettings& settings)
      : device_(std::move(device)), mode_(mode), layout_(device_.SetMode(mode)) {
    layout_.yuv = settings.yuv.Over(layout_.yuv);
    v4l2_requestbuffers request{};
    request.count = kDriverBuffers;
    request.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
    request.memory = V4L2_MEMORY_MMAP;
    device_.Do(VIDIOC_REQBUFS, &request, kCannotStream);
    for (std::uint32_t index = 0; index < request.count; ++index) MapAndQueue(index);
    // Not sooner: until the buffers are ours, the camera may be in use by another program.
    holds_white_balance_ = ApplyControls(settings, device_);
    int type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
    device_.Do(VIDIOC_STREAMON, &type, kCannotStream);
  }

  bool holds_white_balance() const { return holds_white_balance_; }
  Transfer transfer() const { return layout_.transfer; }
  CameraControls* controls() override { return &device_; }

  void Poll(CaptureSink& sink) override {
    pollfd readable{.fd = device_.descriptor(), .events = POLLIN, .revents = 0};
    if (poll(&readable, 1, kPollMs) <= 0) return;
    v4l2_buffer buffer = BufferRequest();
    if (!device_.Try(VIDIOC_DQBUF, &buffer)) {
      if (errno != EAGAIN) FailV4l2(kCannotStream);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));  // A node in error polls as ready for ever.
      return;
    }
    if (last_sequence_ && buffer.sequence > *last_sequence_ + 1)
      sink.Drop(buffer.sequence - *last_sequence_ - 1);
    last_sequence_ = buffer.sequence;

    const Mapping& mapping = mappings_.at(buffer.index);
    const size_t size = std::min<size_t>(buffer.bytesused, mapping.get_deleter().size);
    std::optional<RawPicture> picture = CopyFrame({mapping.get(), size}, layout_.stride, mode_, layout_.yuv);
    if (picture && (buffer.flags & V4L2_BUF_FLAG_ERROR) == 0) {
      sink.Deliver(std::move(*picture), CaptureTimeOf(buffer));
    } else {
      sink.Drop(1);
    }
    device_.Do(VIDIOC_QBUF, &buffer, kCannotStream);
  }

 private:
  struct Unmapper {
    void operator()(std::uint8_t* start) const { munmap(start, size); }
    size_t size;
  };
  using Mapping = std::unique_ptr<std::uint8_t, Unmapper>;

  void MapAndQueue(std::uint32_t index) {
    v4l2_buffer buffer = BufferRequest(index);
    device_.Do(VIDIOC_QUERYBUF, &buffer, kCannotStream);
    void* start = mmap(nullptr, buffer.length, PROT_READ, MAP_SHARED, device_.descriptor(), buffer.m.offset);
    if (start == MAP_FAILED) FailV4l2(kCannotStream);
    mappings_.emplace_back(static_cast<std::uint8_t*>(start), Unmapper{buffer.length});
    device_.Do(VIDIOC_QBUF, &buffer, kCannotStream);
  }

  V4l2Device device_;
  CameraMode mode_;
  V4l2Layout layout_;
  bool holds_white_balance_ = false;
  std::vector<Mapping> mappings_;
  std::optional<std::uint32_t> last_sequence_;
};

std::filesystem::path NodeOf(const std::string& source) {
  const std::string name = source.substr(source.find(':') + 1);
  if (name.empty()) Fail("expected v4l2:DEVICE, such as v4l2:/dev/video0; `gnomon devices` lists them");
  if (name.find('/') != std::string::npos) return name;
  return (ParseNumber(name) ? "/dev/video" : "/dev/") + name;
}

// The cameras of this name that can be opened.
std::vector<V4l2Device> CamerasNamed(const std::string& card) {
  std::vector<V4l2Device> cameras;
  for (const std::filesystem::path& node : FindV4l2Nodes()) {
    try {
      V4l2Device device(node);
      if (device.CapturesVideo() && device.Card() == card) cameras.push_back(std::move(device));
    } catch (const std::runtime_error&) {
      // Somebody else's, or still being set up.
    }
  }
  return cameras;
}

// A camera that comes back may get another number, and another camera may have taken its old one.
class V4l2Identity {
 public:
  V4l2Identity(std::filesystem::path node, const V4l2Device& device)
      : node_(std::move(node)),
        card_(device.Card()),
        bus_(device.Bus()),
        has_twin_(std::ranges::any_of(CamerasNamed(card_),
                                      [this](const V4l2Device& other) { return other.Bus() != bus_; })) {}

  V4l2Device FindAgain() const {
    for (V4l2Device& device : CamerasNamed(card_)) {
      if (!bus_.empty() && device.Bus() == bus_) return std::move(device);
    }
    V4l2Device device(node_);
    if (!device.CapturesVideo() || device.Card() != card_) {
      Fail("{} is now another device, {}", node_.string(), device.Card());
    }
    // The twin has another calibration and another view.
    if (has_twin_ && device.Bus() != bus_) {
      Fail("{} is now a camera in another port; plug this one into {} again", node_.string(), bus_);
    }
    return device;
  }

 private:
  std::filesystem::path node_;
  std::string card_;
  std::string bus_;
  bool has_twin_;
};

}  // namespace

std::unique_ptr<FrameSource> OpenV4l2Camera(const std::string& source, const RigFile& rig_file) {
  const std::filesystem::path node = NodeOf(source);
  V4l2Device device(node);
  if (!device.CapturesVideo()) Fail("this node captures no video; `gnomon devices` lists those that do");
  const int eyes = rig_file.layout == EyeLayout::kSideBySide ? 2 : 1;
  const cv::Size wanted_size(eyes * rig_file.rig.size.width, rig_file.rig.size.height);
  ChosenMode chosen = ChooseMode(device.Modes(wanted_size), rig_file, device.Id());

  Reconnect reconnect = [identity = V4l2Identity(node, device), mode = chosen.mode,
                         settings = rig_file.capture](const CaptureSink&) {
    return std::make_unique<V4l2Stream>(identity.FindAgain(), mode, settings);
  };
  auto stream = std::make_unique<V4l2Stream>(std::move(device), chosen.mode, rig_file.capture);
  if (!stream->holds_white_balance()) WarnOfAutomaticWhiteBalance(source);
  AdoptTransfer(rig_file, stream->transfer(), chosen.geometry);
  return MakeLiveSource({.name = source,
                         .geometry = std::move(chosen.geometry),
                         .connection = std::move(stream),
                         .reconnect = std::move(reconnect)});
}

std::vector<CameraDevice> ListV4l2Cameras() {
  std::vector<CameraDevice> cameras;
  for (const std::filesystem::path& node : FindV4l2Nodes()) {
    CameraDevice camera;
    camera.source = "v4l2:" + node.string();
    try {
      V4l2Device device(node);
      if (!device.CapturesVideo()) continue;
      camera.name = device.Card();
      camera.id = device.Id();
      camera.modes = device.Modes();
    } catch (const std::runtime_error& error) {
      camera.problem = error.what();
    }
    cameras.push_back(std::move(camera));
  }
  return cameras;
}

}  // namespace gnomon
