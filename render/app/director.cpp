#include "render/app/director.h"

namespace gnomon::render {

void OverrideLight(const LightOverride& light, Shot& shot) {
  constexpr double kSameSunDeg = 10;
  constexpr float kUsualAlbedo = 0.2F;
  const Daylight real = shot.light;
  const SkyAngles angles = AnglesOf(real.sun_in_world);
  if (light.azimuth_deg || light.elevation_deg) {
    shot.light.sun_in_world =
        DirectionInWorld({light.azimuth_deg ? *light.azimuth_deg : angles.azimuth_deg,
                          light.elevation_deg ? *light.elevation_deg : angles.elevation_deg});
  }
  if (light.sun) shot.light.irradiance.sun = *light.sun;
  if (light.sky) shot.light.irradiance.sky = *light.sky;
  if (light.sky && real.ground_radiance.isZero(0)) {
    shot.light.ground_radiance =
        kUsualAlbedo / kPi * shot.light.irradiance.OnLevelGround(std::max(shot.light.sun_in_world.z(), 0.0F));
  }
  // The real shadows are another sun's.
  const bool is_other_sun =
      !real.HasSun() || real.sun_in_world.dot(shot.light.sun_in_world) < std::cos(Radians(kSameSunDeg));
  if (shot.light.HasSun() && is_other_sun) shot.sunlit.release();
}

std::optional<Shot> Director::SetUp(const Take& take) {
  if (!start_s_) start_s_ = take.elapsed_s;
  staged_.time_s = std::max(take.elapsed_s - *start_s_, 0.0);
  if (!take.has_view || !(take.has_light || staged_.scene.light.sky)) return std::nullopt;
  Shot shot = take.shot;
  OverrideLight(staged_.scene.light, shot);
  if (shot.picture.empty()) {
    staged_.PlaceInRow(Eigen::Vector2f::Zero(), DirectionInWorld({camera_.heading_deg + 90, 0}).head<2>());
    if (!orbit) orbit.emplace(camera_, staged_.Bounds());
    shot.view = orbit->view();
  } else {
    staged_.PlaceInView(shot);
    staged_.WarnOnceOfUnseenModels(shot);
  }
  return shot;
}

}  // namespace gnomon::render
