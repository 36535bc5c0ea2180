#pragma once

#include <cstdint>
#include <functional>
#include <opencv2/core.hpp>
#include <string>

#include "camera/calibration/calibration.h"
#include "camera/source.h"

// Pictures, and ways of looking at sources, that the camera suites share.

namespace gnomon {

/// Smooth, colourful and different for each seed, so that it survives compression and resampling.
cv::Mat3b SmoothPicture(cv::Size size, std::uint64_t seed);

cv::Mat3b SideBySide(const cv::Mat3b& left, const cv::Mat3b& right);

/// Limited-range BT.601, as cameras send it.
std::string YuyvBytes(const cv::Mat3b& picture);

/// A JPEG without Huffman tables, as cameras send it.
std::string MjpegBytes(const cv::Mat3b& picture);

/// What `lens` sees of a scene, made from the scene's picture through `pinhole`.
class LensView {
 public:
  LensView(const Lens& lens, const cv::Matx33d& ideal_from_lens, const Intrinsics& pinhole, cv::Size size);
  cv::Mat3b Of(const cv::Mat3b& ideal) const;

 private:
  cv::Mat2f positions_;
};

/// Which of `count` pictures to show as frame `number`: forwards and backwards in turn, so that nobody jumps.
inline size_t ToAndFro(int number, int count) {
  const int last = count - 1;
  return static_cast<size_t>(last - std::abs(number % (2 * last) - last));
}

/// In levels, over all pixels and channels. Infinite if the sizes differ.
double MeanDifference(const cv::Mat& a, const cv::Mat& b);

/// The message of the std::runtime_error that `work` throws, or "no error".
std::string ErrorOf(const std::function<void()>& work);

/// Each reads past the other kind of reading, and throws if what it waits for does not come.
Frame AwaitFrame(FrameSource& source);
Outage AwaitOutage(FrameSource& source, const std::string& part_of_cause = "");

std::vector<Frame> ReadToEnd(FrameSource& source);

}  // namespace gnomon
