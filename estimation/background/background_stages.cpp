#include <utility>

#include "estimation/stages.h"

namespace gnomon {

void CompareWithBackground(SceneState& scene, FrameContext& context) {
  context.exposure =
      scene.exposure_meter.Measure(context.frame.left, scene.background, scene.albedos.open_cells());
  const Rgb gain = context.exposure.gain.pow(scene.background.response().exponent());
  scene.uncompared_for += context.step;
  // Comparing reads and writes every pixel, so it can wait unless the exposure has changed.
  if (!context.is_analysed && scene.uncompared_for < kTiming.analysis_interval &&
      (gain.log().abs() < kExposure.ignored_change_log).all())
    return;

  context.changes =
      scene.background.Compare(context.frame.left, context.exposure, std::exchange(scene.uncompared_for, {}));
  scene.ground.Scale(gain);
  scene.filter.Shift(Quantity::kIrradiance, gain.log());
}

void UpdateBackground(SceneState& scene, const FrameContext& context) {
  const std::vector<cv::Point> moved_cells =
      scene.background.Absorb(scene.DifferenceOf(context), context.labelling.value().labels, scene.age,
                              scene.picture_change.IsUnderWay());
  if (const std::optional<GroundCamera>& view = scene.pose.view())
    scene.surfaces.Resurvey(*view, scene.background.disparity_px(), moved_cells);
  scene.background.HoldNearMovers(context.mover_distance, scene.albedos.open_cells(), context.interval);
}

}  // namespace gnomon
