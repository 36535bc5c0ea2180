#include <utility>

#include "estimation/stages.h"

namespace gnomon {

void Stabilize(SceneState& scene, FrameContext& context) {
  Frame& frame = context.frame;
  const std::optional<Moment> before = std::exchange(scene.last_frame, frame.captured);
  context.step = std::clamp<Seconds>(frame.captured.elapsed - before.value_or(frame.captured).elapsed,
                                     kTiming.least_step, kTiming.longest_step);
  scene.age += context.step;
  if (!scene.night) scene.daylight += context.step;
  scene.sun.Advance(frame.captured);

  if (context.sway_px != cv::Point2f()) frame.left = ShiftPicture(frame.left, context.sway_px);
  if (!scene.background.has_depth()) return;
  if (frame.disparity.empty()) frame.disparity = DisparityMap::zeros(frame.left.size());
  frame.disparity = ShiftMap(frame.disparity, context.sway_px);
}

}  // namespace gnomon
