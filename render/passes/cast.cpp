#include "render/passes/cast.h"

#include "render/passes/sun_shadows.h"

namespace gnomon::render {
namespace {

/// Real surfaces can lie this far below the ground plane, and still get their shadows.
constexpr float kLowestReceiverM = 0.5F;
constexpr float kLowestLevelReceiverM = 0.05F;  ///< Without depth, on ground that does not slope.

/// The pixels in which a model dims the sky: over its ground plane, and up to its own height again.
cv::Rect SkyShadowArea(const View& view, const Actor& actor) {
  const Eigen::Array2f low = actor.ground.centre - actor.ground.reach;
  const Eigen::Array2f high = actor.ground.centre + actor.ground.reach;
  const Eigen::AlignedBox3f space(Eigen::Vector3f(low.x(), low.y(), 0),
                                  Eigen::Vector3f(high.x(), high.y(), 2 * actor.height()));
  return view.Bounds(Corners(space, actor.world_from_plane()));
}

}  // namespace

Actor& Cast::ActorFor(std::size_t index, const StagedModel& staged) {
  if (actors_[index] && actors_[index]->gpu->prepared == staged.model) return *actors_[index];
  const auto twin = std::ranges::find_if(actors_, [&](const std::unique_ptr<Actor>& other) {
    return other && other->gpu->prepared == staged.model && !other->is_animated();
  });
  actors_[index] = std::make_unique<Actor>(twin != actors_.end() ? (*twin)->gpu
                                                                 : std::make_shared<GpuModel>(staged.model));
  return *actors_[index];
}

void Cast::Place(const Shot& shot, const Stage& stage) {
  actors_.resize(stage.models.size() + stage.stand_ins.size());
  models.clear();
  above_ground.clear();
  stand_ins.clear();
  const bool is_level = shot.disparity.empty() && shot.ground_normal.head<2>().isZero(1e-3F);
  float lowest_m = is_level ? kLowestLevelReceiverM : kLowestReceiverM;
  for (std::size_t i = 0; i < actors_.size(); ++i) {
    const bool is_stand_in = i >= stage.models.size();
    const StagedModel& staged = is_stand_in ? stage.stand_ins[i - stage.models.size()] : stage.models[i];
    Actor& actor = ActorFor(i, staged);
    actor.is_stand_in = is_stand_in;
    actor.Place(staged, shot.ground_normal);
    if (actor.is_excavation()) lowest_m = std::max(lowest_m, -actor.scale() * actor.bounds.min().z());
  }
  for (const std::unique_ptr<Actor>& actor : actors_) {
    actor->lowest_receiver_m = lowest_m;
    actor->body_area = shot.view.Bounds(Corners(actor->bounds, actor->world_from_model));
    actor->sky_shadow_area = actor->sun_shadow_area = {};
    if (actor->is_stand_in) {
      stand_ins.push_back(actor.get());
      continue;
    }
    if (!actor->is_excavation()) {
      actor->sky_shadow_area = SkyShadowArea(shot.view, *actor);
      if (shot.light.HasSun())
        actor->sun_shadow_area = SunShadowArea(shot.view, shot.light.sun_in_world, *actor);
    }
    if (!stage.spot && (actor->body_area | actor->sky_shadow_area | actor->sun_shadow_area).empty()) continue;
    models.push_back(actor.get());
    if (!actor->is_excavation()) above_ground.push_back(actor.get());
  }
}

}  // namespace gnomon::render
