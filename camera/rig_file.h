#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "camera/calibration/calibration.h"
#include "camera/frame.h"
#include "camera/raw_picture.h"
#include "camera/rig.h"
#include "camera/video/stream_trust.h"

namespace gnomon {

class ToneMapper;

/// The version of rig files and recordings that this release writes, and the newest that it reads.
inline constexpr int kRecordingFormat = 1;

enum class EyeLayout { kSingle, kSideBySide };
enum class PixelFormat { kYuyv, kMjpeg };

/// How to drive a camera. Exposure and gain stay as the camera has them unless they are given.
struct CaptureSettings {
  std::optional<PixelFormat> pixel_format;
  YuvOverride yuv;
  std::optional<double> exposure_ms;
  std::optional<int> gain;  ///< In the camera's own units.

  bool automatic_white_balance = false;
  std::optional<int> white_balance_kelvin;  ///< Daylight if absent.
};

/// A focal length that is given without a principal point.
struct FocalLength {
  enum class Unit { kPixels, kPictureWidths, kPictureDiagonals };

  double across = 0;
  double down = 0;
  Unit unit = Unit::kPixels;

  /// From that of a lens with the same diagonal angle on 35 mm film.
  static FocalLength Equivalent(double millimetres) {
    constexpr double kFullFrameDiagonalMm = 43.267;
    return {millimetres / kFullFrameDiagonalMm, millimetres / kFullFrameDiagonalMm, Unit::kPictureDiagonals};
  }
};

/// A rig file as it is written. Some of it can be settled only once the pictures' size is known.
struct RigFile {
  std::filesystem::path path;                      ///< Empty if there is no file.
  Rig rig;                                         ///< Its size is empty unless the file states one.
  std::vector<std::filesystem::path> named_files;  ///< The calibration, curve, mask and certificate.

  std::optional<FocalLength> centred_lens;  ///< In place of `rig.intrinsics`.
  std::optional<Calibration> calibration;
  std::optional<double> metres_per_calibration_unit;
  std::optional<cv::Size> calibration_size;
  std::optional<bool> rectified;  ///< Whether the pictures come rectified by that calibration.

  std::shared_ptr<const ToneMapper> tone_mapper;  ///< For a stated HDR or log curve.
  float black_level = 0;                          ///< 0..255; not yet part of `rig.response`.

  std::optional<EyeLayout> layout;
  std::optional<bool> swap_eyes;
  CaptureSettings capture;
  StreamTrust trust;
  std::optional<UtcTime> start_time;  ///< Of the first frame, for a source without timestamps.

  /// What to call the file in an error.
  std::string Name() const { return path.empty() ? "the rig (--rig FILE)" : path.string(); }
};

/// Reads the calibration and the mask that it names as well. Throws with the line and cause of any bad value.
RigFile ReadRigFile(const std::filesystem::path& path);

}  // namespace gnomon
