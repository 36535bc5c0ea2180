#include "render/compositor.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "render/passes/basis_sum.h"
#include "render/passes/cast.h"
#include "render/passes/composition.h"
#include "render/passes/stand_ins.h"
#include "render/passes/virtual_layer.h"
#include "render/planes/irradiance_map.h"
#include "render/real/real_shadows.h"
#include "render/real/surroundings.h"
#include "render/real/video_memory.h"

namespace gnomon::render {
namespace {

/// Real outlines are sharpened this far around the models, which covers the search for an edge.
constexpr int kOutlineMarginPx = 8;

/// Grain is measured this far around the models.
constexpr int kGrainMarginPx = 40;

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
  if (shot.picture.empty() && shot.frame) throw std::invalid_argument("a frame of a video needs a picture");
  if (!shot.disparity.empty() && !(shot.baseline_m > 0))
    throw std::invalid_argument("disparity needs a baseline");
  if (!(shot.ground_normal.dot(shot.view.eye) > 0))
    throw std::invalid_argument("the camera is not above the ground");
  if (options.antialias < 1 || options.antialias > kMaxAntialias)
    throw std::invalid_argument("antialias is outside 1..4");
  if (stage.models.size() + stage.stand_ins.size() > kMaxStagedModels) {
    throw std::invalid_argument("a stage holds at most " + std::to_string(kMaxStagedModels) + " models");
  }
}

void Finished(std::string_view pass, const CompositeOptions& options) {
  if (!options.after_pass) return;
  glFinish();
  options.after_pass(pass);
}

}  // namespace

class Compositor::Passes {
 public:
  /// `plain` is the picture without the models, if there is one.
  Keyed Draw(Shot shot, const Stage& stage, const CompositeOptions& options, const cv::Mat3b& plain,
             bool with_layers) {
    cast_.Place(shot, stage);
    const bool fills_picture = stage.spot || shot.picture.empty();
    if (cast_.models.empty() && !fills_picture) return {.composite = shot.picture.clone()};
    std::optional<Defocus> defocus;
    if (options.lens) defocus.emplace(*options.lens, shot.view, cast_.models);
    const int defocus_px = defocus ? defocus->widest_px() : 0;
    cv::Rect bodies;
    for (const Actor* actor : cast_.models) bodies |= actor->body_area;

    const Look look =
        shot.frame ? memory_.Follow(Grown(bodies, kGrainMarginPx) & shot.view.Whole(), shot) : Look();
    const RealScene scene = ReconstructScene(
        shot, Grown(bodies, kOutlineMarginPx + defocus_px) & shot.view.Whole(),
        stand_ins_.Draw(device_, shot, cast_.stand_ins), shot.frame ? &memory_.tracker() : nullptr);
    Finished("real depth", options);
    Light(shot, scene, options);

    Tiles changed(shot.view.size);
    if (fills_picture) changed.Add(shot.view.Whole());
    for (const Actor* actor : cast_.models) {
      changed.Add(Grown(actor->body_area, defocus_px + SofteningReachPx(look.blur_px) + 1));
      changed.Add(actor->sun_shadow_area);
    }
    std::vector<SkyShadowTiles> sky_shadows;
    for (const Actor* actor : cast_.above_ground) {
      const SkyShadowTiles& tiles = sky_shadows.emplace_back(FindSkyShadow(shot, scene, *actor));
      changed.Add(tiles.ground);
      changed.Add(tiles.things);
    }
    const cv::Rect area = changed.Bounds();
    if (area.empty()) return {.composite = shot.picture.clone()};

    std::vector<Actor*> casters = cast_.models;
    casters.insert(casters.end(), cast_.stand_ins.begin(), cast_.stand_ins.end());
    real_.shadow_density = stage.shadow_density;
    real_.Upload(shot, scene, area);
    real_.DrawSky(device_, shot, cast_.above_ground, sky_shadows);
    Finished("sky shadows on the scene", options);
    real_.DrawSun(device_, shot, cast_.above_ground, cast_.stand_ins, look.blur_px);
    real_.DrawSpot(device_, shot, stage.spot, casters);
    Finished("sun shadows on the scene", options);
    virtual_.DrawSurfaces(device_, shot, stage.spot, bodies, options, cast_.models);
    Finished("models", options);
    virtual_.DrawShadows(device_, shot, casters);
    Finished("sun shadows on the models", options);
    const gl::Texture& models =
        virtual_.Resolve(device_, shot, real_, Grown(area, 1) & shot.view.Whole(), defocus, look.blur_px);
    Finished("occlusion and antialiasing", options);
    if (shot.picture.empty()) composition_.DrawBackdrop(device_, shot, real_, defocus);
    Keyed keyed = composition_.Draw(device_, shot, real_, {plain, &models, look, &changed, with_layers});
    Finished("composition", options);
    return keyed;
  }

 private:
  /// Finds the light on each model.
  void Light(const Shot& shot, const RealScene& scene, const CompositeOptions& options) {
    for (Actor* actor : cast_.models) FindRealSun(shot, scene, *actor);
    for (Actor* actor : cast_.stand_ins) {
      if (shot.light.HasSun()) FollowSun(device_, lists_, shot.light.sun_in_world, *actor);
    }
    Finished("sun map, silhouette, real shadows", options);
    for (Actor* actor : cast_.models) Weigh(shot, scene, *actor);
    Finished("dome weights", options);
    for (Actor* actor : cast_.models) SumBasisImages(device_, shot.light, cast_.models, *actor);
    Finished("sum of basis images", options);
  }

  void FindRealSun(const Shot& shot, const RealScene& scene, Actor& actor) {
    actor.mean_real_sun = 0;
    if (!shot.light.HasSun()) return;
    FollowSun(device_, lists_, shot.light.sun_in_world, actor);
    const cv::Mat2b share = RealSunShare(shot, scene, actor.sun_from_world());
    actor.real_sun.Upload(share);
    actor.mean_real_sun = static_cast<float>(cv::mean(share)[0] / 255);
  }

  void Weigh(const Shot& shot, const RealScene& scene, Actor& actor) {
    const Eigen::Vector3f centre = actor.centre();
    const float lowest = actor.world_from_plane().translation().z() + kLowestProbeShare * actor.size();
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
  FragmentLists lists_;
  Cast cast_;
  VideoMemory memory_;
  StandInLayer stand_ins_;
  RealLayer real_;
  VirtualLayer virtual_;
  Composition composition_;
};

Compositor::Compositor() : passes_(std::make_unique<Passes>()) {}
Compositor::~Compositor() = default;

cv::Mat3b Compositor::Draw(const Shot& shot, const Stage& stage, const CompositeOptions& options) {
  CheckInput(shot, stage, options);
  return passes_->Draw(shot, stage, options, shot.picture, false).composite;
}

Keyed Compositor::DrawKeyed(const Shot& shot, const Stage& stage, const CompositeOptions& options) {
  CheckInput(shot, stage, options);
  const cv::Mat3b plain = shot.picture.empty() ? Draw(shot, {}, options) : shot.picture;
  Keyed keyed = passes_->Draw(shot, stage, options, plain, true);
  keyed.plain = plain;
  return keyed;
}

}  // namespace gnomon::render
