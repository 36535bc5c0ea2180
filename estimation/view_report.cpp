// What a ViewEstimator tells the outside.

#include "estimation/illumination/sunlit_map.h"
#include "estimation/view_estimator.h"

namespace gnomon {
namespace {

/// Walkers' shadows pass behind things: a measurement this old still counts as now.
constexpr double kMeasuredForS = 0.25;
/// The error at which confidence is one half.
constexpr float kHalfConfidenceError = 0.15F;
constexpr float kOverexposedShare = 0.2F;
/// Blue over red of a sky that has no cloud to hide the sun.
constexpr float kBlueSkyRatio = 1.7F;

/// Turns votes on the correction into votes on an irradiance, which is a function of a vote over the result.
VoteHistogram Rebin(const LogHistogram& corrections, float elected_log,
                    const std::function<float(float)>& irradiance_of_factor) {
  constexpr float kSpan = 4;  ///< Each way from the result.
  constexpr size_t kBins = 96;
  const float result = std::max(1e-6F, irradiance_of_factor(1));
  VoteHistogram histogram{result / kSpan, result * kSpan, std::vector<float>(kBins)};
  constexpr int kParts = 8;  ///< Each bin is spread evenly, so that the new bins show no comb.
  for (int part = 0; part < LogHistogram::kBins * kParts; ++part) {
    const float irradiance =
        irradiance_of_factor(std::exp(corrections.LogValueAt((ToFloat(part) + 0.5F) / kParts) - elected_log));
    const float place = std::log(std::max(irradiance, 1e-9F) / histogram.lowest) / std::log(kSpan * kSpan);
    if (place >= 0 && place < 1)
      histogram.weights[static_cast<size_t>(place * kBins)] +=
          corrections.bins()[static_cast<size_t>(part / kParts)] / kParts;
  }
  return histogram;
}

}  // namespace

std::optional<SunAndSky> ViewEstimator::Light() const {
  const std::optional<SkyAngles> angles = compass_.SunInWorld();
  if (!angles || !(meter_.HasLight() || compass_.IsNight())) return std::nullopt;
  return meter_.Light().Split(SunInGround().value_or(DirectionInWorld(*angles)).z());
}

void ViewEstimator::DescribePlace(Estimate& estimate) const {
  estimate.sun_direction = compass_.SunInWorld();
  estimate.pose = placement_.pose();
  estimate.pose.heading_deg = compass_.Heading();
  if (rig_.intrinsics && sway_px_ != cv::Point2f() && estimate.pose.pitch_deg) {
    // The pose is that of this frame, so that virtual things sway with the picture.
    const double turn_deg = Degrees(sway_px_.x / rig_.intrinsics->fx) /
                            std::max(0.3, std::cos(Radians(*estimate.pose.pitch_deg)));
    if (estimate.pose.heading_deg)
      estimate.pose.heading_deg = WrapAzimuth(*estimate.pose.heading_deg - turn_deg);
    *estimate.pose.pitch_deg += Degrees(sway_px_.y / rig_.intrinsics->fy);
  }
  compass_.AddWarnings(estimate.warnings);
  if (background_.has_depth() && !placement_.view()) {
    estimate.warnings.push_back(
        {Warning::Kind::kNoGround,
         "No ground plane shows in the disparity. Aim the camera lower, or give its pose in the rig."});
  }
}

void ViewEstimator::DescribeLight(Estimate& estimate) const {
  if (!meter_.HasLight() && !compass_.IsNight()) return;
  const std::optional<double> age_s = meter_.age_s();
  if (age_s)
    estimate.age = std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(*age_s));
  estimate.status = age_s && *age_s <= kMeasuredForS ? LightStatus::kMeasured : LightStatus::kTracked;
  if (meter_.IsOvercast())
    estimate.status = compass_.IsNight() ? LightStatus::kNight : LightStatus::kOvercast;
  estimate.confidence = 1 / (1 + Square(meter_.Uncertainty() / kHalfConfidenceError));

  estimate.shadow = meter_.Light().sky_share;
  estimate.light = Light();
  if (estimate.light && estimate.sun_direction) {
    estimate.shadow = estimate.light->sky / estimate.light->OnLevelGround(std::max(
                                                kLeastSunUp, DirectionInWorld(*estimate.sun_direction).z()));
    estimate.sky_shape = meter_.IsOvercast() ? SkyShape() : meter_.shape();
    estimate.ground_radiance = meter_.GroundRadiance();
  }

  if (meter_.clipped_share() > kOverexposedShare) {
    estimate.warnings.push_back({Warning::Kind::kOverexposed,
                                 "Much of the sunlit ground is clipped, so the light's strength is "
                                 "extrapolated. Shorten the exposure."});
  }
  const std::optional<SkyObservation>& sky = meter_.glimpse();
  if (estimate.status == LightStatus::kOvercast && sky &&
      sky->radiance[2] > kBlueSkyRatio * sky->radiance[0]) {
    estimate.warnings.push_back({Warning::Kind::kGroundInShade,
                                 "Nothing casts a shadow although the sky is blue. The ground in view may be "
                                 "in shade while the sun shines elsewhere."});
  }
}

Eigen::Matrix3f ViewEstimator::WorldFromGround() const {
  const Eigen::AngleAxisf world_from_level(ToFloat(-Radians(compass_.Heading().value_or(0))),
                                           Eigen::Vector3f::UnitZ());
  return world_from_level * placement_.LevelFromGround();
}

cv::Mat ViewEstimator::InFrame(const cv::Mat& map) const {
  if (map.empty() || cv::Point(sway_px_) == cv::Point()) return map;
  cv::Mat shifted;
  ShiftMap(map, -sway_px_, shifted);
  return shifted;
}

cv::Mat1b ViewEstimator::ShadowMask() const { return InFrame(detector_.labels().MaskOf(kShadow)); }

SceneMaps ViewEstimator::Maps() const {
  const Difference difference = CurrentDifference();
  SceneMaps maps{InFrame(background_.Disparity()),
                 InFrame(SunlitMap(difference, detector_.labels(), surfaces_, meter_)),
                 InFrame(MoverMap(difference, detector_.labels()))};
  maps.ground_normal_in_world = WorldFromGround().col(2);
  return maps;
}

Inspection ViewEstimator::Inspect() const {
  Inspection inspection{.normals = {},
                        .candidates = InFrame(detector_.labels().MaskOf(kDarkened)),
                        .shadows = ShadowMask(),
                        .sun_votes = {},
                        .sky_votes = {}};
  if (background_.has_depth()) {
    const Eigen::Matrix3f world_from_ground = WorldFromGround();
    cv::Mat3f normals(grid_.picture());
    for (cv::Point cell; cell.y < grid_.cells().height; ++cell.y) {
      for (cell.x = 0; cell.x < grid_.cells().width; ++cell.x) {
        const Eigen::Vector3f normal = world_from_ground * surfaces_(cell).normal;
        normals(grid_.PixelsOf(cell)) = cv::Vec3f(normal.data());
      }
    }
    inspection.normals = InFrame(normals);
  }
  if (!meter_.votes().HasResult()) return inspection;

  const GroundLight ground = meter_.Light();
  const SunAndSky light = Light().value_or(ground.Split(1));
  for (int channel = 0; channel < 3; ++channel) {
    const auto index = static_cast<size_t>(channel);
    const float elected_log = meter_.votes().ElectedLog()[channel];
    const float share = ground.sky_share[channel];
    const LogHistogram& votes = meter_.votes().histograms()[index];
    inspection.sky_votes[index] =
        Rebin(votes, elected_log, [&](float factor) { return light.sky[channel] * factor; });
    inspection.sun_votes[index] = Rebin(votes, elected_log, [&](float factor) {
      return light.sun[channel] * (1 - share * factor) / std::max(1e-3F, 1 - share);
    });
  }
  return inspection;
}

std::optional<LearnedScene> ViewEstimator::Learned() const {
  if (!meter_.HasLight() || compass_.IsNight()) return std::nullopt;
  LearnedScene scene{.pose = placement_.pose(),
                     .picture = background_.Picture(),
                     .disparity = background_.Disparity(),
                     .sun_direction = compass_.SunInWorld().value_or(SkyAngles{0, 90}),
                     .light = Light().value_or(meter_.Light().Split(1)),
                     .sky_shape = meter_.shape()};
  scene.pose.heading_deg = compass_.Heading();
  return scene;
}

}  // namespace gnomon
