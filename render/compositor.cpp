#include "render/compositor.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "render/passes/basis_sum.h"
#include "render/passes/virtual_layer.h"
#include "render/real/real_shadows.h"
#include "render/real/surroundings.h"

namespace gnomon::render {
namespace {

/// Real outlines are sharpened this far around the models, which covers the search for an edge.
constexpr int kOutlineMarginPx = 8;

void CheckInput(const Shot& shot, const Stage& stage, const CompositeOptions& options) {
  for (const cv::Mat& map : std::initializer_list<cv::Mat>{shot.picture, shot.disparity, shot.still_disparity,
                                                           shot.sunlit, shot.movers}) {
    if (!map.empty() && map.size() != shot.view.size)
      throw std::invalid_argument("a map of the shot is not of its view's size");
  }
  if (shot.picture.empty()) throw std::invalid_argument("the shot has no picture");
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
  cv::Mat3b Draw(const Shot& shot, const Stage& stage, const CompositeOptions& options) {
    const auto done = [&](std::string_view pass) {
      if (!options.after_pass) return;
      glFinish();
      options.after_pass(pass);
    };
    const std::vector<Actor*> actors = PlaceActors(shot, stage);
    cv::Rect bodies;
    cv::Rect area;
    Tiles changed(shot.view.size);
    for (const Actor* actor : actors) {
      changed.Add(actor->body_area);
      changed.Add(actor->sun_shadow_area);
      bodies |= actor->body_area;
      area |=
          (Grown(actor->body_area, 1) & shot.view.Whole()) | actor->sky_shadow_area | actor->sun_shadow_area;
    }
    cv::Mat3b composite = shot.picture.clone();
    if (area.empty()) return composite;

    const RealScene scene = ReconstructScene(shot, Grown(bodies, kOutlineMarginPx) & shot.view.Whole());
    real_.Upload(shot, scene, area);
    done("real depth");
    for (Actor* actor : actors) FindRealSun(shot, scene, *actor);
    done("sun map, silhouette, real shadows");
    for (Actor* actor : actors) Weigh(shot, scene, *actor);
    done("dome weights");
    for (Actor* actor : actors) SumBasisImages(device_, shot.light, *actor);
    done("sum of basis images");
    real_.DrawSky(device_, shot, scene, actors, changed);
    done("sky shadows on the scene");
    real_.DrawSun(device_, shot, actors);
    done("sun shadows on the scene");
    virtual_.DrawSurfaces(device_, shot, bodies, options.antialias, actors);
    done("models");
    virtual_.DrawSun(device_, shot, actors);
    done("sun shadows on the models");
    const gl::Texture& layer = virtual_.Resolve(device_, shot, real_);
    done("occlusion and antialiasing");
    const std::vector<cv::Rect> parts = changed.Rectangles();
    const cv::Mat4b pixels = Compose(shot, area, parts, layer);
    for (const cv::Rect& part : parts) {
      if (!(part & area).empty())
        cv::cvtColor(pixels((part & area) - area.tl()), composite(part & area), cv::COLOR_RGBA2BGR);
    }
    done("composition");
    return composite;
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
      if (!(actor.body_area | actor.sky_shadow_area | actor.sun_shadow_area).empty())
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
    const float lowest = actor.world_from_model.translation().z() + 0.05F * actor.size();
    const SphereMap surroundings =
        SurroundingsAt(shot, scene, {centre.x(), centre.y(), std::max(centre.z(), lowest)});
    actor.surroundings.UploadMipmapped(surroundings, GL_CLAMP_TO_EDGE);
    const SunOnModel sun{shot.light.sun_in_world, shot.light.irradiance.sun * actor.mean_real_sun};
    actor.weights = WeighLights(actor.model().dome, actor.world_from_model.linear() / actor.scale(),
                                surroundings, sun, actor.model().albedo);
  }

  cv::Mat4b Compose(const Shot& shot, const cv::Rect& area, std::span<const cv::Rect> parts,
                    const gl::Texture& layer) {
    cv::Mat4b rgba;
    cv::cvtColor(shot.picture(area), rgba, cv::COLOR_BGR2RGBA);
    picture_.Reserve(shot.view.size);
    picture_.Upload(rgba, area.tl());
    device_.Begin({.colours = {&composite_}, .size = shot.view.size, .area = area});
    gl::Program& program =
        device_.UseOnPixels("compose.frag", real_.Defines() + (shot.gamma == kSrgb ? " SRGB" : ""));
    real_.SetShadows(program, shot);
    program.Set("picture", picture_).Set("layer", layer).Set("gamma", shot.gamma);
    device_.Fill(parts);
    return gl::Device::Read(area);
  }

  gl::Device device_;
  std::vector<std::unique_ptr<Actor>> actors_;  ///< One for each model of the stage.
  RealLayer real_;
  VirtualLayer virtual_;
  gl::Texture picture_{GL_RGBA8};
  gl::Texture composite_{GL_RGBA8};
};

Compositor::Compositor() : passes_(std::make_unique<Passes>()) {}
Compositor::~Compositor() = default;

cv::Mat3b Compositor::Draw(const Shot& shot, const Stage& stage, const CompositeOptions& options) {
  CheckInput(shot, stage, options);
  return passes_->Draw(shot, stage, options);
}

}  // namespace gnomon::render
