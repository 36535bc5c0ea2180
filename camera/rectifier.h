#pragma once

#include <optional>

#include "camera/frame.h"
#include "camera/geometry.h"
#include "camera/raw_picture.h"
#include "camera/remap.h"
#include "camera/stereo/eye_order.h"

namespace gnomon {

/// Turns a source's pictures into those of a frame: decoded, tone-mapped, split into eyes and rectified. The
/// frame's index and time are left to the caller. Several threads may use one at once.
class Rectifier {
 public:
  explicit Rectifier(Geometry geometry);

  const Rig& rig() const { return geometry_.rig; }

  /// One picture, of one eye or both. One of another size is scaled. Throws if it is damaged, or has another
  /// shape that leaves the lens in doubt.
  Frame Rectify(const RawPicture& picture) const;

  Frame RectifyPair(const cv::Mat3b& first, const cv::Mat3b& second) const;
  Frame RectifyWithDisparity(const cv::Mat& left, const DisparityMap& disparity) const;

 private:
  cv::Mat3b RectifyEye(const std::optional<Remapper>& remapper, const RawPicture& picture,
                       int first_column) const;

  RawPicture Resized(const RawPicture& picture) const;
  RawPicture Working(const RawPicture& picture) const;
  Frame RectifyWorking(const RawPicture& picture) const;

  Geometry geometry_;
  mutable EyeOrder eye_order_;
  std::optional<Remapper> left_;  // Absent for an eye that comes rectified.
  std::optional<Remapper> right_;
};

/// For a source whose pictures have `size` and need no rectifying. Throws if the file does not fit them.
Geometry FitRectified(const RigFile& file, cv::Size size, DepthInput depth);

}  // namespace gnomon
