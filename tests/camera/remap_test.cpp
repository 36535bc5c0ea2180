#include "camera/remap.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <opencv2/imgproc.hpp>

#include "camera/yuv.h"
#include "tests/camera/support/pictures.h"

namespace gnomon {
namespace {

// Some lie outside the picture, and the width fits no vector.
cv::Mat2f RandomPositions(cv::Size size) {
  cv::Mat2i sixteenths(size);
  cv::RNG(5).fill(sixteenths, cv::RNG::UNIFORM, cv::Scalar(-32, -32),
                  cv::Scalar(16 * size.width + 32, 16 * size.height + 32));
  cv::Mat2f positions;
  sixteenths.convertTo(positions, CV_32F, 1.0 / 16);
  return positions;
}

cv::Mat RandomPixels(cv::Size size, int type) {
  cv::Mat pixels(size, type);
  cv::RNG(6).fill(pixels, cv::RNG::UNIFORM, 0, 256);
  return pixels;
}

TEST(Remap, AgreesWithOpenCvAndStaysInItsEye) {
  const cv::Mat both = RandomPixels({2 * 37, 23}, CV_8UC3);
  const cv::Mat2f positions = RandomPositions({37, 23});
  for (const int first_column : {0, 37}) {
    cv::Mat expected;
    cv::remap(both.colRange(first_column, first_column + 37).clone(), expected, positions, cv::noArray(),
              cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    EXPECT_EQ(cv::norm(Remapper(positions).Apply({both}, first_column), expected, cv::NORM_INF), 0);
  }
}

TEST(Remap, ConvertsYuyvAsOpenCvDoes) {
  const cv::Mat yuyv = cv::max(RandomPixels({2 * 37, 23}, CV_8UC2), cv::Scalar::all(16));
  cv::Mat expected;
  cv::cvtColor(yuyv, expected, cv::COLOR_YUV2BGR_YUYV);
  EXPECT_LE(cv::norm(ColorOfYuyv({yuyv}, 37, 37), expected.colRange(37, 74), cv::NORM_INF), 1);
}

TEST(Remap, ConvertsPlanesOfAnySizeAsOpenCvDoesOnEverySimdTarget) {
  const cv::Mat1b i420(cv::max(RandomPixels({150, 36}, CV_8UC1), 16));
  cv::Mat expected;
  cv::cvtColor(i420, expected, cv::COLOR_YUV2BGR_I420);
  const cv::Mat1b u = i420.rowRange(24, 30).reshape(1, 12);
  const cv::Mat1b v = i420.rowRange(30, 36).reshape(1, 12);
  const cv::Mat yuyv = RandomPixels({150, 4}, CV_8UC2);
  for (const cv::Rect part : {cv::Rect(0, 0, 150, 24), cv::Rect(0, 0, 149, 23), cv::Rect(0, 0, 5, 3)}) {
    const cv::Mat3b best = ColorOfPlanes({i420(part), u, v}, {});
    if (part.height > u.rows) {
      EXPECT_LE(cv::norm(best, expected(part), cv::NORM_INF), 1);
      EXPECT_NEAR(cv::mean(best)[1], cv::mean(expected(part))[1], 0.1);
    }
    const cv::Mat3b best_of_yuyv = ColorOfYuyv({yuyv}, 0, part.width);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(MeanDifference(ColorOfPlanes({i420(part), u, v}, {}), best), 0) << hwy::TargetName(target);
      EXPECT_EQ(MeanDifference(ColorOfYuyv({yuyv}, 0, part.width), best_of_yuyv), 0);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Remap, KnowsTheRangesAndMatrices) {
  const auto colour = [](std::uint8_t y, std::uint8_t u, std::uint8_t v, YuvEncoding encoding) {
    return ColorOfYuyv({cv::Mat4b(2, 8, cv::Vec4b(y, u, y, v)).reshape(2), encoding}, 0, 16)(1, 15);
  };
  EXPECT_EQ(colour(235, 128, 128, {}), cv::Vec3b(255, 255, 255));
  EXPECT_EQ(colour(8, 128, 128, {.full_range = true}), cv::Vec3b(8, 8, 8));
  EXPECT_LE(cv::norm(colour(63, 102, 240, {.bt709 = true}), cv::Vec3b(0, 0, 255), cv::NORM_INF), 1);
}

TEST(Remap, RectifyingYuyvIsLikeConvertingItFirst) {
  const cv::Mat3b picture = SmoothPicture({96, 64}, 7);
  std::string bytes = YuyvBytes(picture);
  const Remapper remapper(RandomPositions(picture.size()));
  EXPECT_LT(MeanDifference(remapper.Apply({cv::Mat(picture.size(), CV_8UC2, bytes.data())}, 0),
                           remapper.Apply({picture}, 0)),
            2);
}

TEST(Remap, EverySimdTargetAgrees) {
  const Remapper remapper(RandomPositions({37, 23}));
  for (const int type : {CV_8UC2, CV_8UC3}) {
    const RawPicture picture{RandomPixels({2 * 37, 23}, type)};
    const cv::Mat3b best = remapper.Apply(picture, 37);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(MeanDifference(remapper.Apply(picture, 37), best), 0) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace
}  // namespace gnomon
