#include "tests/camera/support/pictures.h"

#include <limits>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "base/fail.h"
#include "base/picture_file.h"
#include "tests/service/support/scratch.h"

namespace gnomon {
namespace {

Reading AwaitReading(FrameSource& source, const std::function<bool(const Reading&)>& is_awaited) {
  const auto deadline = std::chrono::steady_clock::now() + kTestTimeout;
  std::string latest = "a frame";
  while (std::chrono::steady_clock::now() < deadline) {
    Reading reading = source.Read({});
    if (is_awaited(reading)) return reading;
    if (std::holds_alternative<EndOfSource>(reading)) Fail("the source has ended");
    if (const Outage* outage = std::get_if<Outage>(&reading)) latest = outage->cause;
  }
  Fail("waited in vain; the latest reading was: {}", latest);
}

}  // namespace

cv::Mat3b SmoothPicture(cv::Size size, std::uint64_t seed) {
  cv::Mat3b coarse(size.height / 24 + 2, size.width / 24 + 2);
  cv::RNG(seed + 1).fill(coarse, cv::RNG::UNIFORM, 50, 200);
  cv::Mat3b picture;
  cv::resize(coarse, picture, size, 0, 0, cv::INTER_CUBIC);
  return picture;
}

cv::Mat3b SideBySide(const cv::Mat3b& left, const cv::Mat3b& right) {
  cv::Mat3b both;
  cv::hconcat(left, right, both);
  return both;
}

std::string YuyvBytes(const cv::Mat3b& picture) {
  const cv::Matx34f yuv_from_bgr(24.966F, 128.553F, 65.481F, 16 * 255,  //
                                 112, -74.203F, -37.797F, 128 * 255,    //
                                 -18.214F, -93.786F, 112, 128 * 255);
  cv::Mat3f yuv;
  picture.convertTo(yuv, CV_32F);
  cv::transform(yuv, yuv, yuv_from_bgr * (1.0F / 255));
  cv::Mat4b pairs(picture.rows, picture.cols / 2);
  for (int row = 0; row < pairs.rows; ++row) {
    for (int pair = 0; pair < pairs.cols; ++pair) {
      const cv::Vec3f a = yuv(row, 2 * pair);
      const cv::Vec3f b = yuv(row, 2 * pair + 1);
      pairs(row, pair) = cv::Vec4f(a[0], (a[1] + b[1]) / 2, b[0], (a[2] + b[2]) / 2);
    }
  }
  return {pairs.ptr<char>(), 4 * pairs.total()};
}

std::string MjpegBytes(const cv::Mat3b& picture) {
  std::string jpeg = EncodeJpeg(picture);
  for (size_t segment = 2; jpeg[segment + 1] != '\xDA';) {
    const size_t length = 2 + 256 * size_t{static_cast<std::uint8_t>(jpeg[segment + 2])} +
                          static_cast<std::uint8_t>(jpeg[segment + 3]);
    if (jpeg[segment + 1] == '\xC4') {
      jpeg.erase(segment, length);
    } else {
      segment += length;
    }
  }
  return jpeg;
}

LensView::LensView(const Lens& lens, const cv::Matx33d& ideal_from_lens, const Intrinsics& pinhole,
                   cv::Size size)
    : positions_(size) {
  for (int row = 0; row < size.height; ++row) {
    for (int column = 0; column < size.width; ++column) positions_(row, column) = cv::Vec2i(column, row);
  }
  const cv::Mat pixels = positions_.reshape(2, 1);
  cv::Mat ideal;
  if (lens.fisheye) {
    cv::fisheye::undistortPoints(pixels, ideal, CameraMatrix(lens.pinhole), lens.distortion, ideal_from_lens,
                                 CameraMatrix(pinhole));
  } else {
    cv::undistortPoints(pixels, ideal, CameraMatrix(lens.pinhole), lens.distortion, ideal_from_lens,
                        CameraMatrix(pinhole), {cv::TermCriteria::COUNT, 12, 0});
  }
  positions_ = ideal.reshape(2, size.height);
}

cv::Mat3b LensView::Of(const cv::Mat3b& ideal) const {
  cv::Mat3b seen;
  cv::remap(ideal, seen, positions_, cv::noArray(), cv::INTER_CUBIC, cv::BORDER_REPLICATE);
  return seen;
}

double MeanDifference(const cv::Mat& a, const cv::Mat& b) {
  if (a.size() != b.size() || a.empty()) return std::numeric_limits<double>::infinity();
  return cv::norm(a, b, cv::NORM_L1) / static_cast<double>(a.total()) / a.channels();
}

std::string ErrorOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

Frame AwaitFrame(FrameSource& source) {
  return std::get<Frame>(
      AwaitReading(source, [](const Reading& reading) { return std::holds_alternative<Frame>(reading); }));
}

Outage AwaitOutage(FrameSource& source, const std::string& part_of_cause) {
  return std::get<Outage>(AwaitReading(source, [&](const Reading& reading) {
    const Outage* outage = std::get_if<Outage>(&reading);
    return outage != nullptr && outage->cause.find(part_of_cause) != std::string::npos;
  }));
}

std::vector<Frame> ReadToEnd(FrameSource& source) {
  std::vector<Frame> frames;
  for (Reading reading = source.Read({}); std::holds_alternative<Frame>(reading); reading = source.Read({})) {
    frames.push_back(std::get<Frame>(reading));
  }
  return frames;
}

}  // namespace gnomon
