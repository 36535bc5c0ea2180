#include "render/compositor.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "render/passes/actor_light.h"
#include "render/passes/arrangement.h"
#include "render/passes/basis_sum.h"
#include "render/passes/cast.h"
#include "render/passes/composition.h"
#include "render/passes/stand_ins.h"
#include "render/passes/virtual_layer.h"
#include "render/real/video_memory.h"

namespace gnomon::render {
namespace {

/// Real outlines are sharpened this far around the models, which covers the search for an edge.
constexpr int kOutlineMarginPx = 8;

/// Grain is measured this far around the models.
constexpr int kGrainMarginPx = 40;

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

/// The glow right around the sun is hidden by all that hides the sun, but is finer than the dome's lights. So
/// it is drawn as a part of the sun.
void MoveCoronaIntoSun(Daylight& light) {
  constexpr float kCoreShare = 0.5F;  // Of the corona's light, within 8 degrees.
  constexpr float kLowestSunUp = 0.1F;
  if (light.panorama || !light.HasSun()) return;
  SkyShape& shape = light.sky_shape;
  const Rgb moved = kCoreShare * shape.corona;
  light.irradiance.sun += moved * light.irradiance.sky / std::max(light.sun_in_world.z(), kLowestSunUp);
  light.irradiance.sky *= 1 - moved;
  shape = {shape.aureole / (1 - moved), shape.horizon / (1 - moved), (shape.corona - moved) / (1 - moved)};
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
    std::optional<Arrangement> before = std::exchange(drawn_, std::nullopt);
    if (before && shot.frame) shot.view = before->ViewFor(shot.view);
    MoveCoronaIntoSun(shot.light);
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

    // In a video, each pass is drawn again only if what it depends on has changed.
    const Arrangement now(shot, cast_, options, look.blur_px);
    const bool can_keep = shot.frame && !fills_picture && !defocus;
    if (!can_keep) before.reset();
    const bool has_moved = !before || !now.HasPictureOf(*before);
    const bool is_relit = Light(shot, scene, !before || !now.HasStageOf(*before), options);
    const bool is_reshaped = has_moved || scene.has_depth;
    const bool was_crossed =
        std::exchange(is_crossed_, !scene.sharp.empty() && cv::countNonZero(scene.movers(scene.sharp)) > 0);

    if (is_reshaped || is_relit)
      FindChangedTiles(shot, scene, fills_picture, defocus_px + SofteningReachPx(look.blur_px) + 1);
    const cv::Rect area = changed_.Bounds();
    if (area.empty()) return {.composite = shot.picture.clone()};

    std::vector<Actor*> casters = cast_.models;
    casters.insert(casters.end(), cast_.stand_ins.begin(), cast_.stand_ins.end());
    real_.shadow_density = stage.shadow_density;
    real_.UploadReceivers(shot, scene, area);
    if (is_reshaped || is_relit) {
      real_.UploadNearness(scene);
      real_.DrawSky(device_, shot, cast_.above_ground, sky_shadows_);
    }
    Finished("sky shadows on the scene", options);
    if (is_reshaped || (is_relit && !cast_.stand_ins.empty())) {
      real_.DrawSun(device_, shot, cast_.above_ground, cast_.stand_ins, look.blur_px);
      real_.DrawSpot(device_, shot, stage.spot, casters);
    }
    Finished("sun shadows on the scene", options);
    if (has_moved || is_relit)
      virtual_.DrawSurfaces(device_, shot, stage.spot, bodies, options, cast_.models);
    Finished("models", options);
    if (has_moved) virtual_.DrawShadows(device_, shot, casters);
    Finished("sun shadows on the models", options);
    if (is_reshaped || is_relit || is_crossed_ || was_crossed) {
      real_.UploadOccluders(shot, scene);
      models_ =
          &virtual_.Resolve(device_, shot, real_, Grown(area, 1) & shot.view.Whole(), defocus, look.blur_px);
    }
    Finished("occlusion and antialiasing", options);
    if (shot.picture.empty()) composition_.DrawBackdrop(device_, shot, real_, defocus);
    Keyed keyed =
        composition_.Draw(device_, shot, real_, {plain, models_, look, &changed_, &covered_, with_layers});
    Finished("composition", options);
    if (can_keep) drawn_ = has_moved ? now : before;
    return keyed;
  }

 private:
  /// Finds the light on each model. Returns false if the light that they have will do.
  bool Light(const Shot& shot, const RealScene& scene, bool is_restaged, const CompositeOptions& options) {
    for (const std::vector<Actor*>* actors : {&cast_.models, &cast_.stand_ins}) {
      for (Actor* actor : *actors) {
        if (shot.light.HasSun()) FollowSun(device_, lists_, shot.light.sun_in_world, *actor);
      }
    }
    Finished("sun map and silhouette", options);
    std::vector<ActorLight> lights;
    for (const Actor* actor : cast_.models) lights.emplace_back(shot, scene, *actor);
    Finished("dome weights and real shadows", options);
    if (!is_restaged) {
      real_.gain = lights.front().GainOver(lights_.front());
      const auto is_alike = [&](const ActorLight& a, const ActorLight& b) {
        return a.LooksLike(b, real_.gain);
      };
      if (std::ranges::equal(lights, lights_, is_alike)) return false;
    }
    real_.gain.setOnes();
    lights_ = std::move(lights);
    for (std::size_t i = 0; i < lights_.size(); ++i) {
      Actor& actor = *cast_.models[i];
      lights_[i].UploadTo(actor);
      actor.reflections =
          shot.picture.empty() ? &composition_.ReflectionsOf(shot.light.panorama) : &actor.surroundings;
    }
    for (Actor* actor : cast_.models) SumBasisImages(device_, shot.light, cast_.models, *actor);
    Finished("sum of basis images", options);
    return true;
  }

  void FindChangedTiles(const Shot& shot, const RealScene& scene, bool fills_picture, int body_margin_px) {
    changed_ = Tiles(shot.view.size);
    covered_ = Tiles(shot.view.size);
    if (fills_picture) changed_.Add(shot.view.Whole());
    for (const Actor* actor : cast_.models) {
      covered_.Add(Grown(actor->body_area, body_margin_px));
      changed_.Add(actor->sun_shadow_area);
    }
    changed_.Add(covered_);
    sky_shadows_.clear();
    for (const Actor* actor : cast_.above_ground) {
      const SkyShadowTiles& tiles = sky_shadows_.emplace_back(FindSkyShadow(shot, scene, *actor));
      changed_.Add(tiles.ground);
      changed_.Add(tiles.things);
    }
  }

  gl::Device device_;
  FragmentLists lists_;
  Cast cast_;
  VideoMemory memory_;
  StandInLayer stand_ins_;
  RealLayer real_;
  VirtualLayer virtual_;
  Composition composition_;

  // What the passes' textures were drawn for.
  std::optional<Arrangement> drawn_;
  std::vector<ActorLight> lights_;
  Tiles changed_;
  Tiles covered_;
  std::vector<SkyShadowTiles> sky_shadows_;
  bool is_crossed_ = false;  ///< A mover is in front of the models or behind them.
  const gl::Texture* models_ = nullptr;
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
