#include "estimation/estimator.h"

#include <stdexcept>
#include <utility>

#include "estimation/view_estimator.h"

namespace gnomon {
namespace {

using Seconds = std::chrono::duration<float>;

constexpr auto kLightRepeatedFor = std::chrono::minutes(5);
/// A new view must hold this long before the old one is given up, which a passing lorry does not.
constexpr auto kNewViewStillFor = std::chrono::milliseconds(1500);

/// Steps of time that repeats or runs backwards count as the least; a gap counts as the most.
constexpr float kLeastStepS = 1e-3F;
constexpr float kMostStepS = 2;
constexpr float kMostCalendarStepS = 1800;

cv::Mat1f GreenLevels(const cv::Mat3b& picture) {
  cv::Mat1b green;
  cv::extractChannel(picture, green, 1);
  cv::Mat1f levels;
  green.convertTo(levels, CV_32F);
  return levels;
}

}  // namespace

/// Watches over the camera: keeps one ViewEstimator fed for as long as the frames show its view.
class Estimator::Stages {
 public:
  Stages(const Rig& rig, StageListener on_stage_done)
      : on_stage_done_(on_stage_done ? std::move(on_stage_done) : [](std::string_view) {}),
        rig_(rig),
        tone_(rig.response),
        idle_compass_(rig.site, rig.pose.heading_deg) {}

  Estimate Process(const Frame& frame) {
    CheckSize(frame.left, frame.disparity);
    frame_index_ = frame.index;
    const TimeStep step = StepTo(frame.captured);
    fresh_ = false;
    if (IsBlind(frame.left))
      return Stale(frame.captured, {Warning::Kind::kCameraBlinded,
                                    "The picture is too dark, too bright or too flat to show the scene."});
    if (!view_) view_ = std::make_unique<ViewEstimator>(rig_, tone_, frame.left, frame.disparity);
    if (!view_->Recognise(frame.left)) {
      if (!SettlesOnNewView(frame))
        return Stale(frame.captured,
                     {Warning::Kind::kCameraMoving, "The camera is moving, or something blocks its view."});
      auto next = std::make_unique<ViewEstimator>(rig_, tone_, frame.left, frame.disparity);
      next->Succeed(*view_);
      view_ = std::move(next);
    }
    new_view_.reset();
    view_->Process(frame, step, on_stage_done_);
    fresh_ = true;

    Estimate estimate = Begin(frame.captured);
    view_->DescribeLight(estimate);
    if (estimate.shadow) last_light_ = estimate;
    return estimate;
  }

  Estimate Stale(const Moment& now, Warning cause) {
    Estimate estimate = Begin(now);
    // A picture that is black at night is no fault.
    const bool dark_night =
        cause.kind == Warning::Kind::kCameraBlinded && (view_ ? view_->IsNight() : idle_compass_.IsNight());
    estimate.status = dark_night ? LightStatus::kNight : LightStatus::kStale;
    estimate.warnings.push_back(std::move(cause));
    if (!last_light_) return estimate;
    const auto since = std::chrono::abs(now.elapsed - last_light_->moment.elapsed);
    if (last_light_->age) estimate.age = *last_light_->age + since;
    if (since > kLightRepeatedFor || (dark_night && last_light_->status != LightStatus::kNight))
      return estimate;
    estimate.light = last_light_->light;
    estimate.sky_shape = last_light_->sky_shape;
    estimate.ground_radiance = last_light_->ground_radiance;
    estimate.shadow = last_light_->shadow;
    estimate.confidence =
        last_light_->confidence.value_or(0) * 0.5F * (1 - Seconds(since) / kLightRepeatedFor);
    return estimate;
  }

  bool Resume(const LearnedScene& scene, const Frame& first_frame) {
    if (scene.picture.size() != rig_.size || scene.disparity.size() != first_frame.disparity.size() ||
        first_frame.left.size() != rig_.size || !(scene.light.sun + scene.light.sky).allFinite() ||
        IsBlind(first_frame.left) || IsBlind(scene.picture)) {
      return false;
    }
    auto view = std::make_unique<ViewEstimator>(rig_, tone_, scene.picture, scene.disparity);
    if (!view->Recognise(first_frame.left)) return false;
    view->Recall(scene, first_frame);
    view_ = std::move(view);
    return true;
  }

  cv::Size size() const { return rig_.size; }
  const ViewEstimator* view() const { return view_.get(); }
  /// The view, if the latest frame showed it.
  const ViewEstimator* fresh_view() const { return fresh_ ? view_.get() : nullptr; }

 private:
  struct NewView {
    Stabilizer stabilizer;
    std::chrono::nanoseconds since;
  };

  void CheckSize(const cv::Mat& picture, const cv::Mat& disparity) const {
    if (picture.size() != rig_.size || (!disparity.empty() && disparity.size() != rig_.size)) {
      throw std::invalid_argument("a frame's picture and disparity must have the rig's size");
    }
  }

  TimeStep StepTo(const Moment& now) {
    const Moment before = std::exchange(last_moment_, now).value_or(now);
    const float elapsed_s =
        std::clamp(Seconds(now.elapsed - before.elapsed).count(), kLeastStepS, kMostStepS);
    const Seconds calendar = now.utc && before.utc ? *now.utc - *before.utc : now.elapsed - before.elapsed;
    return {elapsed_s, std::clamp(calendar.count(), elapsed_s, kMostCalendarStepS)};
  }

  bool SettlesOnNewView(const Frame& frame) {
    if (new_view_ && new_view_->stabilizer.Align(frame.left).same_view) {
      return std::chrono::abs(frame.captured.elapsed - new_view_->since) >= kNewViewStillFor;
    }
    new_view_.emplace(NewView{Stabilizer(GreenLevels(frame.left)), frame.captured.elapsed});
    return false;
  }

  Estimate Begin(const Moment& now) {
    Estimate estimate;
    estimate.frame = frame_index_;
    estimate.moment = now;
    if (view_) {
      view_->Idle(now);
      view_->DescribePlace(estimate);
    } else {
      idle_compass_.Advance(now);
      estimate.sun_direction = idle_compass_.SunInWorld();
      estimate.pose = rig_.pose;
    }
    return estimate;
  }

  StageListener on_stage_done_;
  Rig rig_;
  ResponseTable tone_;
  SunDirectionEstimator idle_compass_;  ///< Places the sun until there is a view.
  std::unique_ptr<ViewEstimator> view_;
  std::optional<NewView> new_view_;
  std::optional<Moment> last_moment_;
  std::optional<Estimate> last_light_;
  std::int64_t frame_index_ = 0;
  bool fresh_ = false;
};

Estimator::Estimator(const Rig& rig, StageListener on_stage_done)
    : stages_(std::make_unique<Stages>(rig, std::move(on_stage_done))) {}

Estimator::~Estimator() = default;

Estimate Estimator::Process(const Frame& frame) { return stages_->Process(frame); }

Estimate Estimator::ProcessOutage(const Moment& now, const std::string& cause) {
  return stages_->Stale(now, {Warning::Kind::kCameraLost, cause});
}

cv::Mat1b Estimator::ShadowMask() const {
  const ViewEstimator* view = stages_->fresh_view();
  return view != nullptr ? view->ShadowMask() : cv::Mat1b(stages_->size(), 0);
}

SceneMaps Estimator::Maps() const {
  if (const ViewEstimator* view = stages_->fresh_view()) return view->Maps();
  return {.still_disparity = {},
          .sunlit = cv::Mat1b(stages_->size(), 255),
          .movers = cv::Mat1b(stages_->size(), 0)};
}

Inspection Estimator::Inspect() const {
  if (const ViewEstimator* view = stages_->fresh_view()) return view->Inspect();
  return {
      .normals = {}, .candidates = ShadowMask(), .shadows = ShadowMask(), .sun_votes = {}, .sky_votes = {}};
}

std::optional<LearnedScene> Estimator::Learned() const {
  const ViewEstimator* view = stages_->view();
  return view != nullptr ? view->Learned() : std::nullopt;
}

bool Estimator::Resume(const LearnedScene& scene, const Frame& first_frame) {
  return stages_->Resume(scene, first_frame);
}

}  // namespace gnomon
