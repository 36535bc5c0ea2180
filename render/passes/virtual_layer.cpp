#include "render/passes/virtual_layer.h"

#include <algorithm>

#include "render/passes/spot.h"

namespace gnomon::render {
namespace {

/// Keeps apart the screen-door patterns of actors, each of which has a buffer name of its own.
constexpr unsigned kSeedsAnActor = 104729;

constexpr std::size_t kPanesASample = 8;

bool IsBlended(const Material& material) { return material.alpha == Material::Alpha::kBlended; }

}  // namespace

int AffordableAntialias(cv::Size area, int wanted) {
  // A sample takes up to 45 bytes. This many cover 3840 x 2160 pixels at the default antialiasing.
  constexpr std::int64_t kMostSamples = std::int64_t{1} << 25U;
  constexpr int kLongestTextureSide = 16384;  // What OpenGL 4.5 promises.
  int samples = wanted;
  while (samples > 1 && (std::int64_t{area.area()} * samples * samples > kMostSamples ||
                         std::max(area.width, area.height) * samples > kLongestTextureSide)) {
    --samples;
  }
  return samples;
}

void VirtualLayer::DrawBatch(gl::Device& device, const Shot& shot, const Actor& actor, const Batch& batch,
                             Surfaces surfaces, const Eigen::Vector3f& shown_side) const {
  const Atlas& atlas = actor.model().atlas;
  std::string defines = actor.gpu->DefinesOf(batch);
  if (shot.light.HasSun()) defines += " SUN";
  if (spot_) defines += " SPOT";
  if (!atlas.planes.empty()) defines += " PLANES";
  if (atlas.sides == 2) defines += " TWO_SIDED";
  if (actor.is_animated()) defines += " ANIMATED";
  if (actor.is_cut()) defines += " CUT";
  if (surfaces == Surfaces::kScreenDoor) defines += " SCREEN_DOOR";
  (atlas.sides == 2 ? glDisable : glEnable)(GL_CULL_FACE);
  gl::Program& program =
      device.Use("model.vert", surfaces == Surfaces::kSorted ? "glass.frag" : "model.frag", defines);
  program.Set(view_)
      .Set("world_from_model", actor.world_from_model)
      .Set("shown_side", shown_side)
      .Set("brightness", actor.brightness)
      .Set("irradiance_map", actor.irradiance_map)
      .Set("cut_surface", actor.cut_surface)
      .Set("operand", static_cast<int>(batch.operand))
      .Set("screen_door_seed", static_cast<int>(batch.first + kSeedsAnActor * actor.lights.id()))
      .Set("atlas", actor.atlas)
      .Set("back_rows", atlas.rows_a_side)
      .Set("surroundings", *actor.reflections);
  if (shot.light.HasSun()) {
    SetSunMap(program, actor)
        .Set("real_sun", actor.real_sun)
        .Set("sun", shot.light.sun_in_world)
        .Set("sun_irradiance", shot.light.irradiance.sun);
  }
  if (spot_) SetSpot(program, *spot_);
  if (surfaces == Surfaces::kSorted) lists_.Set(program);
  actor.gpu->Draw(batch, program);
}

void VirtualLayer::Draw(gl::Device& device, const Shot& shot, std::span<Actor* const> actors,
                        Surfaces surfaces) {
  gl::Target target{.colours = {&ambient_, &sunlight_, &normals_}, .depth = &depth_, .size = view_.size};
  if (spot_) target.colours.push_back(&spot_light_);
  if (surfaces == Surfaces::kSorted) target.colours.clear();
  device.Begin(target);
  if (surfaces == Surfaces::kOpaque) gl::Device::ClearDepthAndStencil();
  glEnable(GL_DEPTH_TEST);
  glDepthMask(surfaces != Surfaces::kSorted);
  glEnable(GL_CLIP_DISTANCE0);
  const auto draw = [&](bool excavations, const Eigen::Vector3f& shown_side) {
    for (const Actor* actor : actors) {
      if (actor->body_area.empty() || actor->is_excavation() != excavations) continue;
      for (const Batch& batch : actor->model().mesh.batches) {
        const bool is_real_ground = excavations && batch.operand == 0;
        if (!is_real_ground && IsBlended(actor->gpu->MaterialOf(batch)) == (surfaces != Surfaces::kOpaque))
          DrawBatch(device, shot, *actor, batch, surfaces, shown_side);
      }
    }
  };
  if (std::ranges::any_of(actors, &Actor::is_excavation)) {
    // The ground hides what is under it, but where the stencil says that an excavation's wall is in view.
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 1, ~0U);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    draw(true, Eigen::Vector3f::Zero());
    glStencilFunc(GL_EQUAL, 1, ~0U);
    draw(false, -shot.ground_normal * 1e3F);  // Scaled, so that the two sides overlap by next to nothing.
    glDisable(GL_STENCIL_TEST);
  }
  draw(false, shot.ground_normal);
}

void VirtualLayer::DrawSurfaces(gl::Device& device, const Shot& shot, const std::optional<SpotLight>& spot,
                                const cv::Rect& area, const CompositeOptions& options,
                                std::span<Actor* const> actors) {
  area_ = area;
  samples_ = AffordableAntialias(area.size(), options.antialias);
  view_ = shot.view.Cropped(area, samples_);
  spot_ = spot;
  has_glass_ = false;
  if (area.empty()) return;
  for (Actor* actor : actors) {
    if (actor->is_cut() && !actor->body_area.empty()) ResolveCutInView(device, lists_, view_, depth_, *actor);
  }
  Draw(device, shot, actors, Surfaces::kOpaque);
  if (std::ranges::none_of(actors, [](const Actor* actor) {
        return std::ranges::any_of(actor->model().mesh.materials, IsBlended);
      }))
    return;
  if (options.transparency == Transparency::kSorted && lists_.Clear(view_.Whole(), kPanesASample)) {
    Draw(device, shot, actors, Surfaces::kSorted);
    has_glass_ = !lists_.Overflowed();
  }
  if (!has_glass_) Draw(device, shot, actors, Surfaces::kScreenDoor);
}

void VirtualLayer::DrawShadows(gl::Device& device, const Shot& shot, std::span<Actor* const> actors) {
  sun_kept_ = nullptr;
  if (area_.empty()) return;
  const Receiving receiving{.view = view_, .depth = &depth_, .normals = &normals_, .is_virtual = true};
  if (shot.light.HasSun())
    sun_kept_ = &sun_shadows_.Draw(device, receiving, view_.Whole(), actors, shot.light.sun_in_world);
  if (spot_) DrawSpotShadows(device, receiving, actors, *spot_, spot_kept_);
}

const gl::Texture& VirtualLayer::Resolve(gl::Device& device, const Shot& shot, const RealLayer& real,
                                         const cv::Rect& wanted, const std::optional<Defocus>& defocus,
                                         float blur_px) {
  // A lens's blur reads further around than it changes.
  gl::Target target{
      .colours = {&layer_}, .size = shot.view.size, .area = defocus ? shot.view.Whole() : wanted};
  if (defocus) target.colours.push_back(&nearness_);
  device.Begin(target);
  gl::Device::ClearColour(0, Eigen::Vector4f::Zero());
  if (defocus) gl::Device::ClearColour(1, Eigen::Vector4f::Zero());
  if (area_.empty()) return layer_;

  gl::Device::Restrict(area_);
  std::string defines = sun_kept_ != nullptr ? "SUN" : "";
  if (spot_) defines += " SPOT";
  if (has_glass_) defines += " GLASS";
  if (defocus) defines += " LENS";
  gl::Program& program = device.UseOnPixels("resolve.frag", defines);
  real.SetScene(program, shot);
  program.Set("origin", area_.tl())
      .Set("samples", samples_)
      .Set("depth", depth_)
      .Set("ambient_light", ambient_)
      .Set("sunlight", sunlight_)
      .Set("spot_light", spot_light_)
      .Set("spot_kept", spot_kept_);
  if (sun_kept_ != nullptr) program.Set("sun_kept", *sun_kept_);
  if (has_glass_) lists_.Set(program);
  device.Fill();
  cv::Rect covered = area_;
  if (defocus) {
    covered = Grown(area_, defocus->widest_px()) & shot.view.Whole();
    defocus->BlurModels(device, shot, real, covered, layer_, nearness_, blurred_);
  }
  gl::Texture& result = defocus ? blurred_ : layer_;
  Soften(device, shot, covered, blur_px, result);
  return result;
}

void VirtualLayer::Soften(gl::Device& device, const Shot& shot, const cv::Rect& area, float blur_px,
                          gl::Texture& layer) {
  const int passes = SofteningReachPx(blur_px);
  const cv::Rect reach = Grown(area, passes) & shot.view.Whole();
  for (int pass = 0; pass < passes; ++pass) {
    device.Begin({.colours = {&softened_}, .size = shot.view.size, .area = reach});
    device.UseOnPixels("soften.frag")
        .Set("layer", layer)
        .Set("spread", blur_px * blur_px / static_cast<float>(passes));
    device.Fill();
    glCopyImageSubData(softened_.id(), GL_TEXTURE_2D, 0, reach.x, reach.y, 0, layer.id(), GL_TEXTURE_2D, 0,
                       reach.x, reach.y, 0, reach.width, reach.height, 1);
  }
}

}  // namespace gnomon::render
