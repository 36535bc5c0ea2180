#include "estimation/shadows/segmenter_network.h"

#include <cmath>

asm(".section .rodata\n"
    ".balign 4\n"
    "gnomon_segmenter_weights: .incbin \"" GNOMON_SEGMENTER_WEIGHTS
    "\"\n"
    "gnomon_segmenter_weights_end:\n"
    ".previous");
// NOLINTNEXTLINE(modernize-avoid-c-arrays)
extern "C" __attribute__((visibility("hidden"))) const float gnomon_segmenter_weights[],
    gnomon_segmenter_weights_end[];

namespace gnomon {
namespace {

/// The channels of each level.
constexpr std::array<int, 4> kLevelChannels{16, 24, 48, 64};

}  // namespace

std::int16_t SegmenterNetwork::InputOf(int level) {
  return static_cast<std::int16_t>(std::lround(FeatureMap::kUnit * (std::log(level + 8) - 4.5)));
}

SegmenterNetwork::SegmenterNetwork() {
  std::span<const float> parameters(gnomon_segmenter_weights, gnomon_segmenter_weights_end);
  const auto add = [&](const Convolution::Shape& shape) { layers_.emplace_back(shape, parameters); };
  add({.inputs = 6, .outputs = kLevelChannels[0], .stride = 2});
  for (size_t level = 1; level < levels_.size(); ++level) {
    add({.inputs = kLevelChannels[level - 1], .outputs = kLevelChannels[level], .stride = 2});
    add({.inputs = kLevelChannels[level], .outputs = kLevelChannels[level]});
  }
  add({.inputs = kLevelChannels[3], .outputs = kLevelChannels[3], .dilation = 2});
  for (size_t level = levels_.size() - 1; level-- > 0;) {
    add({.inputs = kLevelChannels[level + 1], .outputs = kLevelChannels[level], .side = 1, .relu = false});
    add({.inputs = kLevelChannels[level], .outputs = kLevelChannels[level]});
  }
  add({.inputs = kLevelChannels[0], .outputs = kAmbientChannel + 1, .side = 1, .relu = false});
  add({.inputs = kLevelChannels[2], .outputs = 1, .side = 1, .relu = false});
  CV_Assert(parameters.empty());
}

void SegmenterNetwork::Run(const FeatureMap& input) {
  auto layer = layers_.begin();
  (layer++)->Apply(input, levels_[0].skip);
  for (size_t level = 1; level < levels_.size(); ++level) {
    Level& here = levels_[level];
    SpaceToDepth(levels_[level - 1].skip, here.packed);
    (layer++)->Apply(here.packed, here.work);
    (layer++)->Apply(here.work, here.skip);
  }
  (layer++)->Apply(levels_[3].skip, levels_[3].work);
  for (size_t level = levels_.size() - 1; level-- > 0;) {
    Level& coarse = levels_[level + 1];
    (layer++)->Apply(coarse.work, coarse.narrowed);
    AddUpsampled(coarse.narrowed, levels_[level].skip);
    (layer++)->Apply(levels_[level].skip, levels_[level].work);
  }
  (layer++)->Apply(levels_[0].work, pixels_);
  layer->Apply(levels_[2].work, sun_);
}

}  // namespace gnomon
