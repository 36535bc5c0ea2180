#include "camera/rectifier.h"

#include <opencv2/imgproc.hpp>

#include "base/fail.h"
#include "base/log.h"
#include "base/picture_file.h"
#include "base/picture_size.h"
#include "camera/tone/tone_mapper.h"
#include "camera/yuv.h"

namespace gnomon {
namespace {

// Pixels to add to a disparity that was measured between rectified eyes whose principal points differ.
double DisparityOffset(const Geometry& geometry) {
  const std::optional<Rectification>& rectification = geometry.rectification;
  if (!rectification || !rectification->right) return 0;
  return rectification->right->lens.pinhole.cx - rectification->pinhole.cx;
}

}  // namespace

Rectifier::Rectifier(Geometry geometry) : geometry_(std::move(geometry)), eye_order_(geometry_.swap_eyes) {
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

RawPicture Rectifier::Resized(const RawPicture& picture) const {
  const cv::Mat& pixels = picture.pixels;
  const cv::Size size = geometry_.picture_size;
  if (rig().intrinsics && !HasSameShape(pixels.size(), size) && !HasSameShape(DisplayedSize(picture), size)) {
    Fail(
        "the picture's shape changed from {} to {}, which may be squeezed or cropped; go back, or start "
        "again with a rig for it",
        SizeText(size), SizeText(pixels.size()));
  }
  RawPicture resized;
  cv::resize(pixels.type() == CV_8UC2 ? cv::Mat(ColorOfYuyv(picture, 0, pixels.cols)) : pixels,
             resized.pixels, size, 0, 0,
             pixels.size().area() > size.area() ? cv::INTER_AREA : cv::INTER_LINEAR);
  return resized;
}

RawPicture Rectifier::Working(const RawPicture& picture) const {
  const cv::Mat& pixels = picture.pixels;
  RawPicture working = picture;
  if (geometry_.tone_mapper) {
    working.pixels = geometry_.tone_mapper->Apply(
        pixels.type() == CV_8UC2 ? cv::Mat(ColorOfYuyv(picture, 0, pixels.cols)) : pixels);
  } else if (pixels.depth() == CV_16U) {
    pixels.convertTo(working.pixels, CV_8U, 255.0 / 65535);
  }
  return working;
}

Frame Rectifier::Rectify(const RawPicture& picture) const {
  const cv::Mat& pixels = picture.pixels;
  if (pixels.type() == CV_8UC1) return Rectify({DecodePicture({pixels.ptr<char>(), pixels.total()})});
  const RawPicture working = Working(picture);
  return RectifyWorking(pixels.size() == geometry_.picture_size ? working : Resized(working));
}

Frame Rectifier::RectifyWorking(const RawPicture& picture) const {
  const int second_half = geometry_.side_by_side ? rig().size.width : 0;
  const auto rectify = [&](bool swapped) {
    Frame frame;
    frame.left = RectifyEye(left_, picture, swapped ? second_half : 0);
    if (rig().baseline_m) frame.right = RectifyEye(right_, picture, swapped ? 0 : second_half);
    return frame;
  };
  return rig().baseline_m ? eye_order_.Arrange(rig(), rectify) : rectify(geometry_.swap_eyes);
}

Frame Rectifier::RectifyPair(const cv::Mat3b& first, const cv::Mat3b& second) const {
  return eye_order_.Arrange(rig(), [&](bool swapped) {
    Frame frame;
    frame.left = RectifyEye(left_, Working({swapped ? second : first}), 0);
    frame.right = RectifyEye(right_, Working({swapped ? first : second}), 0);
    return frame;
  });
}

Frame Rectifier::RectifyWithDisparity(const cv::Mat& left, const DisparityMap& disparity) const {
  Frame frame;
  frame.left = Working({left}).pixels;
  const double offset = kDisparityUnitsPerPixel * DisparityOffset(geometry_);
  if (offset == 0) {
    frame.disparity = disparity;
  } else {
    cv::add(disparity, offset, frame.disparity);
    frame.disparity.setTo(0, (disparity == 0) | (frame.disparity == UINT16_MAX));
  }
  return frame;
}

Geometry FitRectified(const RigFile& file, cv::Size size, DepthInput depth) {
  Geometry geometry = FitGeometry(file, size, depth);
  if (DisparityOffset(geometry) != 0) {
    Fail("{}: the calibration's eyes differ in principal point, which this source cannot allow for",
         file.Name());
  }
  return geometry;
}

}  // namespace gnomon
