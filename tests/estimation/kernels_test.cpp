#include <hwy/targets.h>

#include "estimation/shadows/labels.h"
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

}  // namespace
}  // namespace gnomon
