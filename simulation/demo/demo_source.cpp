#include "simulation/demo/demo_source.h"

#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "estimation/daylight/sun_position.h"
#include "simulation/demo/crowd.h"
#include "simulation/demo/sensor.h"

namespace gnomon {
namespace {

using demo::Vec3;

constexpr double kFocalLengthPerColumn = 520.0 / 640;
constexpr int kLargestSide = 4096;

/// The scene is lit anew in steps of calendar time, in which the sun moves by at most 0.017°.
using RelightingStep = std::chrono::duration<std::int64_t, std::ratio<4>>;

constexpr double kDaylightElevationDeg = 45;
constexpr float kMeanPixelValue = 0.2F;  ///< Linear; what exposure aims for.
constexpr float kUsualAlbedo = 0.3F;
constexpr float kLongestExposure = 500;  ///< Relative to a clear day's.

DemoOptions Checked(DemoOptions options) {
  const auto [shorter, longer] = std::minmax(options.size.width, options.size.height);
  if (shorter < 16 || longer > kLargestSide) {
    throw std::invalid_argument("the demo scene's width and height must be within 16..4096 pixels");
  }
  if (!(options.fps > 0)) throw std::invalid_argument("the demo scene's frame rate must be positive");
  if (!(std::abs(options.ground_slope_deg) <= 10)) {
    throw std::invalid_argument("the demo scene's slope must be within -10..10 degrees");
  }
  return options;
}

Rgb ClearDayOnGround() {
  return demo::ClearDay(kDaylightElevationDeg)
      .OnLevelGround(static_cast<float>(std::sin(Radians(kDaylightElevationDeg))));
}

demo::Weather WeatherOf(const DemoConditions& conditions, const SkyAngles& sun) {
  const SunAndSky clear = demo::ClearDay(sun.elevation_deg);
  return {.sun_in_world = DirectionInWorld(sun),
          .daylight = {.sun = clear.sun * conditions.sun_gain,
                       .sky = clear.sky * conditions.sky_tint * conditions.sky_gain},
          .sky_shape = conditions.sky_shape.value_or(demo::ClearSkyShape()),
          .floodlight = Rgb(1.35F, 1, 0.55F) * ClearDayOnGround() * conditions.floodlight,
          .ground_factor = conditions.ground_factor,
          .wet_level = conditions.wet_patches};
}

bool SamePose(const Pose& a, const Pose& b) {
  return a.heading_deg == b.heading_deg && a.pitch_deg == b.pitch_deg && a.roll_deg == b.roll_deg &&
         a.height_m == b.height_m;
}

/// The layers after a turn so small that it only moves the picture.
demo::RadianceLayers Turned(const demo::RadianceLayers& layers, const demo::Eye& eye, const Pose& pose) {
  const auto& [fx, fy, cx, cy] = eye.intrinsics;
  const Eigen::Matrix3d pinhole{{fx, 0, cx}, {0, fy, cy}, {0, 0, 1}};
  const Eigen::Matrix3d unproject{{1 / fx, 0, -cx / fx}, {0, 1 / fy, -cy / fy}, {0, 0, 1}};
  const Eigen::Matrix<double, 3, 3, Eigen::RowMajor> still_from_turned =
      pinhole * (eye.world_from_camera.transpose() * WorldFromCamera(pose)).cast<double>() * unproject;
  const auto warped = [&](const cv::Mat& picture, int interpolation) {
    cv::Mat result;
    cv::warpPerspective(picture, result, cv::Matx33d(still_from_turned.data()), picture.size(),
                        interpolation | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
    return result;
  };
  return {warped(layers.radiance, cv::INTER_LINEAR), warped(layers.depth, cv::INTER_NEAREST),
          warped(layers.sunlit, cv::INTER_NEAREST), warped(layers.movers, cv::INTER_NEAREST),
          warped(layers.moving_shadow, cv::INTER_NEAREST)};
}

ReferencePatch GreyCard(const demo::Street& street, const demo::Eye& eye) {
  const auto corner = [&](float east, float north) {
    const float inside = 0.8F * demo::kCardHalfSideM;
    return cv::Point(
        eye.Project(street.OnGround({demo::kCardEast + east * inside, demo::kCardNorth + north * inside})));
  };
  const cv::Point top_left(std::max(corner(-1, 1).x, corner(-1, -1).x),
                           std::max(corner(-1, 1).y, corner(1, 1).y));
  const cv::Point bottom_right(std::min(corner(1, 1).x, corner(1, -1).x),
                               std::min(corner(-1, -1).y, corner(1, -1).y));
  return {.region = cv::Rect(top_left, bottom_right) & cv::Rect({}, eye.size),
          .albedo = {demo::kCardAlbedo, demo::kCardAlbedo, demo::kCardAlbedo}};
}

}  // namespace

class DemoSource::Stage {
 public:
  explicit Stage(DemoOptions options)
      : options_(Checked(std::move(options))),
        intrinsics_{kFocalLengthPerColumn * options_.size.width, kFocalLengthPerColumn * options_.size.width,
                    (options_.size.width - 1) / 2.0, (options_.size.height - 1) / 2.0},
        street_(options_.ground_slope_deg, options_.grey_card),
        ambient_(street_),
        sensor_(options_.response, options_.noise, options_.size.width) {
    const DemoConditions first = ConditionsAt(NextMoment());
    Prepare(NextMoment(), first);
    const Rgb neutral = options_.balanced_at_start
                            ? weather_.daylight.OnLevelGround(weather_.sun_in_world.z())
                            : ClearDayOnGround();
    if (neutral.minCoeff() > 0) balance_ = neutral.y() / neutral;
    first_exposure_ = AutoExposure();
    DescribeRig(first.pose);
  }

  const DemoOptions& options() const { return options_; }
  const Rig& rig() const { return rig_; }
  const DemoTruth& truth() const { return truth_; }
  std::int64_t next_index() const { return next_index_; }

  Moment NextMoment() const {
    const std::chrono::duration<double> elapsed(static_cast<double>(next_index_) / options_.fps);
    return {std::chrono::round<std::chrono::nanoseconds>(elapsed),
            options_.start + std::chrono::round<std::chrono::nanoseconds>(elapsed * options_.calendar_speed)};
  }

  DemoConditions ConditionsAt(const Moment& moment) const {
    DemoConditions conditions = options_.conditions;
    if (options_.script) options_.script(std::chrono::duration<double>(moment.elapsed).count(), conditions);
    return conditions;
  }

  Frame Render(const Moment& moment, const DemoConditions& conditions) {
    Prepare(moment, conditions);
    const double clock_s =
        conditions.walker_clock_s.value_or(std::chrono::duration<double>(moment.elapsed).count());
    const demo::Crowd crowd(conditions.walkers, clock_s, street_, ambient_, weather_);
    const Rgb gains = balance_ * conditions.white_balance * conditions.exposure_gain *
                      (conditions.auto_exposure ? AutoExposure() : first_exposure_);

    cv::RNG random((options_.seed + 1) * 0x2545F4914F6CDD1DU ^
                   static_cast<std::uint64_t>(moment.elapsed.count()) * 0x9E3779B97F4A7C15U);
    Pose pose = conditions.pose;
    pose.heading_deg += random.gaussian(conditions.sway_deg);
    pose.pitch_deg += random.gaussian(conditions.sway_deg);
    const auto look = [&](const demo::StillView& view) {
      crowd.Draw(view, layers_);
      return conditions.sway_deg > 0 ? Turned(layers_, view.eye(), pose) : layers_;
    };

    Frame frame{.index = next_index_++, .captured = moment, .left = {}, .right = {}, .disparity = {}};
    const demo::RadianceLayers left = look(views_.front());
    RecordTruth(left, gains, pose);
    frame.left = sensor_.Expose(left.radiance, gains, random.next());
    if (options_.depth == DemoOptions::Depth::kDisparity) {
      frame.disparity = sensor_.Measure(truth_.disparity, random.next());
    } else if (options_.depth == DemoOptions::Depth::kRightPicture) {
      frame.right = sensor_.Expose(look(views_.back()).radiance, gains, random.next());
    }
    return frame;
  }

 private:
  /// Brings the still scene up to date.
  void Prepare(const Moment& moment, const DemoConditions& conditions) {
    const UtcTime utc = moment.utc.value_or(options_.start + moment.elapsed);
    const UtcTime step = std::chrono::round<RelightingStep>(utc);
    if (step != sun_time_) {
      const Site& site = options_.site;
      sun_ = SunPosition(site.latitude_deg, site.longitude_deg, site.altitude_m, step);
      sun_time_ = step;
    }
    const demo::Weather weather = WeatherOf(conditions, sun_);
    const bool new_weather = views_.empty() || weather != weather_;
    const bool new_pose = views_.empty() || !SamePose(conditions.pose, pose_);
    weather_ = weather;
    pose_ = conditions.pose;
    if (new_weather) ambient_.Solve(weather_);
    if (new_pose) PlaceEyes();
    if (!new_weather && !new_pose) return;
    for (demo::StillView& view : views_) view.Light(weather_, ambient_);
    mean_green_ = static_cast<float>(cv::mean(views_.front().layers().radiance)[1]);
  }

  void PlaceEyes() {
    demo::Eye eye{Vec3(0, 0, static_cast<float>(pose_.height_m)), WorldFromCamera(pose_), intrinsics_,
                  options_.size};
    views_.clear();
    views_.emplace_back(street_, eye);
    if (options_.depth != DemoOptions::Depth::kRightPicture) return;
    eye.position += static_cast<float>(options_.baseline_m) * eye.world_from_camera.col(0);
    views_.emplace_back(street_, eye);
  }

  float AutoExposure() const {
    const float clear_day_green = kUsualAlbedo * ClearDayOnGround().y() / kPi;
    return kMeanPixelValue / std::max(mean_green_, clear_day_green / kLongestExposure);
  }

  void DescribeRig(const Pose& pose) {
    rig_.size = options_.size;
    rig_.response = options_.response;
    rig_.response_origin = ResponseOrigin::kStated;
    rig_.intrinsics = intrinsics_;
    if (options_.depth != DemoOptions::Depth::kNone) rig_.baseline_m = options_.baseline_m;
    rig_.fps = options_.fps;
    rig_.site = options_.site;
    rig_.ground_albedo = views_.front().GroundAlbedo();
    rig_.pose = {pose.heading_deg, pose.pitch_deg, pose.roll_deg, pose.height_m};
    if (options_.grey_card) rig_.reference_patch = GreyCard(street_, views_.front().eye());
  }

  void RecordTruth(const demo::RadianceLayers& layers, const Rgb& gains, const Pose& pose) {
    const SunAndSky& daylight = weather_.daylight;
    truth_ = {.light = {.sun = daylight.sun * gains, .sky = daylight.sky * gains},
              .sky_shape = weather_.sky_shape,
              .sun_direction = sun_,
              .shadow = daylight.sky / daylight.OnLevelGround(weather_.sun_in_world.z()).max(1e-20F),
              .pose = pose,
              .ground_normal_in_world = street_.face(demo::kGroundFace).normal,
              .ground_albedo = views_.front().GroundAlbedo(),
              .moving_shadow = layers.moving_shadow,
              .movers = layers.movers,
              .sunlit = layers.sunlit,
              .disparity = demo::ExactDisparity(layers.depth, intrinsics_.fx * options_.baseline_m)};
  }

  DemoOptions options_;
  Intrinsics intrinsics_;
  demo::Street street_;
  demo::AmbientLight ambient_;
  demo::Sensor sensor_;
  Rig rig_;
  Rgb balance_ = Rgb::Ones();
  float first_exposure_ = 1;

  std::optional<UtcTime> sun_time_;
  SkyAngles sun_;
  demo::Weather weather_;
  Pose pose_;
  std::vector<demo::StillView> views_;  ///< Left, and right if there is one.
  float mean_green_ = 0;                ///< Radiance of the still scene.

  std::int64_t next_index_ = 0;
  demo::RadianceLayers layers_;
  DemoTruth truth_;
};

DemoSource::DemoSource(DemoOptions options) : stage_(std::make_unique<Stage>(std::move(options))) {}

DemoSource::~DemoSource() = default;

const Rig& DemoSource::rig() const { return stage_->rig(); }

Reading DemoSource::Read(const std::stop_token& stop) {
  const std::optional<std::int64_t> count = FrameCount();
  if (stop.stop_requested() || (count && stage_->next_index() >= *count)) return EndOfSource{};
  return Next();
}

std::optional<std::int64_t> DemoSource::FrameCount() const { return stage_->options().frame_count; }

Frame DemoSource::Next() {
  const Moment moment = stage_->NextMoment();
  return Render(moment, stage_->ConditionsAt(moment));
}

Frame DemoSource::Render(const Moment& moment, const DemoConditions& conditions) {
  return stage_->Render(moment, conditions);
}

const DemoTruth& DemoSource::truth() const { return stage_->truth(); }

}  // namespace gnomon
