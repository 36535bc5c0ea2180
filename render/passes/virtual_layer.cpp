#include "render/passes/virtual_layer.h"

#include <algorithm>

#include "render/passes/spot.h"

namespace gnomon::render {
namespace {

/// Keeps apart the screen-door patterns of actors, each of which has a buffer name of its own.
constexpr unsigned kSeedsAnActor = 104729;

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
                             Surfaces surfaces) const {
  const Atlas& atlas = actor.model().atlas;
  std::string defines = actor.gpu->DefinesOf(batch);
  if (shot.light.HasSun()) defines += " SUN";
  if (spot_) defines += " SPOT";
  if (!atlas.planes.empty()) defines += " PLANES";
  if (atlas.sides == 2) defines += " TWO_SIDED";
  if (surfaces == Surfaces::kScreenDoor) defines += " SCREEN_DOOR";
  (atlas.sides == 2 ? glDisable : glEnable)(GL_CULL_FACE);
  gl::Program& program =
      device.Use("model.vert", surfaces == Surfaces::kSorted ? "glass.frag" : "model.frag", defines);
  program.Set(view_)
      .Set("world_from_model", actor.world_from_model)
      .Set("ground_normal", shot.ground_normal)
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
  if (surfaces == Surfaces::kSorted) glass_.Set(program);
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
  for (const Actor* actor : actors) {
    if (actor->body_area.empty()) continue;
    for (const Batch& batch : actor->model().mesh.batches) {
      if (IsBlended(actor->gpu->MaterialOf(batch)) == (surfaces != Surfaces::kOpaque))
        DrawBatch(device, shot, *actor, batch, surfaces);
    }
  }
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
  Draw(device, shot, actors, Surfaces::kOpaque);
  if (std::ranges::none_of(actors, [](const Actor* actor) {
        return std::ranges::any_of(actor->model().mesh.materials, IsBlended);
      }))
    return;
  if (options.transparency == Transparency::kSorted && glass_.Clear(view_.size)) {
    Draw(device, shot, actors, Surfaces::kSorted);
    has_glass_ = !glass_.Overflowed();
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
                                         const std::optional<Defocus>& defocus) {
  gl::Target target{.colours = {&layer_}, .size = shot.view.size};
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
  if (has_glass_) glass_.Set(program);
  device.Fill();
  if (!defocus) return layer_;
  defocus->BlurModels(device, shot, real, Grown(area_, defocus->widest_px()) & shot.view.Whole(), layer_,
                      nearness_, blurred_);
  return blurred_;
}

}  // namespace gnomon::render
