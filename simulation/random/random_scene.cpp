#include "simulation/random/random_scene.h"

#include <opencv2/imgproc.hpp>

#include "estimation/daylight/sun_position.h"
#include "estimation/numbers.h"
#include "simulation/random/weather.h"

namespace gnomon::simulation {
namespace {

constexpr double kBaselineM = 0.4;
constexpr float kDisparityNoisePx = 0.12F;
constexpr float kGroundRadiance = 0.22F;    ///< What the exposure makes of the usual ground.
constexpr double kLeastSunlitShare = 0.25;  ///< Of the picture.
constexpr float kAlbedoRangeM = 20;

}  // namespace

LayoutOptions RandomScene::DrawOptions(cv::Size size) {
  SkyAngles sun;
  while (sun.elevation_deg < 15 || sun.elevation_deg > 70) {
    site_ = {dice_.Uniform(-50, 60), dice_.Uniform(-180, 180), 0};
    start_ = std::chrono::sys_days{std::chrono::year{2026} / 1 / 1} +
             std::chrono::minutes(dice_.Whole(0, 365 * 24 * 60));
    sun = SunPosition(site_.latitude_deg, site_.longitude_deg, 0, start_);
  }
  const bool is_road = dice_.Chance(0.4F);
  const Pose pose{dice_.Uniform(0, 360), -dice_.Uniform(15, 35), dice_.Normal(1.5F),
                  dice_.Uniform(3, 5) * (is_road ? 1.7 : 1.0)};
  return {size, ToFloat(size.width) * dice_.Uniform(0.8F, 1.2F), pose,
          DirectionInWorld({sun.azimuth_deg - pose.heading_deg, sun.elevation_deg}), is_road ? 0.8F : 0};
}

RandomScene::RandomScene(std::uint64_t seed, cv::Size size)
    // The top bit keeps these scenes apart from those that the segmenter is trained on.
    : seed_(seed | std::uint64_t{1} << 63),
      dice_(seed_ + 0x5DEECE66DULL),
      options_(DrawOptions(size)),
      layout_(dice_, options_),
      renderer_(layout_),
      movers_(layout_.RandomTraffic(dice_, dice_.Whole(4, 8))),
      real_camera_(SimulatedCamera::Random(dice_, 0.6F)),
      sunshine_(RandomSunshine(dice_, options_.sun.z())),
      overcast_(RandomOvercast(dice_)) {
  const Rendering empty = renderer_.Render({}, 0);
  is_open_ = cv::mean(empty.sunlit_ground)[0] > kLeastSunlitShare;
  const cv::Mat near_and_lit = (empty.sunlit_ground == 1) & (empty.depth_m < kAlbedoRangeM);
  ground_albedo_ = cv::countNonZero(near_and_lit) > 0
                       ? kPi * ToFloat(cv::mean(empty.LitBy(sunshine_), near_and_lit)[1])
                       : layout_.ground().usual_albedo()[1];
  for (PerLight* lights : {&sunshine_, &overcast_}) *lights *= kPi * kGroundRadiance / ground_albedo_;
}

Rig RandomScene::RigFor(const Filming& filming) const {
  const Pose& pose = options_.pose;
  Rig rig;
  rig.size = options_.size;
  rig.intrinsics = layout_.intrinsics();
  if (filming.has_depth) rig.baseline_m = kBaselineM;
  if (!filming.real_camera) rig.response_origin = ResponseOrigin::kStated;
  rig.site = site_;
  rig.ground_albedo = ground_albedo_;
  rig.pose = {pose.heading_deg, pose.pitch_deg, pose.roll_deg, pose.height_m};
  return rig;
}

Frame RandomScene::Film(const Rendering& rendering, float time_s, const Filming& filming) const {
  const auto elapsed = std::chrono::round<std::chrono::milliseconds>(Seconds(time_s));
  Dice dice(seed_ * 1'000'003 + static_cast<std::uint64_t>(elapsed.count()));
  Frame frame;
  frame.captured = {elapsed, start_ + elapsed};
  frame.left = (filming.real_camera ? real_camera_ : SimulatedCamera())
                   .Capture(rendering.LitBy(filming.sunny ? sunshine_ : overcast_), dice);
  if (!filming.has_depth) return frame;
  cv::Mat noise;
  cv::resize(dice.Noise(options_.size / 4, 1), noise, options_.size);
  const cv::Mat exact_px = options_.focal_px * kBaselineM / cv::min(rendering.depth_m, 1e6F);
  cv::Mat(exact_px + kDisparityNoisePx * noise).convertTo(frame.disparity, CV_16U, kDisparityUnitsPerPixel);
  frame.disparity.setTo(0, exact_px < 0.5);
  return frame;
}

SunAndSky RandomScene::Light(const Filming& filming) const {
  return SunAndSkyOf(filming.sunny ? sunshine_ : overcast_);
}

Rgb RandomScene::Shadow(const Filming& filming) const {
  const SunAndSky light = Light(filming);
  return light.sky / light.OnLevelGround(options_.sun.z());
}

}  // namespace gnomon::simulation
