#include <fmt/format.h>

#include "base/fail.h"
#include "base/settings.h"
#include "render/app/scene_format.h"

namespace gnomon::render {
namespace {

constexpr double kMostKeyedTurnDeg = 1e6;
constexpr double kLatestKeyS = 1e7;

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

std::optional<Primitive> PrimitiveIn(const Settings& entry) {
  using Kind = Primitive::Kind;
  constexpr double kLeast = 1e-3;
  std::vector<Primitive> given;
  if (const auto size = VectorIn<3>(entry, "box", kLeast, kMostFactor, "[width, depth, height]"))
    given.push_back({Kind::kBox, *size});
  if (const auto size = VectorIn<2>(entry, "plane", kLeast, kMostFactor, "[width, height]"))
    given.push_back({Kind::kPlane, {size->x(), size->x(), size->y()}});
  if (const auto size = VectorIn<2>(entry, "cylinder", kLeast, kMostFactor, "[diameter, height]"))
    given.push_back({Kind::kCylinder, {size->x(), size->x(), size->y()}});
  if (const auto size = FloatIn(entry, "sphere", kLeast, kMostFactor))
    given.push_back({Kind::kSphere, Eigen::Vector3f::Constant(*size)});
  if (given.size() + (entry.Has("file") ? 1 : 0) > 1)
    entry.Refuse(kPrimitiveKeys[static_cast<std::size_t>(given.back().kind)], "is a second shape; give one");
  return given.empty() ? std::nullopt : std::optional(given[0]);
}

/// What the section leaves out is as in `usual`.
Placement PlacementIn(const Settings& section, const Placement& usual, double most_turn_deg) {
  return {
      .at = VectorIn<2>(section, "at", -kFarthestPlaceM, kFarthestPlaceM, "[east, north]").value_or(usual.at),
      .turn_deg = FloatIn(section, "turn", -most_turn_deg, most_turn_deg).value_or(usual.turn_deg),
      .scale = FloatIn(section, "scale", kLeastFactor, kMostFactor).value_or(usual.scale),
      .up_m = FloatIn(section, "up", -kFarthestPlaceM, kFarthestPlaceM).value_or(usual.up_m)};
}

SceneModel SolidIn(const Settings& entry) {
  if (entry.Has("unit") && entry.Has("height"))
    entry.Refuse("height", "and unit both size the model; give one");
  return {.file = entry.Path("file").value_or(""),
          .options = {.unit_m = FloatIn(entry, "unit", kLeastFactor, kMostFactor),
                      .height_m = FloatIn(entry, "height", kLeastFactor, kMostFactor),
                      .z_up = entry.Flag("z_up").value_or(false),
                      .stand = entry.Flag("stand").value_or(false),
                      .animation = entry.Text("animation").value_or("")},
          .placement = PlacementIn(entry, {}, 360),
          .is_placed = entry.Has("at"),
          .primitive = PrimitiveIn(entry),
          .colour = VectorIn<3>(entry, "colour", 0, 1, "[red, green, blue]"),
          .tilt_deg = FloatIn(entry, "tilt", -180, 180).value_or(0)};
}

void ReadKeyFrames(const Settings& entry, SceneModel& model) {
  Placement& own = model.placement;
  Placement latest = own;
  for (const Settings& key : entry.Sections("keys", {"time", "at", "up", "turn", "scale"})) {
    const std::optional<double> time_s = key.Number("time", 0, kLatestKeyS);
    if (!time_s || (!model.keys.empty() && *time_s <= model.keys.back().time_s))
      key.Refuse("time", "must be given, in seconds, and be later than the key before");
    if (key.Has("up") && model.role == Role::kExcavation) key.Refuse("up", "cannot change for an excavation");
    if (key.Has("at") && model.at_pixel)
      key.Refuse("at", "cannot go with at_pixel; give the model's place as `at` too");
    latest = PlacementIn(key, latest, kMostKeyedTurnDeg);
    if (key.Has("at") && !std::exchange(model.is_placed, true)) own.at = latest.at;
    model.keys.push_back({*time_s,
                          {latest.at - own.at, latest.turn_deg - own.turn_deg, latest.scale / own.scale,
                           latest.up_m - own.up_m}});
  }
  model.loops = entry.Flag("loop").value_or(false);
}

SceneModel EntryIn(const Settings& entry, Role role) {
  SceneModel model = SolidIn(entry);
  model.role = role;
  model.at_pixel = VectorIn<2>(entry, "at_pixel", -kFarthestPixel, kFarthestPixel, "[x, y]");
  if (model.at_pixel && model.is_placed) entry.Refuse("at_pixel", "and at both place the model; give one");
  model.brightness = FloatIn(entry, "brightness", 0, kMostBrightness).value_or(1);
  ReadKeyFrames(entry, model);
  for (const auto& [key, operation] : kOperationKeys) {
    if (entry.Has(key) && role == Role::kStandIn) entry.Refuse(key, "cannot cut a stand-in");
    for (const Settings& part :
         entry.Sections(key, {"file", "box", "plane", "cylinder", "sphere", "at", "up", "turn", "tilt",
                              "scale", "unit", "height", "z_up", "stand", "colour", "animation"})) {
      model.parts.emplace_back(SolidIn(part)).operation = operation;
      model.parts.back().is_placed = true;
    }
  }
  return model;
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

LightOverride LightIn(const Settings& section) {
  return {.azimuth_deg = FloatIn(section, "azimuth", -360, 360),
          .elevation_deg = FloatIn(section, "elevation", -90, 90),
          .sun = VectorIn<3>(section, "sun", 0, kMostFactor, "[red, green, blue]"),
          .sky = VectorIn<3>(section, "sky", 0, kMostFactor, "[red, green, blue]")};
}

}  // namespace

Scene ReadSceneFile(const std::filesystem::path& file) {
  const Settings root = Settings::Load(
      file, {"format", "models", "stand_ins", "excavations", "spot", "shadow_density", "light"});
  if (root.Integer("format", 1, std::numeric_limits<int>::max()).value_or(1) > kSceneFormat) {
    root.Refuse("format", "is from a later release of Gnomon");
  }
  Scene scene;
  for (const auto& [key, role] : kRoleKeys) {
    for (const Settings& entry : root.Sections(
             key, {"file",       "box",       "plane", "cylinder", "sphere", "at",       "at_pixel", "up",
                   "turn",       "tilt",      "scale", "unit",     "height", "z_up",     "stand",    "colour",
                   "brightness", "animation", "keys",  "loop",     "add",    "subtract", "intersect"})) {
      scene.models.push_back(EntryIn(entry, role));
    }
  }
  if (root.Has("spot"))
    scene.spot = SpotIn(root.Section("spot", {"position", "target", "cone", "irradiance"}));
  scene.shadow_density = FloatIn(root, "shadow_density", 0, kMostShadowDensity).value_or(1);
  scene.light = LightIn(root.Section("light", {"azimuth", "elevation", "sun", "sky"}));
  if (std::ranges::all_of(scene.models, [](const SceneModel& entry) { return entry.role == Role::kStandIn; }))
    Fail("{}: the scene has no models", file.string());
  return scene;
}

}  // namespace gnomon::render
