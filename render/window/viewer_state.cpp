#include "render/window/viewer_state.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/picture_file.h"
#include "estimation/daylight/sun_position.h"
#include "render/planes/prepared_model.h"

namespace gnomon::render {
namespace {

using Hours = std::chrono::duration<double, std::ratio<3600>>;

// Just inside what a scene file accepts, however a float rounds.
constexpr auto kLeastScale = static_cast<float>(1.01 * kLeastFactor);
constexpr auto kMostScale = static_cast<float>(kMostFactor);

/// Where a take has no sun, a previewed one gives this many times the sky's irradiance, as on a clear day.
constexpr float kPreviewSunOverSky = 5;

// A new lamp stands where its shadow cannot be taken for the sun's. It is as bright as the day, or shows at
// night.
constexpr float kLampDistanceInSizes = 2.5F;
constexpr double kLampFromSunDeg = 120;
constexpr double kLampElevationDeg = 50;
constexpr float kLeastLampIrradiance = 0.3F;

struct PlaceAndTime {
  double latitude_deg = 45;
  double longitude_deg = 0;
  std::chrono::sys_time<Hours> solar_time =
      std::chrono::sys_days(std::chrono::year(2026) / 3 / 20) + Hours(12);
};

PlaceAndTime PlaceAndTimeOf(const std::optional<Take>& take) {
  if (!take || !take->time || !take->latitude_and_longitude) return {};
  const Eigen::Vector2d& place = *take->latitude_and_longitude;
  return {place[0], place[1], *take->time + Hours(place[1] / 15)};
}

std::filesystem::path UnusedName(std::string_view stem, std::string_view extension) {
  std::filesystem::path name = fmt::format("{}{}", stem, extension);
  std::error_code ignored;
  for (int i = 2; std::filesystem::exists(name, ignored); ++i)
    name = fmt::format("{}-{}{}", stem, i, extension);
  return name;
}

}  // namespace

SceneModel& ViewerState::entry() {
  SceneModel& whole = staged.scene.models[selected];
  return selected_part ? whole.parts[*selected_part] : whole;
}

void ViewerState::SelectNext() {
  selected_part = selected_part ? *selected_part + 1 : 0;
  if (*selected_part < staged.scene.models[selected].parts.size()) return;
  selected_part.reset();
  selected = (selected + 1) % staged.scene.models.size();
}

void ViewerState::AddBox(Role role) {
  const StagedModel beside = staged.Staged(selected);
  const Eigen::Vector3f right =
      take ? Eigen::Vector3f(take->shot.view.world_from_camera.col(0)) : Eigen::Vector3f::UnitX();
  const float distance = 1 + beside.placement.scale * beside.model->bounds.sizes().head<2>().norm() / 2;
  staged.scene.models.push_back(
      {.file = {},
       .options = {},
       .placement = {.at = beside.placement.at + distance * right.head<2>().normalized()},
       .is_placed = true,
       .role = role,
       .primitive = Primitive()});
  selected = staged.scene.models.size() - 1;
  selected_part.reset();
  Refresh();
}

void ViewerState::AddCut() {
  SceneModel& whole = staged.scene.models[selected];
  if (whole.role == Role::kStandIn) {
    notice = "a stand-in cannot be cut";
    return;
  }
  // It takes a corner of a model, and leaves a pillar in an excavation.
  const Eigen::AlignedBox3f bounds = staged.Staged(selected).model->bounds;
  const bool digs = whole.role == Role::kExcavation;
  const Eigen::Vector3f size =
      bounds.sizes().cwiseProduct(digs ? Eigen::Vector3f(0.3F, 0.3F, 1.1F) : Eigen::Vector3f::Constant(0.6F));
  const Eigen::Vector2f at =
      bounds.center().head<2>() + (digs ? 0 : 0.5F) * Eigen::Vector2f(size.x(), -size.y());
  whole.parts.push_back({.file = {},
                         .options = {},
                         .placement = {.at = at, .up_m = digs ? 0 : bounds.center().z()},
                         .is_placed = true,
                         .primitive = Primitive{.size = size.cwiseMax(0.01F)},
                         .operation = Operation::kSubtract});
  selected_part = whole.parts.size() - 1;
  Refresh();
}

void ViewerState::RemoveSelected() {
  std::vector<SceneModel>& models = staged.scene.models;
  const auto stand_ins = std::ranges::count(models, Role::kStandIn, &SceneModel::role);
  if (selected_part) {
    models[selected].parts.erase(models[selected].parts.begin() +
                                 static_cast<std::ptrdiff_t>(*selected_part));
  } else if (entry().role == Role::kStandIn || std::ssize(models) - stand_ins > 1) {
    models.erase(models.begin() + static_cast<std::ptrdiff_t>(selected));
  } else {
    notice = "the last model stays";
  }
  selected_part.reset();
  Refresh();
}

bool ViewerState::Refresh() {
  bool changed = true;
  try {
    changed = staged.Refresh();
  } catch (const std::runtime_error& error) {
    notice = error.what();
  }
  selected = std::min(selected, staged.scene.models.size() - 1);
  if (selected_part >= staged.scene.models[selected].parts.size()) selected_part.reset();
  return changed;
}

void ViewerState::StepBy(std::int64_t frames) {
  is_paused = true;
  if (take) wanted_frame = std::max<std::int64_t>(wanted_frame.value_or(take->index) + frames, 0);
}

void ViewerState::KeepLight() {
  if (!take) return;
  Shot shot = take->shot;
  OverrideLight(staged.scene.light, shot);
  const Daylight light = Previewed(shot).light;
  const SkyAngles angles = AnglesOf(light.sun_in_world);
  staged.scene.light = {static_cast<float>(angles.azimuth_deg), static_cast<float>(angles.elevation_deg),
                        light.irradiance.sun.matrix(), light.irradiance.sky.matrix()};
  EndPreview();
}

void ViewerState::Turn(float degrees) {
  placement().turn_deg = static_cast<float>(TurnBetween(placement().turn_deg + degrees, 0));
}

void ViewerState::Enlarge(float factor) {
  placement().scale = std::clamp(placement().scale * factor, kLeastScale, kMostScale);
}

SkyAngles ViewerState::sun() const {
  Shot shot = take ? take->shot : Shot();
  OverrideLight(staged.scene.light, shot);
  return sun_preview.value_or(AnglesOf(shot.light.sun_in_world));
}

void ViewerState::MoveSun(double azimuth_deg, double elevation_deg) {
  sun_preview = {WrapAzimuth(sun().azimuth_deg + azimuth_deg),
                 std::clamp(sun().elevation_deg + elevation_deg, 1.0, 90.0)};
}

float ViewerState::hour() const {
  const auto time = PlaceAndTimeOf(take).solar_time;
  return hour_.value_or(Hours(time - std::chrono::floor<std::chrono::days>(time)).count());
}

void ViewerState::SetHour(float hour) {
  const PlaceAndTime site = PlaceAndTimeOf(take);
  hour_ = std::clamp(hour, 0.0F, 24.0F);
  const auto utc =
      std::chrono::floor<std::chrono::days>(site.solar_time) + Hours(*hour_ - site.longitude_deg / 15);
  sun_preview = SunPosition(site.latitude_deg, site.longitude_deg, 0,
                            std::chrono::time_point_cast<std::chrono::nanoseconds>(utc));
}

void ViewerState::EndPreview() {
  sun_preview.reset();
  hour_.reset();
}

Shot ViewerState::Previewed(Shot shot) const {
  if (!sun_preview) return shot;
  if (!shot.light.HasSun())
    shot.light.irradiance.sun = Rgb::Constant(kPreviewSunOverSky * shot.light.irradiance.sky.mean());
  shot.light.sun_in_world = DirectionInWorld(*sun_preview);
  shot.sunlit.release();  // The real shadows are another sun's.
  return shot;
}

void ViewerState::ToggleSpot() {
  std::optional<SpotLight>& spot = staged.scene.spot;
  std::swap(spot, other_spot_);
  if (spot || other_spot_ || !take) return;
  const StagedModel model = staged.Staged(selected);
  const float size = model.placement.scale * model.model->bounds.diagonal().norm();
  const Daylight& light = take->shot.light;
  spot.emplace();
  spot->target = model.placement.WorldFromModel(take->shot.ground_normal).translation();
  spot->position =
      spot->target + kLampDistanceInSizes * size *
                         DirectionInWorld({sun().azimuth_deg + kLampFromSunDeg, kLampElevationDeg});
  spot->irradiance *=
      std::max(light.irradiance.OnLevelGround(light.sun_in_world.z()).mean(), kLeastLampIrradiance) /
      spot->irradiance.mean();
}

void ViewerState::Save(const std::filesystem::path& file, const std::function<void()>& write) {
  try {
    OutputGuard().AdmitFile(file);
    write();
    notice = "saved " + file.string();
    spdlog::info("{}", notice);
  } catch (const std::runtime_error& error) {
    notice = fmt::format("not saved: {}", error.what());
    spdlog::error("{}", notice);
  }
}

void ViewerState::SaveScene() {
  if (scene_file_.empty()) scene_file_ = UnusedName("scene", ".yaml");
  Save(scene_file_, [&] { WriteSceneFile(scene_file_, staged.scene); });
}

void ViewerState::SaveStill(const cv::Mat3b& picture) {
  const std::filesystem::path file = UnusedName("still", ".png");
  if (!picture.empty()) Save(file, [&] { WritePicture(file, picture); });
}

}  // namespace gnomon::render
