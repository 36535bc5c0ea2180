#include "service/server/camera_session.h"

#include <spdlog/spdlog.h>

#include "base/thread_pool.h"
#include "service/pipeline/solved_clip.h"
#include "service/server/frame_message.h"

namespace gnomon {
namespace {

// A young scene is saved often and a settled one seldom, which spares a small computer's flash memory.
constexpr std::chrono::seconds kFirstSaveInterval{5};
constexpr std::chrono::seconds kLongestSaveInterval{600};

// A client that has asked for the light within this time counts as on air.
constexpr std::chrono::seconds kLongestPollInterval{60};

std::optional<std::filesystem::path> CurveFileBeside(std::optional<std::filesystem::path> scene_file) {
  if (scene_file) scene_file->replace_extension(".cube");
  return scene_file;
}

}  // namespace

CameraSession::CameraSession(std::unique_ptr<FrameSource> source, CameraSessionOptions options)
    : options_(std::move(options)),
      source_(std::move(source)),
      size_(source_->rig().size),
      curve_(CurveFileBeside(options_.scene_file)),
      rig_(curve_.AppliedTo(source_->rig())),
      estimates_(options_.limits.estimate_subscribers),
      frames_(rig_, options_.limits.frame_subscribers),
      pipeline_(rig_) {
  if (options_.solved && options_.solved->scene) pending_scene_.emplace(*options_.solved->scene);
  if (!options_.scene_file) return;
  if (std::optional<LearnedScene> scene = store_.emplace(*options_.scene_file, rig_).Load()) {
    pending_scene_.emplace(std::move(*scene));
  }
}

void CameraSession::Run(const std::stop_token& stop) {
  while (!stop.stop_requested() && (!options_.lockstep || frames_.WaitForRequest(stop))) {
    Reading reading = source_->Read(stop);
    if (was_reset_.exchange(false) && curve_.Forget()) AdoptRig();
    if (std::exchange(rig_version_, source_->RigVersion()) != source_->RigVersion()) AdoptRig();
    if (Frame* frame = std::get_if<Frame>(&reading)) {
      const auto stay_alive = [this] { statistics_.CountOutage(source_->DroppedFrames()); };
      if (options_.may_bracket && curve_.IsDue(rig_, *frame) && IsOffAir() &&
          curve_.Measure(*source_, *frame, stop, stay_alive)) {
        AdoptRig();
      } else {
        Take(*frame);
      }
    } else if (const Outage* outage = std::get_if<Outage>(&reading)) {
      Take(*outage);
    } else {
      return;
    }
  }
}

// Nobody takes frames, and either nobody takes the light or there is none to take.
bool CameraSession::IsOffAir() const {
  const std::lock_guard lock(pipeline_mutex_);
  const SharedPublication latest = estimates_.Latest();
  const bool has_audience = estimates_.size() > 0 || estimates_.SincePolled() < kLongestPollInterval;
  return frames_.size() == 0 && !pending_scene_ && !latest->held() &&
         !(has_audience && latest->estimate().shadow);
}

void CameraSession::AdoptRig() {
  const Rig rig = curve_.AppliedTo(source_->rig());
  if (IsSameRig(rig, rig_)) return;
  const std::lock_guard store_lock(store_mutex_);
  const std::lock_guard lock(pipeline_mutex_);
  rig_ = rig;
  pipeline_ = Pipeline(rig_);
  frames_.ChangeRig(rig_);
  if (latest_frame_) hold_.Bridge();
  latest_frame_.reset();
  pending_scene_.reset();
  if (options_.scene_file) {
    std::error_code absent;
    if (std::filesystem::exists(*options_.scene_file, absent))
      store_->SetAside("the rig or the tone curve changed");
    store_.emplace(*options_.scene_file, rig_);
  }
  save_due_ = {};
  save_interval_ = {};
}

void CameraSession::Take(Frame& frame) {
  const std::lock_guard lock(pipeline_mutex_);
  if (pending_scene_ && pending_scene_->TryToResume(pipeline_, frame)) {
    if (store_) spdlog::info("resumed the saved scene");
    pending_scene_.reset();
  }
  if (source_->FrameCount() == 1) pipeline_.AllowStillPicture();
  Estimate estimate = pipeline_.ProcessForLight(frame);
  if (options_.solved) options_.solved->light.Revise(estimate);
  statistics_.CountFrame(frame, pipeline_, source_->DroppedFrames());
  const SharedPublication publication = Publish(std::move(estimate));
  frames_.Offer(publication, [&] {
    Frame offered = WithDisparity(frame);
    return std::pair(std::move(offered), pipeline_.estimator().Maps());
  });
  latest_frame_ = frame;
}

// As clients get it, without the right picture.
Frame CameraSession::WithDisparity(Frame& latest) {
  pipeline_.CompleteDisparity(latest);
  latest.right.release();
  return latest;
}

void CameraSession::Take(const Outage& outage) {
  const std::lock_guard lock(pipeline_mutex_);
  statistics_.CountOutage(source_->DroppedFrames());
  Publish(pipeline_.ProcessOutage(outage));
}

SharedPublication CameraSession::Publish(Estimate estimate) {
  if (pending_scene_ && pending_scene_->IsRefutedBy(estimate)) {
    if (store_) store_->SetAside("the camera shows another view");
    pending_scene_.reset();
  }
  const bool held = hold_.Apply(estimate);
  auto publication = std::make_shared<const Publication>(std::move(estimate), held);
  estimates_.Publish(publication);
  if (!options_.solved) log_.Note(publication->estimate());
  return publication;
}

void CameraSession::End(const Ending& ending) {
  estimates_.End(ending);
  frames_.End(ending);
}

v1::DaemonStatus CameraSession::Status() const {
  v1::DaemonStatus status;
  status.set_version(GNOMON_VERSION);
  status.set_source(options_.source_name);
  status.set_width(size_.width);
  status.set_height(size_.height);
  statistics_.Describe(status);
  status.set_estimate_subscribers(estimates_.size());
  status.set_frame_subscribers(frames_.size());
  *status.mutable_estimate() = estimates_.Latest()->message();
  return status;
}

std::optional<v1::Inspection> CameraSession::Inspect() {
  std::unique_lock lock(pipeline_mutex_);
  if (!latest_frame_) return std::nullopt;
  const SharedPublication publication = estimates_.Latest();
  Snapshot snapshot = {rig_, {}, publication->estimate(), {}, {}};
  BackgroundJob<void>([&] {
    snapshot.frame = WithDisparity(*latest_frame_);
    snapshot.maps = pipeline_.estimator().Maps();
    snapshot.inspection = pipeline_.estimator().Inspect();
  }).Take();
  lock.unlock();
  v1::Inspection message = BackgroundJob<v1::Inspection>([&] { return ToMessage(snapshot); }).Take();
  *message.mutable_frame()->mutable_estimate() = publication->message();
  return message;
}

bool CameraSession::Hold() {
  const std::lock_guard lock(pipeline_mutex_);
  if (!hold_.Hold()) return false;
  spdlog::info("an operator holds the light");
  return true;
}

void CameraSession::Release(std::chrono::nanoseconds fade) {
  const std::lock_guard lock(pipeline_mutex_);
  hold_.Release(fade);
  spdlog::info("an operator releases the light over {:g} s", std::chrono::duration<double>(fade).count());
}

void CameraSession::Reset() {
  const std::lock_guard store_lock(store_mutex_);
  const std::lock_guard lock(pipeline_mutex_);
  BackgroundJob<void>([this] { pipeline_.Reset(); }).Take();
  latest_frame_.reset();
  pending_scene_.reset();
  if (store_) store_->Remove();
  save_due_ = {};
  save_interval_ = {};
  was_reset_ = true;
  spdlog::info("an operator has reset the scene: learning it anew");
}

void CameraSession::SaveScene() {
  const std::lock_guard store_lock(store_mutex_);
  if (!store_) return;
  std::unique_lock lock(pipeline_mutex_);
  if (pending_scene_) return;
  const std::optional<LearnedScene> scene = pipeline_.estimator().Learned();
  lock.unlock();
  if (!scene) return;
  store_->Save(*scene);
  save_interval_ = std::clamp(2 * save_interval_, kFirstSaveInterval, kLongestSaveInterval);
  save_due_ = std::chrono::steady_clock::now() + save_interval_;
}

void CameraSession::SaveSceneIfDue() {
  std::unique_lock lock(store_mutex_);
  const bool is_due = std::chrono::steady_clock::now() >= save_due_;
  lock.unlock();
  if (is_due) SaveScene();
}

}  // namespace gnomon
