#include <hwy/targets.h>

#include "estimation/shadows/labels.h"
#include "estimation/stabilization/stabilizer.h"
#include "tests/estimation/demo_run.h"

namespace gnomon {
namespace {

TEST(Kernels, EverySimdTargetGivesTheSameMasksAndLight) {
  DemoOptions options = SmallDemo();
  options.size = {243, 180};  // Rows end in a part of a vector.
  options.conditions.sway_deg = 0.2;
  DemoSource demo(options);
  std::vector<Frame> frames(15);
  std::ranges::generate(frames, [&] { return demo.Next(); });

  std::optional<std::pair<cv::Mat1b, Rgb>> first;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Estimator estimator(demo.rig());
    Estimate estimate;
    for (const Frame& frame : frames) estimate = estimator.Process(frame);
    if (!first) first = {estimator.ShadowMask(), estimate.shadow.value()};
    EXPECT_GT(cv::countNonZero(first->first), 100);
    EXPECT_EQ(cv::countNonZero(estimator.ShadowMask() != first->first), 0) << hwy::TargetName(target);
    EXPECT_TRUE((estimate.shadow.value() == first->second).all()) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Labels, CountAroundIsABoxFilter) {
  cv::Mat1b set(13, 17);
  cv::RNG(3).fill(set, cv::RNG::UNIFORM, 0, 2);
  Labels labels(set.size());
  set.forEach([&](std::uint8_t is_set, const int* at) {
    labels.Add({at[1], at[0]}, is_set != 0 ? kMover : kShadow);
  });
  cv::Mat1b wanted;
  cv::boxFilter(set, wanted, -1, {7, 7}, {-1, -1}, false, cv::BORDER_CONSTANT);
  for (cv::Point pixel; pixel.y < set.rows; ++pixel.y) {
    for (pixel.x = 0; pixel.x < set.cols; ++pixel.x)
      ASSERT_EQ(labels.CountAround<3>(pixel, kMover), wanted(pixel));
  }
}

TEST(Stabilizer, FindsAndUndoesAShiftWhateverTheExposure) {
  const cv::Mat3b picture = DemoSource(SmallDemo()).Next().left;
  cv::Mat1b green;
  cv::extractChannel(picture, green, 1);
  cv::Mat1f reference;
  green.convertTo(reference, CV_32F);
  for (const cv::Point2f shift_px : {cv::Point2f(0.4F, -0.3F), cv::Point2f(-4.5F, 3.2F)}) {
    cv::Mat3b moved;
    cv::warpAffine(picture * 0.7, moved, cv::Matx23f(1, 0, shift_px.x, 0, 1, shift_px.y), picture.size());
    const Alignment alignment = Stabilizer(reference).Align(moved);
    EXPECT_TRUE(alignment.same_view);
    EXPECT_LT(cv::norm(alignment.warp({160, 120}) - cv::Point2f(160, 120) - shift_px), 0.15);

    cv::Mat3b wanted;
    const cv::Mat3b ours = Warp(shift_px).Picture(picture);
    cv::warpAffine(picture, wanted, cv::Matx23f(1, 0, -shift_px.x, 0, 1, -shift_px.y), picture.size(),
                   cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    const cv::Rect inner(6, 6, 308, 228);
    EXPECT_LE(cv::norm(ours(inner), wanted(inner), cv::NORM_INF), 5);
  }
}

}  // namespace
}  // namespace gnomon
