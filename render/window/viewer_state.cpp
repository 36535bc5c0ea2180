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

void ViewerState::Turn(float degrees) {
  placement().turn_deg = static_cast<float>(TurnBetween(placement().turn_deg + degrees, 0));
}

void ViewerState::Enlarge(float factor) {
  placement().scale = std::clamp(placement().scale * factor, kLeastScale, kMostScale);
}

SkyAngles ViewerState::sun() const {
  return sun_preview.value_or(take ? AnglesOf(take->shot.light.sun_in_world) : SkyAngles());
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
  const StagedModel model = staged.stage().models[selected];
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
