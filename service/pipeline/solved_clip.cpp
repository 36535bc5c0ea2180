#include "service/pipeline/solved_clip.h"

#include <algorithm>

#include "service/pipeline/pipeline.h"

namespace gnomon {
namespace {

class RereadSource : public FrameSource {
 public:
  RereadSource(std::unique_ptr<FrameSource> source, const SolvedClip& solved, std::int64_t first_frame)
      : source_(std::move(source)),
        rig_(solved.rig),
        frame_count_(solved.frame_count),
        first_frame_(first_frame) {}

  const Rig& rig() const override { return rig_; }
  std::optional<std::int64_t> FrameCount() const override { return frame_count_; }

  Reading Read(const std::stop_token& stop) override {
    for (;;) {
      Reading reading = source_->Read(stop);
      const Frame* frame = std::get_if<Frame>(&reading);
      if (frame == nullptr || frame->index >= first_frame_) return reading;
    }
  }

 private:
  std::unique_ptr<FrameSource> source_;
  Rig rig_;
  std::int64_t frame_count_;
  std::int64_t first_frame_;
};

/// What has been solved of one view.
struct SolvedView {
  Rig rig;
  std::optional<LearnedScene> scene;
};

SolvedView ViewSolvedBy(const Pipeline& pipeline, const Estimate& estimate, Rig rig) {
  const SceneMaps maps = pipeline.estimator().Maps();
  rig.response = maps.camera.response;
  rig.response_origin = ResponseOrigin::kStated;
  rig.glare = maps.camera.glare;
  rig.vignetting = maps.camera.vignetting;
  if (maps.intrinsics) rig.intrinsics = maps.intrinsics;

  std::optional<LearnedScene> scene = pipeline.estimator().Learned();
  // The scene's pose is without the last frame's sway, and a rig's is that of the first frame.
  rig.pose = scene ? scene->first_pose.value_or(scene->pose) : estimate.pose;
  if (scene && estimate.light) scene->light = *estimate.light;
  // Without a sun no shadow can tell the heading, and none needs it.
  const bool is_sunless = estimate.light && estimate.light->sun.maxCoeff() == 0;
  if (!rig.pose.heading_deg && (estimate.pose.heading_deg || is_sunless)) rig.pose.heading_deg = 0;
  if (estimate.sun_direction && !(rig.site && estimate.moment.utc))
    rig.sun = {estimate.sun_direction->azimuth_deg, estimate.sun_direction->elevation_deg};
  return {std::move(rig), std::move(scene)};
}

bool HasLeftView(const Estimate& estimate) {
  return std::ranges::find(estimate.warnings, Warning::Kind::kCameraMoving, &Warning::kind) !=
         estimate.warnings.end();
}

}  // namespace

SolvedClip SolveClip(FrameSource& source, const std::stop_token& stop,
                     const std::function<void(std::int64_t)>& on_frame) {
  SolvedClip solved;
  Pipeline pipeline(source.rig());
  std::optional<Frame> first;
  std::optional<SolvedView> first_view;
  Estimate best;  // The latest that had a light.
  for (Reading reading;
       reading = source.Read(stop), !stop.stop_requested() && std::holds_alternative<Frame>(reading);) {
    auto& frame = std::get<Frame>(reading);
    const Estimate estimate = pipeline.Process(frame);
    if (!first) first = frame;
    if (!first_view && best.light && HasLeftView(estimate))
      first_view = ViewSolvedBy(pipeline, best, source.rig());
    if (estimate.light || !best.light) best = estimate;
    solved.light.Add(frame.left, estimate, pipeline.estimator().Camera());
    solved.frame_count = frame.index + 1;
    on_frame(solved.frame_count);
  }
  // A clip that ends on another view is solved for the one with which it begins.
  SolvedView view = ViewSolvedBy(pipeline, best, source.rig());
  if (first && first_view && !(view.scene && Pipeline(view.rig).Resume(*view.scene, *first)))
    view = *first_view;
  solved.rig = std::move(view.rig);
  solved.scene = std::move(view.scene);
  solved.light.Smooth({solved.rig.response, solved.rig.glare.value_or(0), solved.rig.vignetting});
  solved.geometry_uncertainty = best.geometry_uncertainty;
  solved.warnings = best.warnings;
  return solved;
}

std::unique_ptr<FrameSource> Reread(std::unique_ptr<FrameSource> source, const SolvedClip& solved,
                                    std::int64_t first_frame) {
  return std::make_unique<RereadSource>(std::move(source), solved, first_frame);
}

}  // namespace gnomon
