#pragma once

#include <optional>
#include <stdexcept>

#include "camera/calibration/rectification.h"
#include "camera/rig.h"
#include "camera/rig_file.h"

namespace gnomon {

/// What a source has besides its first picture. With kNone, that picture may hold both eyes side by side.
enum class DepthInput { kNone, kRightPicture, kDisparity };

/// A rig file, settled for the pictures of one source.
struct Geometry {
  Rig rig;
  cv::Size picture_size;
  bool side_by_side = false;
  bool swap_eyes = false;
  bool rescaled = false;  ///< The rig or its calibration was made at another resolution.
  std::optional<Rectification> rectification;
  std::shared_ptr<const ToneMapper> tone_mapper;  ///< For HDR and log pictures.
};

/// The error for a calibration that cannot give depth at any resolution.
struct UnusableCalibration : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Whether one is a scaled copy of the other.
bool HasSameShape(cv::Size a, cv::Size b);

/// The size at which a picture is displayed, with square pixels.
cv::Size DisplayedSize(const RawPicture& picture);

/// That size, unless the rig describes the picture as it is stored.
cv::Size WorkingSize(const RigFile& file, const RawPicture& picture);

/// Throws, naming the setting that settles it, if the file does not fit such pictures or is ambiguous.
Geometry FitGeometry(const RigFile& file, cv::Size picture_size, DepthInput depth);

/// Takes the curve that a source's tags name, unless the file names one.
void AdoptTransfer(const RigFile& file, Transfer tagged, Geometry& geometry);

/// The size of the pictures that the file's numbers in pixels are for, given that of one eye.
cv::Size DescribedSize(const RigFile& file, cv::Size eye);

}  // namespace gnomon
