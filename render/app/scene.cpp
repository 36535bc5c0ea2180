#include "render/app/scene.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/progress.h"
#include "render/planes/prepared_model.h"

namespace gnomon::render {
namespace {

// Outside these sizes, a file is more likely in another unit.
constexpr float kLeastUsualSizeM = 0.02F;
constexpr float kMostUsualSizeM = 50;

// A model stands on its origin if that is within this share of its size, and this share of its height is
// buried.
constexpr float kFarthestOriginShare = 0.1F;
constexpr float kMostBuriedShare = 0.25F;

/// The room that a model gets on either side in a row, as a share of its footprint's diagonal.
constexpr float kRowRoomShare = 0.6F;

std::string NameOf(const SceneModel& entry) { return entry.file.empty() ? "the pawn" : entry.file.string(); }

/// Says so where a file's unit or origin is unlikely to be what the user expects.
void WarnOfOddPosture(const SceneModel& entry, const Eigen::AlignedBox3f& bounds) {
  const float size = bounds.sizes().maxCoeff();
  const std::string name = NameOf(entry);
  if (!entry.options.height_m && !entry.options.unit_m && entry.placement.scale == 1 &&
      (size > kMostUsualSizeM || size < kLeastUsualSizeM)) {
    spdlog::warn("{} is {:.3g} m across; if it is not in metres, give --unit or --height", name, size);
  }
  if (bounds.exteriorDistance(Eigen::Vector3f::Zero()) > kFarthestOriginShare * size ||
      bounds.min().z() < -kMostBuriedShare * bounds.sizes().z()) {
    spdlog::warn("{} does not stand on its origin; --stand puts its base on the ground", name);
  }
}

std::shared_ptr<const PreparedModel> LoadAndPrepare(const SceneModel& entry, int sky_lights,
                                                    const std::filesystem::path& cache_folder) {
  Model model = entry.file.empty() ? BuiltInPawn() : LoadModel(entry.file, entry.options);
  if (entry.file.empty()) Resize(entry.options, model);
  WarnOfOddPosture(entry, model.Bounds());
  ProgressBar bar("% of the basis images", 100);
  const auto progress = [&](float share) { bar.Show(std::lround(100 * share)); };
  return Prepare(std::move(model),
                 {.sky_lights = sky_lights, .cache_folder = cache_folder, .progress = progress});
}

}  // namespace

StagedScene::StagedScene(Scene described, int sky_lights, const std::filesystem::path& cache_folder)
    : scene(std::move(described)) {
  if (scene.models.size() > kMaxStagedModels) {
    throw std::runtime_error(
        fmt::format("{} models are over the limit of {}", scene.models.size(), kMaxStagedModels));
  }
  for (const SceneModel& entry : scene.models) {
    const auto first = std::ranges::find_if(scene.models, [&](const SceneModel& other) {
      return other.file == entry.file && other.options == entry.options;
    });
    prepared_.push_back(&*first == &entry
                            ? LoadAndPrepare(entry, sky_lights, cache_folder)
                            : prepared_[static_cast<std::size_t>(first - scene.models.begin())]);
  }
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
    entry.placement.at = start + offset * along;
    edge = offset + radius;
  }
}

void StagedScene::WarnOnceOfUnseenModels(const Shot& shot) {
  if (std::exchange(has_looked_, true)) return;
  for (std::size_t i = 0; i < prepared_.size(); ++i) {
    const Placement& placement = scene.models[i].placement;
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

Stage StagedScene::stage() const {
  Stage stage{.models = {}, .spot = scene.spot};
  for (std::size_t i = 0; i < prepared_.size(); ++i)
    stage.models.push_back({prepared_[i], scene.models[i].placement});
  return stage;
}

std::filesystem::path DefaultCacheFolder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / "gnomon/models";
  return home != nullptr && *home == '/' ? std::filesystem::path(home) / ".cache/gnomon/models" : "";
}

}  // namespace gnomon::render
