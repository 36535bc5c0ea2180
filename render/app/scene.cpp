#include "render/app/scene.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "render/planes/prepared_model.h"
#include "service/cli/progress.h"

namespace gnomon::render {
namespace {

/// Says so where a file's unit or origin is unlikely to be what the user expects.
void WarnOfOddPosture(const SceneModel& entry, const Eigen::AlignedBox3f& bounds) {
  const float size = bounds.sizes().maxCoeff();
  const std::string name = entry.file.string();
  if (!entry.options.height_m && !entry.options.unit_m && entry.placement.scale == 1 &&
      (size > 50 || size < 0.02F)) {
    spdlog::warn("{} is {:.3g} m across; if it is not in metres, give --unit or --height", name, size);
  }
  if (bounds.exteriorDistance(Eigen::Vector3f::Zero()) > 0.1F * size ||
      bounds.min().z() < -0.25F * bounds.sizes().z()) {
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
    const float radius = 0.6F * entry.placement.scale * prepared_[i]->bounds.sizes().head<2>().norm();
    const float offset = edge ? *edge + radius : 0;
    entry.placement.at = start + offset * along;
    edge = offset + radius;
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
