#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "camera/geometry.h"
#include "camera/raw_picture.h"
#include "camera/rig_file.h"

namespace gnomon {

/// One way in which a camera can send pictures.
struct CameraMode {
  PixelFormat format = PixelFormat::kYuyv;
  cv::Size size;   ///< Of the whole picture, with both eyes if it has two.
  double fps = 0;  ///< 0 if the camera does not say.

  bool operator==(const CameraMode&) const = default;
};

/// One line for each format and size: "YUYV 2560x720 at 60, 30 frames/s".
std::vector<std::string> DescribeModes(const std::vector<CameraMode>& modes);

struct UsbId {
  int vendor = 0;
  int product = 0;

  bool operator==(const UsbId&) const = default;
};

/// "ZED 2", for a camera that is known to send both eyes side by side.
std::optional<std::string> KnownStereoModel(UsbId id);

struct ChosenMode {
  CameraMode mode;
  Geometry geometry;
};

/// Of the modes that fit the rig: stereo if it can be, at the calibration's own resolution, at the rig's rate
/// or 30 frames/s, near 720 rows, and uncompressed, in that order. Throws, listing them, if none fits.
ChosenMode ChooseMode(const std::vector<CameraMode>& modes, RigFile rig_file, UsbId id);

/// Throws for a camera that has come back without the mode that it was using.
[[noreturn]] void FailForLostMode(const CameraMode& mode);

/// The most bytes that a frame of this mode can have, whatever the camera claims.
size_t MaxFrameBytes(const CameraMode& mode);

/// Copies a frame, whose rows start `stride` bytes apart if it is YUYV. Nothing if it is incomplete.
std::optional<RawPicture> CopyFrame(std::span<const std::uint8_t> bytes, size_t stride,
                                    const CameraMode& mode, YuvEncoding yuv);

/// A camera that is plugged in.
struct CameraDevice {
  std::string source;  ///< What opens it.
  std::string name;
  UsbId id;
  std::vector<CameraMode> modes;
  std::string problem;  ///< Why it cannot be used; empty if it can.
};

}  // namespace gnomon
