#pragma once

#include <linux/videodev2.h>

#include <filesystem>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "camera/live/controls.h"
#include "camera/live/modes.h"

namespace gnomon {

/// How a driver stores the pictures of a mode.
struct V4l2Layout {
  size_t stride = 0;  ///< Bytes from one row to the next.
  YuvEncoding yuv;
  Transfer transfer = Transfer::kUnstated;
};

/// An open V4L2 node.
class V4l2Device final : public CameraControls {
 public:
  /// Throws with the cause, and names the group to join if that is the cause.
  explicit V4l2Device(std::filesystem::path node);

  /// False for the nodes that a camera has for metadata.
  bool CapturesVideo() const;

  std::string Card() const;
  std::string Bus() const;
  UsbId Id() const;

  /// A device that lists no sizes has the one that it is set to, after being asked for `wanted_size` if
  /// given.
  std::vector<CameraMode> Modes(cv::Size wanted_size = {});

  V4l2Layout SetMode(const CameraMode& mode);

  std::optional<ControlRange> Range(Control control) override;
  std::optional<int> Get(Control control) override;
  bool Set(Control control, int value) override;

  /// An ioctl. False, with the cause in errno, if it fails.
  bool Try(unsigned long request, void* argument) const;

  /// Throws "`what`: cause" if it fails.
  void Do(unsigned long request, void* argument, std::string_view what) const;

  int descriptor() const { return descriptor_.get(); }

 private:
  void AddListedModes(std::uint32_t fourcc, PixelFormat format, std::vector<CameraMode>& modes) const;

  std::filesystem::path node_;
  FileDescriptor descriptor_;
  v4l2_capability capability_{};
};

/// Throws with what errno means for a camera.
[[noreturn]] void FailV4l2(std::string_view what);

/// /dev/video0, /dev/video1, ... as far as they exist.
std::vector<std::filesystem::path> FindV4l2Nodes();

}  // namespace gnomon
