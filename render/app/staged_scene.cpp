#include "render/app/staged_scene.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/fail.h"
#include "base/progress.h"
#include "render/app/scene_shapes.h"
#include "render/planes/prepared_model.h"

namespace gnomon::render {
namespace {

/// The room that a model gets on either side in a row, as a share of its footprint's diagonal.
constexpr float kRowRoomShare = 0.6F;

/// A model with no place stands this far down the picture or, where that is above the horizon, this far away.
constexpr float kUsualRowShare = 0.75F;
constexpr float kFallbackDistanceM = 8;

std::shared_ptr<const PreparedModel> LoadAndPrepare(const SceneModel& entry, int sky_lights,
                                                    const std::filesystem::path& cache_folder) {
  if (entry.role == Role::kStandIn) return PrepareUnlit(MeshOf(entry));
  Model model = MeshOf(entry);
  ProgressBar bar("% of the basis images", 100);
  const auto progress = [&](float share) { bar.Show(std::lround(100 * share)); };
  return At(NameOf(entry), [&] {
    return Prepare(std::move(model),
                   {.sky_lights = sky_lights, .cache_folder = cache_folder, .progress = progress});
  });
}

Eigen::Vector2f GroundAtPixel(const Shot& shot, const Eigen::Vector2f& pixel) {
  const cv::Size size = shot.view.size;
  if (!shot.view.Whole().contains({cvRound(pixel.x()), cvRound(pixel.y())}))
    Fail("the pixel {},{} is outside the picture, which is {}x{}", pixel.x(), pixel.y(), size.width,
         size.height);
  const std::optional<Eigen::Vector3f> ground = shot.view.GroundAt(pixel.x(), pixel.y(), shot.ground_normal);
  if (!ground || ground->norm() > kFarthestPlaceM) {
    Fail(
        "the pixel {},{} shows no ground: it is above the horizon of a camera with a pitch of {:.1f} degrees",
        pixel.x(), pixel.y(), AnglesOf(shot.view.world_from_camera.col(2)).elevation_deg);
  }
  return ground->head<2>();
}

}  // namespace

Placement SceneModel::PlacementAt(double time_s) const {
  if (keys.empty()) return placement;
  if (loops && keys.back().time_s > 0) time_s = std::fmod(time_s, keys.back().time_s);
  const auto next = std::ranges::upper_bound(keys, time_s, {}, &KeyFrame::time_s);
  const KeyFrame& from = next == keys.begin() ? *next : next[-1];
  const KeyFrame& to = next == keys.end() ? from : *next;
  const auto share =
      &to == &from ? 0 : static_cast<float>((time_s - from.time_s) / (to.time_s - from.time_s));
  return {.at = placement.at + from.change.at + share * (to.change.at - from.change.at),
          .turn_deg = placement.turn_deg + std::lerp(from.change.turn_deg, to.change.turn_deg, share),
          .scale = placement.scale * std::lerp(from.change.scale, to.change.scale, share),
          .up_m = placement.up_m + std::lerp(from.change.up_m, to.change.up_m, share)};
}

StagedScene::StagedScene(Scene described, int sky_lights, std::filesystem::path cache_folder)
    : scene(std::move(described)), sky_lights_(sky_lights), cache_folder_(std::move(cache_folder)) {
  Refresh();
}

bool StagedScene::Refresh() {
  std::vector<SceneModel> known = refreshed_;
  std::vector<std::shared_ptr<const PreparedModel>> known_prepared = prepared_;
  std::vector<std::shared_ptr<const PreparedModel>> prepared;
  try {
    if (scene.models.size() > kMaxStagedModels)
      Fail("{} models are over the limit of {}", scene.models.size(), kMaxStagedModels);
    for (const SceneModel& entry : scene.models) {
      const auto twin = static_cast<std::size_t>(
          std::ranges::find_if(known, [&](const SceneModel& other) { return HaveSameShape(entry, other); }) -
          known.begin());
      if (twin == known.size()) {
        known_prepared.push_back(LoadAndPrepare(entry, sky_lights_, cache_folder_));
        known.push_back(entry);
      }
      prepared.push_back(known_prepared[twin]);
    }
  } catch (const std::runtime_error&) {
    scene.models = refreshed_;
    throw;
  }
  refreshed_ = scene.models;
  return std::exchange(prepared_, prepared) != prepared;
}

Eigen::AlignedBox3f StagedScene::Bounds() const {
  Eigen::AlignedBox3f box;
  for (const StagedModel& staged : stage().models) {
    box.extend(staged.model->bounds.transformed(staged.placement.WorldFromModel(Eigen::Vector3f::UnitZ())));
  }
  return box;
}

void StagedScene::PlaceInRow(const Eigen::Vector2f& start, const Eigen::Vector2f& along) {
  std::optional<float> edge;
  for (std::size_t i = 0; i < prepared_.size(); ++i) {
    SceneModel& entry = scene.models[i];
    if (std::exchange(entry.is_placed, true)) continue;
    const float radius =
        kRowRoomShare * entry.placement.scale * prepared_[i]->bounds.sizes().head<2>().norm();
    const float offset = edge ? *edge + radius : 0;
    if (entry.at_pixel) Fail("a panorama has no pixel to stand on; give {} a place in metres", NameOf(entry));
    entry.placement.at = start + offset * along;
    edge = offset + radius;
  }
}

void StagedScene::PlaceInView(const Shot& shot) {
  const View& view = shot.view;
  const std::optional<View> before = std::exchange(view_, view);
  const bool is_solved_anew = before && (before->fx != view.fx || before->eye != view.eye);
  std::vector<SceneModel*> by_pixel;
  for (SceneModel& entry : scene.models) {
    Eigen::Vector2f& at = entry.placement.at;
    if (entry.is_placed && std::ranges::find(places_by_pixel_, at) == places_by_pixel_.end()) continue;
    by_pixel.push_back(&entry);
    if (entry.is_placed && is_solved_anew) {
      const Eigen::Vector3f foot = Placement{.at = at}.WorldFromModel(shot.ground_normal).translation();
      const Eigen::Vector2f pixel = before->Homogeneous(foot - before->eye).hnormalized();
      at = view.GroundAt(pixel.x(), pixel.y(), shot.ground_normal).value_or(foot).head<2>();
    } else if (!entry.is_placed && entry.at_pixel) {
      at = GroundAtPixel(shot, *entry.at_pixel);
      entry.is_placed = true;
      spdlog::info("{} stands at {:.2f},{:.2f}", NameOf(entry), at.x(), at.y());
    }
  }
  const Eigen::Vector3f ahead =
      view.GroundAt(view.cx, kUsualRowShare * static_cast<float>(view.size.height), shot.ground_normal)
          .value_or(view.eye + kFallbackDistanceM * view.Ray(view.cx, view.cy));
  PlaceInRow(ahead.head<2>(), view.world_from_camera.col(0).head<2>().normalized());
  places_by_pixel_.clear();
  for (const SceneModel* entry : by_pixel) places_by_pixel_.push_back(entry->placement.at);
}

void StagedScene::WarnOnceOfUnseenModels(const Shot& shot) {
  if (std::exchange(has_looked_, true)) return;
  for (std::size_t i = 0; i < prepared_.size(); ++i) {
    if (scene.models[i].role == Role::kStandIn || !scene.models[i].keys.empty()) continue;
    const Placement placement = Staged(i).placement;
    if (!shot.view.Bounds(Corners(prepared_[i]->bounds, placement.WorldFromModel(shot.ground_normal)))
             .empty())
      continue;
    spdlog::warn(
        "{} is out of view at {:.2f},{:.2f}: the camera stands at 0,0 with heading {:.0f} (M in the window "
        "shows both)",
        NameOf(scene.models[i]), placement.at.x(), placement.at.y(),
        AnglesOf(shot.view.world_from_camera.col(2)).azimuth_deg);
  }
}

StagedModel StagedScene::Staged(std::size_t index) const {
  const SceneModel& entry = scene.models.at(index);
  Placement placement = entry.PlacementAt(time_s);
  if (entry.role == Role::kExcavation) placement.up_m = 0;
  return {prepared_.at(index), placement, entry.brightness, time_s};
}

Stage StagedScene::stage() const {
  Stage stage{.models = {}, .spot = scene.spot, .shadow_density = scene.shadow_density};
  for (std::size_t i = 0; i < prepared_.size(); ++i)
    (scene.models[i].role == Role::kStandIn ? stage.stand_ins : stage.models).push_back(Staged(i));
  return stage;
}

bool StagedScene::Moves() const {
  return std::ranges::any_of(scene.models, [](const SceneModel& entry) { return !entry.keys.empty(); }) ||
         std::ranges::any_of(prepared_, [](const auto& model) { return model->mesh.animation != nullptr; });
}

std::filesystem::path DefaultCacheFolder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / "gnomon/models";
  return home != nullptr && *home == '/' ? std::filesystem::path(home) / ".cache/gnomon/models" : "";
}

}  // namespace gnomon::render
