#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include "base/atomic_file.h"
#include "render/app/scene_format.h"

namespace gnomon::render {
namespace {

using Lines = std::vector<std::string>;

std::string ListText(const auto& numbers) {
  return fmt::format("[{}]", fmt::join(numbers.begin(), numbers.end(), ", "));
}

std::string Quoted(const std::string& text) {
  YAML::Emitter scalar;
  scalar << text;
  return scalar.c_str();
}

/// Adds a mapping as the next item of a list.
void AddItem(const Lines& item, Lines& lines) {
  for (const std::string& line : item) lines.push_back((&line == item.data() ? "  - " : "    ") + line);
}

std::string PrimitiveText(const Primitive& shape) {
  if (shape.kind == Primitive::Kind::kSphere) return fmt::to_string(shape.size.x());
  return shape.kind == Primitive::Kind::kBox ? ListText(shape.size)
                                             : ListText(std::array{shape.size.x(), shape.size.z()});
}

void AddPlacement(const Placement& placement, bool is_placed, Lines& lines) {
  if (is_placed) lines.push_back("at: " + ListText(placement.at));
  lines.push_back(fmt::format("turn: {}", placement.turn_deg));
  lines.push_back(fmt::format("scale: {}", placement.scale));
}

Lines EntryLines(const SceneModel& model, const std::filesystem::path& folder) {
  Lines lines;
  if (!model.file.empty()) {
    // A model that is a link stays one.
    const std::filesystem::path home = std::filesystem::absolute(model.file).parent_path();
    lines.push_back(
        "file: " +
        Quoted((std::filesystem::proximate(home, folder) / model.file.filename()).lexically_normal()));
  }
  if (model.primitive)
    lines.push_back(fmt::format("{}: {}", kPrimitiveKeys[static_cast<std::size_t>(model.primitive->kind)],
                                PrimitiveText(*model.primitive)));
  if (model.at_pixel && !model.is_placed) lines.push_back("at_pixel: " + ListText(*model.at_pixel));
  AddPlacement(model.placement, model.is_placed, lines);
  if (model.placement.up_m != 0) lines.push_back(fmt::format("up: {}", model.placement.up_m));
  if (model.tilt_deg != 0) lines.push_back(fmt::format("tilt: {}", model.tilt_deg));
  if (model.options.unit_m) lines.push_back(fmt::format("unit: {}", *model.options.unit_m));
  if (model.options.height_m) lines.push_back(fmt::format("height: {}", *model.options.height_m));
  if (model.options.z_up) lines.emplace_back("z_up: true");
  if (model.options.stand) lines.emplace_back("stand: true");
  if (!model.options.animation.empty()) lines.push_back("animation: " + Quoted(model.options.animation));
  if (model.colour) lines.push_back("colour: " + ListText(*model.colour));
  if (model.brightness != 1) lines.push_back(fmt::format("brightness: {}", model.brightness));
  if (model.loops) lines.emplace_back("loop: true");

  if (!model.keys.empty()) lines.emplace_back("keys:");
  SceneModel unlooped = model;
  unlooped.loops = false;
  for (const KeyFrame& key : model.keys) {
    const Placement placement = unlooped.PlacementAt(key.time_s);
    Lines parts = {fmt::format("time: {}", key.time_s)};
    AddPlacement(placement, model.is_placed, parts);
    if (model.role != Role::kExcavation) parts.push_back(fmt::format("up: {}", placement.up_m));
    lines.push_back(fmt::format("  - {{{}}}", fmt::join(parts, ", ")));
  }
  for (const auto& [key, operation] : kOperationKeys) {
    if (std::ranges::count(model.parts, operation, &SceneModel::operation) > 0)
      lines.push_back(fmt::format("{}:", key));
    for (const SceneModel& part : model.parts) {
      if (part.operation == operation) AddItem(EntryLines(part, folder), lines);
    }
  }
  return lines;
}

}  // namespace

void WriteSceneFile(const std::filesystem::path& file, const Scene& scene) {
  Lines lines = {fmt::format("format: {}", kSceneFormat)};
  for (const auto& [key, role] : kRoleKeys) {
    if (std::ranges::count(scene.models, role, &SceneModel::role) > 0)
      lines.push_back(fmt::format("{}:", key));
    for (const SceneModel& model : scene.models) {
      if (model.role == role)
        AddItem(EntryLines(model, std::filesystem::absolute(file).parent_path()), lines);
    }
  }
  if (scene.spot) {
    lines.push_back(fmt::format("spot:\n  position: {}\n  target: {}\n  cone: {}\n  irradiance: {}",
                                ListText(scene.spot->position), ListText(scene.spot->target),
                                scene.spot->cone_deg, ListText(scene.spot->irradiance)));
  }
  if (scene.shadow_density != 1) lines.push_back(fmt::format("shadow_density: {}", scene.shadow_density));
  const LightOverride& light = scene.light;
  if (light != LightOverride()) lines.emplace_back("light:");
  if (light.azimuth_deg) lines.push_back(fmt::format("  azimuth: {}", *light.azimuth_deg));
  if (light.elevation_deg) lines.push_back(fmt::format("  elevation: {}", *light.elevation_deg));
  if (light.sun) lines.push_back("  sun: " + ListText(*light.sun));
  if (light.sky) lines.push_back("  sky: " + ListText(*light.sky));
  WriteFileAtomically(file, fmt::format("{}\n", fmt::join(lines, "\n")), {.check = ReadSceneFile});
}

}  // namespace gnomon::render
