#include "camera/rectifier.h"

#include <opencv2/core.hpp>

#include "base/fail.h"
#include "base/log.h"
#include "base/picture_file.h"
#include "base/picture_size.h"

namespace gnomon {
namespace {

// Pixels to add to a disparity that was measured between rectified eyes whose principal points differ.
double DisparityOffset(const Geometry& geometry) {
  const std::optional<Rectification>& rectification = geometry.rectification;
  if (!rectification || !rectification->right) return 0;
  return rectification->right->lens.pinhole.cx - rectification->pinhole.cx;
}

}  // namespace

Rectifier::Rectifier(Geometry geometry) : geometry_(std::move(geometry)) {
  if (const std::optional<Rectification>& rectification = geometry_.rectification) {
    if (!rectification->Keeps(rectification->left))
      left_.emplace(rectification->RawPositions(rectification->left));
    if (rectification->right && !rectification->Keeps(*rectification->right)) {
      right_.emplace(rectification->RawPositions(*rectification->right));
    }
  }
  if (geometry_.side_by_side && !rig().baseline_m) {
    LogWarning("The rig has no stereo calibration (camera.calibration), so only the left eye is used");
  }
}

cv::Mat3b Rectifier::RectifyEye(const std::optional<Remapper>& remapper, const RawPicture& picture,
                                int first_column) const {
  if (remapper) return remapper->Apply(picture, first_column);
  if (picture.pixels.type() == CV_8UC2) return ColorOfYuyv(picture, first_column, rig().size.width);
  if (!geometry_.side_by_side) return picture.pixels;
  return picture.pixels.colRange(first_column, first_column + rig().size.width).clone();
}

Frame Rectifier::Rectify(const RawPicture& picture) const {
  const cv::Mat& pixels = picture.pixels;
  if (pixels.type() == CV_8UC1) return Rectify({DecodePicture({pixels.ptr<char>(), pixels.total()})});
  if (pixels.size() != geometry_.picture_size) {
    Fail("the picture's size changed from {} to {}", SizeText(geometry_.picture_size),
         SizeText(pixels.size()));
  }
  const int second_half = geometry_.side_by_side ? rig().size.width : 0;
  Frame frame;
  frame.left = RectifyEye(left_, picture, geometry_.swap_eyes ? second_half : 0);
  if (rig().baseline_m) frame.right = RectifyEye(right_, picture, geometry_.swap_eyes ? 0 : second_half);
  return frame;
}

Frame Rectifier::RectifyPair(const cv::Mat3b& first, const cv::Mat3b& second) const {
  Frame frame;
  frame.left = RectifyEye(left_, {geometry_.swap_eyes ? second : first}, 0);
  frame.right = RectifyEye(right_, {geometry_.swap_eyes ? first : second}, 0);
  return frame;
}

Frame Rectifier::RectifyWithDisparity(const cv::Mat3b& left, const DisparityMap& disparity) const {
  Frame frame;
  frame.left = left;
  const double offset = kDisparityUnitsPerPixel * DisparityOffset(geometry_);
  if (offset == 0) {
    frame.disparity = disparity;
  } else {
    cv::add(disparity, offset, frame.disparity);
    frame.disparity.setTo(0, (disparity == 0) | (frame.disparity == UINT16_MAX));
  }
  return frame;
}

Rig FitRig(const RigFile& file, cv::Size size, DepthInput depth) {
  const Geometry geometry = FitGeometry(file, size, depth);
  if (DisparityOffset(geometry) != 0) {
    Fail("{}: the calibration's eyes differ in principal point, which this source cannot allow for",
         file.Name());
  }
  return geometry.rig;
}

}  // namespace gnomon
