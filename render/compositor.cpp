#include "render/compositor.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "render/passes/basis_sum.h"
#include "render/passes/composition.h"
#include "render/passes/virtual_layer.h"
#include "render/planes/irradiance_map.h"
#include "render/real/real_shadows.h"
#include "render/real/surroundings.h"

namespace gnomon::render {
namespace {

/// Real outlines are sharpened this far around the models, which covers the search for an edge.
constexpr int kOutlineMarginPx = 8;

/// A flat or sunken model looks at its surroundings from this share of its size above the ground.
constexpr float kLowestProbeShare = 0.05F;

void CheckInput(const Shot& shot, const Stage& stage, const CompositeOptions& options) {
  for (const cv::Mat& map : std::initializer_list<cv::Mat>{shot.picture, shot.disparity, shot.still_disparity,
                                                           shot.sunlit, shot.movers}) {
    if (!map.empty() && map.size() != shot.view.size)
      throw std::invalid_argument("a map of the shot is not of its view's size");
  }
  if (shot.picture.empty() && (!shot.light.panorama || !shot.disparity.empty())) {
    throw std::invalid_argument("the shot needs a picture, or else a panorama and no depth");
  }
  if (!shot.disparity.empty() && !(shot.baseline_m > 0))
    throw std::invalid_argument("disparity needs a baseline");
  if (!(shot.ground_normal.dot(shot.view.eye) > 0))
    throw std::invalid_argument("the camera is not above the ground");
  if (options.antialias < 1 || options.antialias > kMaxAntialias)
    throw std::invalid_argument("antialias is outside 1..4");
  if (stage.models.size() > kMaxStagedModels) {
    throw std::invalid_argument("a stage holds at most " + std::to_string(kMaxStagedModels) + " models");
  }
}

void Finished(std::string_view pass, const CompositeOptions& options) {
  if (!options.after_pass) return;
  glFinish();
  options.after_pass(pass);
}

/// The space in which a model dims the sky: over its ground plane, and up to its own height again.
Eigen::AlignedBox3f SkyShadowBounds(const PreparedModel& model) {
  const Eigen::Array2f low = model.ground.centre - model.ground.reach;
  const Eigen::Array2f high = model.ground.centre + model.ground.reach;
  return {Eigen::Vector3f(low.x(), low.y(), 0),
          Eigen::Vector3f(high.x(), high.y(), 2 * model.bounds.max().z())};
}

}  // namespace

class Compositor::Passes {
 public:
  /// Runs every pass but the last. Returns false if no pixel can change.
  bool DrawLayers(const Shot& shot, const Stage& stage, const CompositeOptions& options) {
    const std::vector<Actor*> actors = PlaceActors(shot, stage);
    std::optional<Defocus> defocus;
    if (options.lens) defocus.emplace(*options.lens, shot.view, actors);
    const int blur_px = defocus ? defocus->widest_px() : 0;
    cv::Rect bodies;
    cv::Rect area = stage.spot || shot.picture.empty() ? shot.view.Whole() : cv::Rect();
    changed_ = Tiles(shot.view.size);
    changed_.Add(area);
    for (const Actor* actor : actors) {
      changed_.Add(Grown(actor->body_area, blur_px));
      changed_.Add(actor->sun_shadow_area);
      bodies |= actor->body_area;
      area |= (Grown(actor->body_area, blur_px + 1) & shot.view.Whole()) | actor->sky_shadow_area |
              actor->sun_shadow_area;
    }
    if (area.empty()) return false;

    const RealScene scene = ReconstructScene(shot, Grown(bodies, kOutlineMarginPx) & shot.view.Whole());
    real_.Upload(shot, scene, area);
    Finished("real depth", options);
    for (Actor* actor : actors) FindRealSun(shot, scene, *actor);
    Finished("sun map, silhouette, real shadows", options);
    for (Actor* actor : actors) Weigh(shot, scene, *actor);
    Finished("dome weights", options);
    for (Actor* actor : actors) SumBasisImages(device_, shot.light, *actor);
    Finished("sum of basis images", options);
    real_.DrawSky(device_, shot, scene, actors, changed_);
    Finished("sky shadows on the scene", options);
    real_.DrawSun(device_, shot, actors);
    real_.DrawSpot(device_, shot, stage.spot, actors);
    Finished("sun shadows on the scene", options);
    virtual_.DrawSurfaces(device_, shot, stage.spot, bodies, options, actors);
    Finished("models", options);
    virtual_.DrawShadows(device_, shot, actors);
    Finished("sun shadows on the models", options);
    layer_ = &virtual_.Resolve(device_, shot, real_, defocus);
    Finished("occlusion and antialiasing", options);
    composition_.SetBackground(device_, shot, real_, area, defocus);
    return true;
  }

  cv::Mat3b Compose(const Shot& shot, bool with_models, cv::Mat1b* coverage) {
    return composition_.Draw(device_, shot, real_, changed_.Rectangles(), *layer_, with_models, coverage);
  }

 private:
  std::shared_ptr<GpuModel> GpuModelOf(const std::shared_ptr<const PreparedModel>& model) const {
    for (const auto& actor : actors_) {
      if (actor && actor->gpu->prepared == model) return actor->gpu;
    }
    return std::make_shared<GpuModel>(model);
  }

  /// Brings the actors in line with the stage, and returns those that can change a pixel.
  std::vector<Actor*> PlaceActors(const Shot& shot, const Stage& stage) {
    actors_.resize(stage.models.size());
    std::vector<Actor*> in_view;
    for (std::size_t i = 0; i < actors_.size(); ++i) {
      const StagedModel& staged = stage.models[i];
      if (!actors_[i] || actors_[i]->gpu->prepared != staged.model) {
        actors_[i] = std::make_unique<Actor>(GpuModelOf(staged.model));
      }
      Actor& actor = *actors_[i];
      actor.world_from_model = staged.placement.WorldFromModel(shot.ground_normal);
      actor.body_area = shot.view.Bounds(Corners(actor.model().bounds, actor.world_from_model));
      actor.sky_shadow_area =
          shot.view.Bounds(Corners(SkyShadowBounds(actor.model()), actor.world_from_model));
      actor.sun_shadow_area =
          shot.light.HasSun() ? SunShadowArea(shot.view, shot.light.sun_in_world, actor) : cv::Rect();
      if (stage.spot || !(actor.body_area | actor.sky_shadow_area | actor.sun_shadow_area).empty())
        in_view.push_back(&actor);
    }
    return in_view;
  }

  void FindRealSun(const Shot& shot, const RealScene& scene, Actor& actor) {
    actor.mean_real_sun = 0;
    if (!shot.light.HasSun()) return;
    FollowSun(device_, shot.light.sun_in_world, actor);
    const cv::Mat1b share = RealSunShare(shot, scene, actor.sun_from_world());
    actor.real_sun.Upload(share);
    actor.mean_real_sun = static_cast<float>(cv::mean(share)[0] / 255);
  }

  void Weigh(const Shot& shot, const RealScene& scene, Actor& actor) {
    const Eigen::Vector3f centre = actor.centre();
    const float lowest = actor.world_from_model.translation().z() + kLowestProbeShare * actor.size();
    const SphereMap surroundings =
        SurroundingsAt(shot, scene, {centre.x(), centre.y(), std::max(centre.z(), lowest)});
    actor.surroundings.UploadMipmapped(surroundings, GL_CLAMP_TO_EDGE);
    actor.irradiance_map.Upload(IrradianceMap(surroundings));
    actor.reflections =
        shot.picture.empty() ? &composition_.ReflectionsOf(shot.light.panorama) : &actor.surroundings;
    const SunOnModel sun{shot.light.sun_in_world, shot.light.irradiance.sun * actor.mean_real_sun};
    actor.weights = WeighLights(actor.model().dome, actor.world_from_model.linear() / actor.scale(),
                                surroundings, sun, actor.model().albedo);
  }

  gl::Device device_;
  std::vector<std::unique_ptr<Actor>> actors_;  ///< One for each model of the stage.
  RealLayer real_;
  VirtualLayer virtual_;
  Composition composition_;
  Tiles changed_;
  const gl::Texture* layer_ = nullptr;
};

Compositor::Compositor() : passes_(std::make_unique<Passes>()) {}
Compositor::~Compositor() = default;

cv::Mat3b Compositor::Draw(const Shot& shot, const Stage& stage, const CompositeOptions& options) {
  CheckInput(shot, stage, options);
  if (!passes_->DrawLayers(shot, stage, options)) return shot.picture.clone();
  cv::Mat3b composite = passes_->Compose(shot, true, nullptr);
  Finished("composition", options);
  return composite;
}

Keyed Compositor::DrawKeyed(const Shot& shot, const Stage& stage, const CompositeOptions& options) {
  CheckInput(shot, stage, options);
  if (!passes_->DrawLayers(shot, stage, options)) return NothingToKey(shot.picture);
  cv::Mat1b alpha(shot.view.size, 0);
  const cv::Mat3b composite = passes_->Compose(shot, true, &alpha);
  const cv::Mat3b shadowed = passes_->Compose(shot, false, nullptr);
  return SplitForKeyer(shot.picture.empty() ? Draw(shot, {}, options) : shot.picture, shadowed, composite,
                       alpha);
}

}  // namespace gnomon::render
