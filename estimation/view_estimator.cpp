#include "estimation/view_estimator.h"

#include <opencv2/imgproc.hpp>

namespace gnomon {
namespace {

/// The still scene changes quickly while its first movers uncover it.
constexpr float kYoungS = 1.2F;
constexpr float kYoungSweepS = 0.3F;
constexpr float kSurveySweepS = 6;
constexpr float kSunSweepS = 8;
constexpr float kGroundFitIntervalS = 1;
/// A greater turn of the sun is a new heading or a time lapse, and all shade is traced at once.
constexpr float kSunJumpCosine = 0.9986F;

constexpr float kUnsettledSightingIntervalS = 0.09F;
constexpr float kSightingIntervalS = 0.9F;
/// By day the sky is at least this bright beside the ground; over floodlights it is far darker.
constexpr float kDaySkyOverGround = 0.4F;
constexpr int kFewestEvidencePoints = 12;
constexpr float kPresentDarkShare = 0.5F;
constexpr float kAbsentDarkShare = 0.2F;

/// A mover dims the ground no farther than this from itself and its shadow.
constexpr std::uint8_t kDimmingReachCells = 18;
constexpr float kNearnessMemoryS = 8;

}  // namespace

ViewEstimator::ViewEstimator(const Rig& rig, const ResponseTable& tone, const cv::Mat3b& picture,
                             const DisparityMap& disparity)
    : rig_(rig),
      tone_(tone),
      grid_(picture.size()),
      background_(tone, grid_, picture, disparity),
      stabilizer_(background_.plane(1)),
      exposure_meter_(tone, grid_),
      placement_(rig),
      surfaces_(grid_, rig.ignore),
      detector_(grid_, rig.ignore),
      caster_builder_(grid_),
      meter_(rig, grid_, surfaces_),
      fit_(grid_, detector_.labels(), meter_.albedos().open_cells()),
      compass_(rig.site, rig.pose.heading_deg),
      picture_(picture),
      disparity_(disparity),
      held_cells_(grid_.cells(), 0),
      best_mover_distance_(grid_.cells(), 0) {}

void ViewEstimator::Process(const Frame& frame, const TimeStep& step, const StageListener& done) {
  compass_.Advance(frame.captured);
  Steady(frame);
  done("steadying");
  CompareWithStillScene(step);
  done("differencing");
  SurveyStillScene(step);
  done("scene model");
  const Difference difference = CurrentDifference();
  detector_.FindCandidates(difference, meter_.Tint(), step.elapsed_s);
  done("candidates");
  MeasureMoverDistance();
  meter_.Track(difference, mover_distance_, exposure_.gain.pow(tone_.exponent()), step);
  done("tracking");
  const ShadowEvidence evidence = FitCasters(difference, step);
  AcceptShadows(difference, evidence);
  done("casters and shadows");
  meter_.Measure(difference, SceneFor(evidence), step);
  done("votes and albedos");
  background_.Absorb(picture_, disparity_, detector_.labels(), exposure_.noise_levels,
                     meter_.IsSteady() || seen_s_ < kYoungS);
  HoldGroundNearMovers(step);
  done("background");
  seen_s_ = std::min(kYoungS, seen_s_ + step.elapsed_s);
}

bool ViewEstimator::Recognise(const cv::Mat3b& picture) {
  const Alignment alignment = stabilizer_.Align(picture);
  sway_px_ = alignment.shift_px;
  return alignment.same_view;
}

void ViewEstimator::Steady(const Frame& frame) {
  picture_ = frame.left;
  disparity_ = frame.disparity;
  if (sway_px_ != cv::Point2f()) {
    ShiftPicture(frame.left, sway_px_, shifted_picture_);
    picture_ = shifted_picture_;
  }
  if (!background_.has_depth()) return;
  if (frame.disparity.empty()) {
    disparity_ = DisparityMap::zeros(picture_.size());
  } else if (cv::Point(sway_px_) != cv::Point()) {
    ShiftMap(frame.disparity, sway_px_, shifted_disparity_);
    disparity_ = shifted_disparity_;
  }
}

void ViewEstimator::CompareWithStillScene(const TimeStep& step) {
  exposure_ = exposure_meter_.Measure(picture_, background_, meter_.albedos().open_cells());
  background_.Compare(picture_, disparity_, exposure_, held_cells_, step.elapsed_s);
}

void ViewEstimator::SurveyStillScene(const TimeStep& step) {
  const bool young = seen_s_ < kYoungS;
  const bool had_view = placement_.view().has_value();
  since_ground_fit_s_ += step.elapsed_s;
  if (seen_s_ == 0 || since_ground_fit_s_ > (young ? kYoungSweepS : kGroundFitIntervalS)) {
    placement_.Update(background_.disparity_px());
    since_ground_fit_s_ = 0;
  }
  const bool first = seen_s_ == 0 || had_view != placement_.view().has_value();
  surfaces_.Survey(placement_.view(), background_.disparity_px(),
                   first ? 1 : step.elapsed_s / (young ? kYoungSweepS : kSurveySweepS));

  if (!placement_.view()) return;
  surfaces_.Resurvey(*placement_.view(), background_.disparity_px(), background_.moved_cells());

  const std::optional<Eigen::Vector3f> sun = SunInGround();
  if (!sun) return;
  const bool jumped = sun->dot(traced_sun_) < kSunJumpCosine;
  surfaces_.TraceSun(*placement_.view(), *sun,
                     jumped ? 1 : step.elapsed_s / (young ? kYoungSweepS : kSunSweepS));
  traced_sun_ =
      jumped ? *sun : Eigen::Vector3f((traced_sun_ + step.elapsed_s / kSunSweepS * *sun).normalized());
}

ShadowEvidence ViewEstimator::FitCasters(const Difference& difference, const TimeStep& step) {
  const std::optional<GroundCamera>& view = placement_.view();
  if (!view) return ShadowEvidence::kNone;
  caster_builder_.Build(difference, detector_.labels(), detector_.movers(), *view, casters_);
  since_sighting_s_ += step.elapsed_s;
  if (casters_.casters.empty()) return ShadowEvidence::kNone;
  fit_.Load(*view, casters_);

  const bool unsettled = compass_.IsUnsettled() || (!meter_.HasLight() && !compass_.IsNight());
  if (since_sighting_s_ > (unsettled ? kUnsettledSightingIntervalS : kSightingIntervalS)) {
    const std::optional<SkyObservation>& sky = meter_.glimpse();
    sighted_shadows_ =
        compass_.Observe(fit_, placement_.LevelFromGround(),
                         sky && sky->radiance[2] > kDaySkyOverGround * meter_.GroundRadiance()[1]);
    since_sighting_s_ = 0;
  }
  if (compass_.IsNight()) return ShadowEvidence::kNone;

  // Without a heading, any azimuth says whether there are casters enough to judge by.
  const std::optional<Eigen::Vector3f> sun = SunInGround();
  const Eigen::Vector3f tried = sun.value_or(DirectionInWorld(
      {180, std::max(30.0, compass_.SunInWorld().value_or(SkyAngles{0, 45}).elevation_deg)}));
  const Coverage coverage = tried.z() > kLeastSunUp ? fit_.Align(tried, casters_) : Coverage();
  if (!sun) casters_.Clear();
  if (coverage.points < kFewestEvidencePoints) return ShadowEvidence::kNone;
  if (sun && coverage.DarkShare() > kPresentDarkShare) return ShadowEvidence::kPresent;
  if (!background_.has_depth()) {
    // These casters may be ghosts or stand elsewhere: they can confirm a shadow, but not deny one.
    casters_.Clear();
    if (detector_.tinted_pixels() > kFewestEvidencePoints * grid_.step() * grid_.step())
      return ShadowEvidence::kNone;
  }
  return !sighted_shadows_ && (!sun || coverage.DarkShare() < kAbsentDarkShare) ? ShadowEvidence::kAbsent
                                                                                : ShadowEvidence::kNone;
}

void ViewEstimator::AcceptShadows(const Difference& difference, ShadowEvidence evidence) {
  // Without a sun, what darkens beside a mover is only the sky that it hides.
  const bool sunless =
      evidence == ShadowEvidence::kAbsent ||
      (evidence == ShadowEvidence::kNone && meter_.IsOvercast() && !casters_.casters.empty());
  if (compass_.IsNight() || sunless) return;
  const std::optional<GroundCamera>& view = placement_.view();
  const std::optional<Eigen::Vector3f> sun = SunInGround();
  const bool has_reach = view && sun;
  if (has_reach) reach_.Load(casters_, *sun);
  detector_.AcceptShadows(difference, meter_.Tint(), [&](cv::Point cell) {
    // Without depth the casters are too rough to overrule what the pixels look like.
    if (!background_.has_depth()) return Reach::kOnGround;
    const Surface& surface = surfaces_(cell);
    if (!has_reach || surface.disparity_px == 0 ||
        !reach_.Includes(view->PointAt(grid_.CentreOf(cell), surface.disparity_px)))
      return Reach::kOutOfReach;
    return surface.kind == SurfaceKind::kStanding && !surface.sun_hidden ? Reach::kOnWall : Reach::kOnGround;
  });
}

void ViewEstimator::MeasureMoverDistance() {
  cv::bitwise_not(detector_.busy_cells(), free_cells_);
  cv::distanceTransform(free_cells_, mover_distance_, cv::DIST_L1, cv::DIST_MASK_3, CV_8U);
}

void ViewEstimator::HoldGroundNearMovers(const TimeStep& step) {
  // Each cell learns its lit colour when the movers are as far away as they have lately been.
  const float memory = seen_s_ < kYoungSweepS ? 0 : 1 - BlendFactor(step.elapsed_s, kNearnessMemoryS);
  const std::uint8_t* open = meter_.albedos().open_cells()[0];
  const std::uint8_t* distance = mover_distance_[0];
  float* best = best_mover_distance_[0];
  std::uint8_t* held = held_cells_[0];
  const std::uint8_t may_be_ground = background_.has_depth() ? 0 : 255;
  for (size_t i = 0, count = grid_.CellCount(); i < count; ++i) {
    const float now = std::min(distance[i], kDimmingReachCells);
    best[i] = std::max(best[i] * memory, now);
    held[i] = (open[i] | may_be_ground) & (now < std::max(2.0F, 0.85F * best[i]) ? 255 : 0);
  }
}

std::optional<Eigen::Vector3f> ViewEstimator::SunInGround() const {
  const std::optional<Eigen::Vector3f> sun = compass_.SunInLevel();
  if (!sun) return std::nullopt;
  return placement_.LevelFromGround().transpose() * *sun;
}

LightScene ViewEstimator::SceneFor(ShadowEvidence evidence) const {
  const std::optional<Eigen::Vector3f> sun = compass_.SunInLevel();
  const SkyAngles angles = compass_.SunInWorld().value_or(sun ? AnglesOf(*sun) : SkyAngles{0, 45});
  return {detector_.labels(), detector_.shadows(),           placement_.view(),  casters_,
          SunInGround(),      ToFloat(angles.elevation_deg), compass_.IsNight(), evidence};
}

void ViewEstimator::Succeed(const ViewEstimator& before) {
  if (const std::optional<GroundCamera>& view = before.placement_.view())
    placement_.DoubtRigUnlessGroundIs(view->ground());
}

void ViewEstimator::Recall(const LearnedScene& scene, const Frame& first_frame) {
  compass_.Advance(first_frame.captured);
  if (scene.pose.heading_deg) compass_.Recall(*scene.pose.heading_deg);
  placement_.Update(background_.disparity_px());
  surfaces_.Survey(placement_.view(), background_.disparity_px(), 1);

  const SkyAngles then{scene.sun_direction.azimuth_deg - scene.pose.heading_deg.value_or(0),
                       scene.sun_direction.elevation_deg};
  const Eigen::Vector3f sun = placement_.LevelFromGround().transpose() * DirectionInWorld(then);
  LightScene light_scene = SceneFor(ShadowEvidence::kNone);
  light_scene.sun_elevation_deg = ToFloat(then.elevation_deg);
  light_scene.night = false;
  if (scene.pose.heading_deg && placement_.view()) {
    surfaces_.TraceSun(*placement_.view(), sun, 1);
    light_scene.sun_in_ground = sun;
  }
  const Rgb irradiance = scene.light.OnLevelGround(sun.z()).max(1e-4F);
  meter_.Recall(CurrentDifference(), light_scene, {irradiance, (scene.light.sky / irradiance).max(1e-3F)},
                scene.sky_shape);
}

}  // namespace gnomon
