#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
#include <stop_token>

#include "gnomon/v1/service.pb.h"
#include "service/pipeline/estimate_log.h"
#include "service/pipeline/pipeline.h"
#include "service/server/curve_keeper.h"
#include "service/server/fair_mutex.h"
#include "service/server/pending_scene.h"
#include "service/server/publishing/estimate_hub.h"
#include "service/server/publishing/frame_hub.h"
#include "service/server/scene_store.h"
#include "service/server/statistics.h"
#include "service/server/subscriber_limits.h"

namespace gnomon {

struct SolvedClip;

struct CameraSessionOptions {
  std::string source_name{};  ///< For the status; without a password.
  bool lockstep = false;      ///< Read a frame only when a subscriber has asked for one.
  std::optional<std::filesystem::path> scene_file{};  ///< Keeps the learned scene over a restart.
  SubscriberLimits limits{};
  std::shared_ptr<const SolvedClip> solved{};  ///< For a second reading of a clip.
  bool may_bracket = false;  ///< Measures the tone curve, where the source lets it set the exposure.
};

/// One camera at work: its frames go through the pipeline and out to the subscribers. One thread calls Run(),
/// and any thread the rest: those calls leave OpenCV to the background threads, since gRPC's come and go.
class CameraSession {
 public:
  CameraSession(std::unique_ptr<FrameSource> source, CameraSessionOptions options);

  /// Until the source ends or `stop` is requested. Throws if the source fails.
  void Run(const std::stop_token& stop);

  /// Closes all streams.
  void End(const Ending& ending);

  EstimateHub& estimates() { return estimates_; }
  FrameHub& frames() { return frames_; }
  cv::Size size() const { return size_; }
  const SubscriberLimits& limits() const { return options_.limits; }
  const Statistics& statistics() const { return statistics_; }

  v1::DaemonStatus Status() const;

  /// The stages of the latest frame. Nothing before the first.
  std::optional<v1::Inspection> Inspect();

  /// False if there is no light to hold.
  bool Hold();
  void Release(std::chrono::nanoseconds fade);

  /// Forgets the learned scene and the measured curve, and removes their files.
  void Reset();

  /// These do nothing if there is no file, or nothing has been learned yet. They wait for the disk, so call
  /// them from another thread than Run().
  void SaveScene();
  void SaveSceneIfDue();

 private:
  void Take(Frame& frame);
  void Take(const Outage& outage);
  Frame WithDisparity(Frame& latest);
  bool IsOffAir() const;
  void AdoptRig();
  SharedPublication Publish(Estimate estimate);

  const CameraSessionOptions options_;
  const std::unique_ptr<FrameSource> source_;
  const cv::Size size_;
  CurveKeeper curve_;  // Only for Run(), like the next.
  int rig_version_ = 0;
  std::atomic<bool> was_reset_ = false;
  Rig rig_;  // Run() changes it under the pipeline's mutex.
  Statistics statistics_;
  EstimateHub estimates_;
  FrameHub frames_;

  std::mutex store_mutex_;  // Taken before the pipeline's, so that a reset cannot overtake a save.
  std::optional<SceneStore> store_;
  std::chrono::steady_clock::time_point save_due_;
  std::chrono::seconds save_interval_{};

  mutable FairMutex pipeline_mutex_;
  Pipeline pipeline_;
  LightHold hold_;
  EstimateLog log_;
  std::optional<Frame> latest_frame_;
  std::optional<PendingScene> pending_scene_;
};

}  // namespace gnomon
