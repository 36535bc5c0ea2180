#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <opencv2/imgproc.hpp>

#include "estimation/shadows/changed_regions.h"
#include "estimation/shadows/convolution.h"

namespace gnomon {
namespace {

FeatureMap FeaturesOf(const std::vector<cv::Mat1f>& channels) {
  FeatureMap map;
  map.Reshape(channels[0].size(), static_cast<int>(channels.size() / 2));
  for (size_t channel = 0; channel < channels.size(); ++channel) {
    for (cv::Point at; at.y < map.size().height; ++at.y) {
      for (at.x = 0; at.x < map.size().width; ++at.x) {
        map.Row(static_cast<int>(channel / 2), at.y)[at.x][channel % 2] =
            cv::saturate_cast<std::int16_t>(FeatureMap::kUnit * channels[channel](at));
      }
    }
  }
  return map;
}

/// One channel of a convolution's output at stride 1, before its bias.
cv::Mat1f FilteredSum(const std::vector<cv::Mat1f>& channels, const Convolution::Shape& shape,
                      const float* weights) {
  cv::Mat1f sum(channels[0].size(), 0);
  for (const cv::Mat1f& channel : channels) {
    const int side = (shape.side - 1) * shape.dilation + 1;
    cv::Mat1f kernel(side, side, 0.0F);
    for (int tap = 0; tap < shape.side * shape.side; ++tap)
      kernel(tap / shape.side * shape.dilation, tap % shape.side * shape.dilation) = *weights++;
    cv::Mat1f filtered;
    cv::filter2D(channel, filtered, -1, kernel, {-1, -1}, 0, cv::BORDER_CONSTANT);
    sum += filtered;
  }
  return sum;
}

TEST(Convolution, IsASumOfFiltersOnEverySimdTarget) {
  cv::RNG random(1);
  FeatureMap output;  // It is reused, as in the network.
  for (const Convolution::Shape& shape : {Convolution::Shape{.inputs = 6, .outputs = 16, .stride = 2},
                                          {.inputs = 4, .outputs = 8, .dilation = 2},
                                          {.inputs = 16, .outputs = 13, .side = 1, .relu = false},
                                          {.inputs = 2, .outputs = 3}}) {
    std::vector<cv::Mat1f> channels(static_cast<size_t>(shape.inputs));
    const cv::Size size(2 * random.uniform(1, 30), 2 * random.uniform(1, 10));
    for (cv::Mat1f& channel : channels) random.fill(channel = cv::Mat1f(size), cv::RNG::UNIFORM, -2, 2);
    const int taps = shape.inputs * shape.side * shape.side;
    cv::Mat1f parameters(1, shape.outputs * (taps + 1));
    random.fill(parameters, cv::RNG::UNIFORM, -0.5, 0.5);
    std::span<const float> rest(parameters[0], parameters.total());
    const Convolution convolution(shape, rest);
    EXPECT_TRUE(rest.empty());
    FeatureMap input = FeaturesOf(channels);
    if (shape.stride == 2) SpaceToDepth(FeaturesOf(channels), input);

    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      convolution.Apply(input, output);
      for (int channel = 0; channel < shape.outputs; ++channel) {
        cv::Mat1f wanted = FilteredSum(channels, shape, &parameters(channel * taps));
        wanted += parameters(shape.outputs * taps + channel);
        if (shape.relu) wanted = cv::max(wanted, 0);
        for (cv::Point at; at.y < size.height / shape.stride; ++at.y) {
          for (at.x = 0; at.x < size.width / shape.stride; ++at.x)
            ASSERT_NEAR(output.At(channel, at), wanted(at * shape.stride), 0.005) << hwy::TargetName(target);
        }
      }
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(ChangedRegions, CoverEveryChangedPatchWithAMarginAndNeverOverlap) {
  const cv::Rect picture(0, 0, 203, 150);
  cv::RNG random(2);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<cv::Point> changed(static_cast<size_t>(random.uniform(0, 20)));
    for (cv::Point& pixel : changed)
      pixel = {random.uniform(0, picture.width), random.uniform(0, picture.height)};
    cv::Mat1b cover(picture.size(), 0);
    for (const cv::Rect& region : ChangedRegions(changed, picture.size(), 8, 1)) cover(region) += 1;
    EXPECT_EQ(cv::countNonZero(cover > 1), 0);
    for (const cv::Point pixel : changed)
      EXPECT_EQ(cv::countNonZero(cover(cv::Rect(pixel - cv::Point(8, 8), cv::Size(17, 17)) & picture) == 0),
                0);
  }
}

TEST(ChangedRegions, LeaveOutSpecks) {
  const std::vector<cv::Point> changed{{100, 20}, {41, 41}, {42, 41}};
  EXPECT_EQ(ChangedRegions(changed, {200, 100}, 8, 2), std::vector{cv::Rect(32, 32, 24, 24)});
}

}  // namespace
}  // namespace gnomon
