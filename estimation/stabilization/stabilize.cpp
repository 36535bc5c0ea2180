#include <cstring>
#include <utility>

#include "estimation/stages.h"

namespace gnomon {

namespace {

/// What the frame does not show of the view, or must not, then seems not to have changed.
void ShowSceneWhereUnseen(const SceneState& scene, const Warp& warp, cv::Mat3b& picture) {
  cv::Mat1b ignored;
  if (!scene.rig.ignore.empty())
    cv::compare(warp.Map(scene.rig.ignore), scene.rig.ignore, ignored, cv::CMP_GT);
  for (int y = 0; y < picture.rows; ++y) {
    const auto show = [&](int x) {
      const Rgb levels = scene.background.Levels({x, y});
      picture(y, x) = cv::Vec3f(levels[2], levels[1], levels[0]);
    };
    const cv::Range shown = warp.Shown(y, picture.size());
    for (int x = 0; x < shown.start; ++x) show(x);
    for (int x = shown.end; x < picture.cols; ++x) show(x);
    if (ignored.empty()) continue;
    const uchar* row = ignored[y];
    const uchar* end = row + ignored.cols;
    const auto next = [&](const uchar* from) {
      return static_cast<const uchar*>(std::memchr(from, 255, static_cast<size_t>(end - from)));
    };
    for (const uchar* at = next(row); at != nullptr; at = next(at + 1)) show(static_cast<int>(at - row));
  }
}

}  // namespace

void Stabilize(SceneState& scene, FrameContext& context) {
  Frame& frame = context.frame;
  const std::optional<Moment> before = std::exchange(scene.last_frame, frame.captured);
  context.step = std::clamp<Seconds>(frame.captured.elapsed - before.value_or(frame.captured).elapsed,
                                     kTiming.least_step, kTiming.longest_step);
  scene.age += context.step;
  if (!scene.night) scene.daylight += context.step;
  scene.sun.Advance(frame.captured);

  if (scene.background.has_depth() && frame.disparity.empty())
    frame.disparity = DisparityMap::zeros(frame.left.size());
  if (context.warp.IsIdentity()) return;
  frame.left = context.warp.Picture(frame.left);
  frame.disparity = context.warp.Disparity(frame.disparity);
  ShowSceneWhereUnseen(scene, context.warp, frame.left);
}

}  // namespace gnomon
