#include "render/passes/arrangement.h"

#include "render/passes/sun_shadows.h"

namespace gnomon::render {

Arrangement::Arrangement(const Shot& shot, const Cast& cast, const CompositeOptions& options, float blur_px)
    : sun_in_world_(shot.light.HasSun() ? shot.light.sun_in_world : Eigen::Vector3f::Zero()),
      ground_normal_(shot.ground_normal),
      view_(shot.view),
      has_depth_(!shot.disparity.empty()),
      antialias_(options.antialias),
      transparency_(options.transparency),
      blur_px_(blur_px) {
  for (const std::vector<Actor*>* actors : {&cast.models, &cast.stand_ins}) {
    for (const Actor* actor : *actors) {
      actors_.push_back({actor->gpu->prepared, actor, actor->world_from_model.matrix(), actor->pose_time_s,
                         actor->brightness, actor->is_stand_in, !actor->body_area.empty()});
    }
  }
}

bool Arrangement::HasStageOf(const Arrangement& other) const {
  return actors_ == other.actors_ && (sun_in_world_ - other.sun_in_world_).norm() < kSunStepRadians;
}

View Arrangement::ViewFor(const View& wanted) const {
  constexpr float kUnseenShiftShare = 1.0F / 3000;  // Of the picture's height: a third of a pixel at 1080p.
  if (wanted.size != view_.size || wanted.eye != view_.eye) return wanted;
  const auto height = static_cast<float>(view_.size.height);
  for (const float u : {0.0F, static_cast<float>(view_.size.width)}) {
    for (const float v : {0.0F, height}) {
      const Eigen::Vector2f shift = wanted.Homogeneous(view_.Ray(u, v)).hnormalized() - Eigen::Vector2f(u, v);
      if (!(shift.norm() < kUnseenShiftShare * height)) return wanted;
    }
  }
  return view_;
}

bool Arrangement::HasPictureOf(const Arrangement& other) const {
  return HasStageOf(other) && view_ == other.view_ && ground_normal_ == other.ground_normal_ &&
         has_depth_ == other.has_depth_ && antialias_ == other.antialias_ &&
         transparency_ == other.transparency_ && blur_px_ == other.blur_px_;
}

}  // namespace gnomon::render
