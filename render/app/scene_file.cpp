#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/settings.h"
#include "render/app/scene.h"

namespace gnomon::render {
namespace {

constexpr int kSceneFormat = 1;

template <int kCount>
std::optional<Eigen::Vector<float, kCount>> VectorIn(const Settings& section, std::string_view key,
                                                     double least, double most, std::string_view form) {
  if (!section.Has(key)) return std::nullopt;
  const std::vector<double> numbers = section.Numbers(key, least, most);
  if (numbers.size() != kCount) section.Refuse(key, fmt::format("must be {}", form));
  return Eigen::Vector<double, kCount>(numbers.data()).template cast<float>();
}

std::optional<float> FloatIn(const Settings& section, std::string_view key, double least, double most) {
  const std::optional<double> number = section.Number(key, least, most);
  return number ? std::optional(static_cast<float>(*number)) : std::nullopt;
}

SceneModel ModelIn(const Settings& entry) {
  const auto at = VectorIn<2>(entry, "at", -kFarthestPlaceM, kFarthestPlaceM, "[east, north]");
  if (entry.Has("unit") && entry.Has("height"))
    entry.Refuse("height", "and unit both size the model; give one");
  return {.file = entry.Path("file").value_or(""),
          .options = {.unit_m = FloatIn(entry, "unit", kLeastFactor, kMostFactor),
                      .height_m = FloatIn(entry, "height", kLeastFactor, kMostFactor),
                      .z_up = entry.Flag("z_up").value_or(false),
                      .stand = entry.Flag("stand").value_or(false)},
          .placement = {.at = at.value_or(Eigen::Vector2f::Zero()),
                        .turn_deg = FloatIn(entry, "turn", -360, 360).value_or(0),
                        .scale = FloatIn(entry, "scale", kLeastFactor, kMostFactor).value_or(1)},
          .is_placed = at.has_value()};
}

SpotLight SpotIn(const Settings& section) {
  SpotLight spot;
  const auto point = [&](std::string_view key) {
    return VectorIn<3>(section, key, -kFarthestPlaceM, kFarthestPlaceM, "[east, north, up]");
  };
  spot.position = point("position").value_or(spot.position);
  spot.target = point("target").value_or(spot.target);
  spot.cone_deg = FloatIn(section, "cone", kNarrowestConeDeg, kWidestConeDeg).value_or(spot.cone_deg);
  spot.irradiance =
      VectorIn<3>(section, "irradiance", 0, kMostFactor, "[red, green, blue]").value_or(spot.irradiance);
  if (spot.position == spot.target) section.Refuse("target", "is the lamp's own position");
  return spot;
}

std::string ListText(const auto& numbers) {
  return fmt::format("[{}]", fmt::join(numbers.begin(), numbers.end(), ", "));
}

std::string ModelText(const SceneModel& model, const std::filesystem::path& folder) {
  std::vector<std::string> lines;
  if (!model.file.empty()) {
    YAML::Emitter name;
    // A model that is a link stays one.
    const std::filesystem::path home = std::filesystem::absolute(model.file).parent_path();
    name << (std::filesystem::proximate(home, folder) / model.file.filename()).lexically_normal().string();
    lines.push_back(fmt::format("file: {}", name.c_str()));
  }
  if (model.is_placed) lines.push_back("at: " + ListText(model.placement.at));
  lines.push_back(fmt::format("turn: {}", model.placement.turn_deg));
  lines.push_back(fmt::format("scale: {}", model.placement.scale));
  if (model.options.unit_m) lines.push_back(fmt::format("unit: {}", *model.options.unit_m));
  if (model.options.height_m) lines.push_back(fmt::format("height: {}", *model.options.height_m));
  if (model.options.z_up) lines.emplace_back("z_up: true");
  if (model.options.stand) lines.emplace_back("stand: true");
  return fmt::format("  - {}\n", fmt::join(lines, "\n    "));
}

}  // namespace

Scene ReadSceneFile(const std::filesystem::path& file) {
  const Settings root = Settings::Load(file, {"format", "models", "spot"});
  if (root.Integer("format", 1, std::numeric_limits<int>::max()).value_or(1) > kSceneFormat) {
    root.Refuse("format", "is from a later release of Gnomon");
  }
  Scene scene;
  for (const Settings& entry :
       root.Sections("models", {"file", "at", "turn", "scale", "unit", "height", "z_up", "stand"})) {
    scene.models.push_back(ModelIn(entry));
  }
  if (root.Has("spot"))
    scene.spot = SpotIn(root.Section("spot", {"position", "target", "cone", "irradiance"}));
  if (scene.models.empty()) Fail("{}: the scene has no models", file.string());
  return scene;
}

void WriteSceneFile(const std::filesystem::path& file, const Scene& scene) {
  std::string text = fmt::format("format: {}\nmodels:\n", kSceneFormat);
  for (const SceneModel& model : scene.models)
    text += ModelText(model, std::filesystem::absolute(file).parent_path());
  if (scene.spot) {
    text += fmt::format("spot:\n  position: {}\n  target: {}\n  cone: {}\n  irradiance: {}\n",
                        ListText(scene.spot->position), ListText(scene.spot->target), scene.spot->cone_deg,
                        ListText(scene.spot->irradiance));
  }
  WriteFileAtomically(file, text, {.check = ReadSceneFile});
}

}  // namespace gnomon::render
