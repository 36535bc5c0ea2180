#include "estimation/estimator.h"

#include <stdexcept>
#include <utility>

#include "estimation/learned_scene.h"
#include "estimation/report.h"
#include "estimation/shadows/segmenter.h"
#include "estimation/stages.h"
#include "estimation/uncertainty.h"
#include "estimation/view_keeper.h"

namespace gnomon {
namespace {

void ScheduleAnalysis(SceneState& scene, const FrameContext& context) {
  const bool seeks_scale =
      context.shows_person && !scene.rig.pose.height_m && scene.age < kTiming.scale_sought_for;
  const bool is_urgent = IsYoung(scene.age) || seeks_scale || scene.picture_change.IsUnderWay();
  const float busy_share = is_urgent ? 0 : context.labelling.value().segmented_share;
  scene.analysed_at = scene.age;
  scene.analysis_interval =
      std::max(kTiming.analysis_interval, kTiming.busiest_analysis_interval * double{busy_share});
}

/// The outline of the method.
void RunStages(SceneState& scene, FrameContext& context, Segmenter& segmenter, const StageListener& done) {
  Stabilize(scene, context);
  done("stabilization");
  context.interval = scene.age - scene.analysed_at.value_or(Seconds());
  context.is_analysed = !scene.analysed_at || context.interval >= scene.analysis_interval;
  CompareWithBackground(scene, context);
  done("differencing");
  if (!context.is_analysed) return;

  SurveyGeometry(scene, context);
  done("geometry");
  LabelPixels(scene, context, segmenter);
  done("labelling");
  FollowFigures(scene, context);
  LocateSun(scene, context);
  done("sun direction");
  TrackLight(scene, context);
  done("tracking");
  MeasureShadows(scene, context);
  done("votes");
  InferCamera(scene, context);
  done("camera model");
  ReviewAlbedos(scene, context);
  MeasureScale(scene, context);
  done("albedos and scale");
  if (MeasureStillShadows(scene)) {
    // A photo has no next frame in which to tell its shade from its albedos.
    ReviewAlbedos(scene, context);
    MeasureScale(scene, context);
  }
  done("still shadows");
  UpdateBackground(scene, context);
  done("background");
  ScheduleAnalysis(scene, context);
}

}  // namespace

struct Estimator::State {
  State(const Rig& stated, StageListener listener)
      : rig(stated),
        on_stage_done(listener ? std::move(listener) : [](std::string_view) {}),
        views(stated),
        idle_sun(stated) {}

  /// An estimate with what is known without a picture.
  Estimate Begin(const Moment& now) {
    Estimate estimate;
    estimate.frame = frame_index;
    estimate.moment = now;
    idle_sun.Advance(now);
    estimate.sun_direction = idle_sun.SunInWorld();
    estimate.pose = rig.pose;
    if (SceneState* scene = views.scene()) {
      scene->sun.Advance(now);
      DescribePlace(*scene, last_warp, estimate);
    }
    return estimate;
  }

  Estimate Stale(const Moment& now, Warning cause) {
    Estimate estimate = Begin(now);
    // A picture that is black at night is no fault.
    const bool dark_night = cause.kind == Warning::Kind::kCameraBlinded &&
                            (views.scene() != nullptr ? views.scene()->sun : idle_sun).IsNight();
    estimate.status = dark_night ? LightStatus::kNight : LightStatus::kStale;
    estimate.warnings.insert(estimate.warnings.begin(), std::move(cause));  // Clients show the first.
    if (!last_light) return estimate;
    const auto since = std::chrono::abs(now.elapsed - last_light->moment.elapsed);
    if (last_light->age) estimate.age = *last_light->age + since;
    if (since > kView.light_repeated_for || (dark_night && last_light->status != LightStatus::kNight))
      return estimate;
    estimate.light = last_light->light;
    estimate.sky_shape = last_light->sky_shape;
    estimate.ground_radiance = last_light->ground_radiance;
    estimate.shadow = last_light->shadow;
    estimate.uncertainty = last_light->uncertainty;
    const float stale_log =
        kUncertainty.stale_log * std::sqrt(ToFloat(1 + since / kUncertainty.stale_doubling));
    AddDoubts({{stale_log, stale_log}}, estimate);
    return estimate;
  }

  /// The latest frame with its labelling, if it showed the scene.
  const FrameContext* Labelled() {
    if (!latest) return nullptr;
    const SceneState& scene = *views.scene();
    if (latest->changes.bits.empty())
      latest->changes = scene.background.CompareWithoutLearning(latest->frame.left, latest->exposure);
    if (!latest->labelling) LabelPixels(scene, *latest, segmenter);
    return &*latest;
  }

  Rig rig;
  StageListener on_stage_done;
  ViewKeeper views;
  Segmenter segmenter;
  SunDirectionEstimator idle_sun;  ///< Places the sun until there is a scene.
  std::optional<FrameContext> latest;
  Warp last_warp;  ///< Of the last frame that showed the scene.
  std::optional<Estimate> last_light;
  std::int64_t frame_index = 0;
};

Estimator::Estimator(const Rig& rig, StageListener on_stage_done)
    : state_(std::make_unique<State>(rig, std::move(on_stage_done))) {}

Estimator::~Estimator() = default;

Estimate Estimator::Process(const Frame& frame) {
  State& state = *state_;
  if (frame.left.size() != state.rig.size ||
      (!frame.disparity.empty() && frame.disparity.size() != state.rig.size))
    throw std::invalid_argument("a frame's picture and disparity must have the rig's size");
  state.frame_index = frame.index;
  state.latest.reset();
  if (IsBlind(frame.left))
    return state.Stale(frame.captured,
                       {Warning::Kind::kCameraBlinded,
                        "The picture is too dark, too bright or too flat to show the scene."});
  const std::optional<Warp> warp = state.views.Recognise(frame);
  if (!warp)
    return state.Stale(frame.captured,
                       {Warning::Kind::kCameraMoving, "The camera is moving, or something blocks its view."});

  SceneState& scene = *state.views.scene();
  state.last_warp = *warp;
  RunStages(scene, state.latest.emplace(frame, *warp), state.segmenter, state.on_stage_done);
  Estimate estimate = state.Begin(frame.captured);
  DescribeLight(scene, estimate);
  if (estimate.shadow) state.last_light = estimate;
  return estimate;
}

bool Estimator::NeedsDisparity(const Moment& next) const {
  const SceneState* scene = state_->views.scene();
  if (!state_->latest || !scene->analysed_at || !scene->last_frame) return true;
  const Seconds step = std::max<Seconds>(next.elapsed - scene->last_frame->elapsed, kTiming.least_step);
  return scene->age + step - *scene->analysed_at >= scene->analysis_interval;
}

void Estimator::ReplaceDisparity(const DisparityMap& of_latest_frame) {
  std::optional<FrameContext>& latest = state_->latest;
  if (!latest || latest->labelling) return;
  latest->frame.disparity =
      latest->warp.IsIdentity() ? of_latest_frame : latest->warp.Disparity(of_latest_frame);
}

Estimate Estimator::ProcessOutage(const Moment& now, const std::string& cause) {
  return state_->Stale(now, {Warning::Kind::kCameraLost, cause});
}

cv::Mat1b Estimator::ShadowMask() const {
  const FrameContext* context = state_->Labelled();
  return context != nullptr ? ShadowMaskOf(*context) : cv::Mat1b(state_->rig.size, 0);
}

SceneMaps Estimator::Maps() const {
  const Rig& rig = state_->rig;
  const FrameContext* context = state_->Labelled();
  SceneMaps maps = context != nullptr ? MapsOf(*state_->views.scene(), *context)
                                      : SceneMaps{{}, cv::Mat1b(rig.size, 255), cv::Mat1b(rig.size, 0)};
  const SceneState* scene = state_->views.scene();
  maps.camera = Camera();
  if (scene != nullptr) maps.intrinsics = scene->pose.intrinsics();
  return maps;
}

CameraModel Estimator::Camera() const {
  const Rig& rig = state_->rig;
  const SceneState* scene = state_->views.scene();
  return scene != nullptr ? scene->Camera()
                          : CameraModel{rig.response, rig.glare.value_or(0), rig.vignetting};
}

Inspection Estimator::Inspect() const {
  if (const FrameContext* context = state_->Labelled()) return InspectionOf(*state_->views.scene(), *context);
  return {
      .normals = {}, .candidates = ShadowMask(), .shadows = ShadowMask(), .sun_votes = {}, .sky_votes = {}};
}

std::optional<LearnedScene> Estimator::Learned() const {
  const SceneState* scene = state_->views.scene();
  return scene != nullptr ? Remember(*scene) : std::nullopt;
}

bool Estimator::Resume(const LearnedScene& saved, const Frame& first_frame) {
  const cv::Size size = state_->rig.size;
  if (saved.picture.size() != size || saved.disparity.size() != first_frame.disparity.size() ||
      first_frame.left.size() != size || !(saved.light.sun + saved.light.sky).allFinite() ||
      IsBlind(first_frame.left) || IsBlind(saved.picture)) {
    return false;
  }
  auto scene = std::make_unique<SceneState>(state_->rig, saved.picture, saved.disparity);
  if (!scene->stabilizer.Align(first_frame.left).same_view) return false;
  Recall(saved, first_frame.captured, *scene);
  state_->latest.reset();
  state_->last_warp = Warp();
  state_->views.Adopt(std::move(scene));
  return true;
}

}  // namespace gnomon
