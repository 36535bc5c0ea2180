#include "estimation/view_keeper.h"

#include "estimation/stabilization/follow_turn.h"

namespace gnomon {

std::optional<Warp> ViewKeeper::Recognise(const Frame& frame) {
  if (!scene_) StartNewScene(frame);
  Alignment alignment = scene_->stabilizer.Align(frame.left);
  if (earlier_ && (!alignment.same_view || std::chrono::abs(frame.captured.elapsed - earlier_sought_at_) >
                                               kView.return_check_interval)) {
    earlier_sought_at_ = frame.captured.elapsed;
    if (const Alignment with_earlier = earlier_->stabilizer.Align(frame.left); with_earlier.is_sure) {
      scene_ = std::move(earlier_);
      alignment = with_earlier;
    }
  }
  if (!alignment.same_view) {
    if (!SettlesOnNewView(frame)) return std::nullopt;
    StartNewScene(frame);
  }
  new_view_.reset();
  const bool has_drifted = alignment.travel > kStabilizer.most_travel / 2 &&
                           scene_->age - scene_->turned_at.value_or(Seconds()) > kView.slowest_travel;
  if (alignment.warp.IsIdentity() ||
      (!has_drifted && alignment.warp.LostShare(rig_.size) < kView.most_lost_share))
    return alignment.warp;
  FollowTurn(*scene_, frame, alignment.warp);
  return Warp();
}

bool ViewKeeper::SettlesOnNewView(const Frame& frame) {
  if (new_view_ && new_view_->stabilizer.Align(frame.left).same_view)
    return std::chrono::abs(frame.captured.elapsed - new_view_->since) >= kView.new_view_after;
  cv::Mat1b green;
  cv::extractChannel(frame.left, green, 1);
  cv::Mat1f levels;
  green.convertTo(levels, CV_32F);
  new_view_.emplace(NewView{Stabilizer(levels, rig_.intrinsics), frame.captured.elapsed});
  return false;
}

void ViewKeeper::StartNewScene(const Frame& frame) {
  std::unique_ptr<SceneState> before =
      std::exchange(scene_, std::make_unique<SceneState>(rig_, frame.left, frame.disparity));
  if (!before) return;
  scene_->pose.Succeed(before->pose);
  if (!earlier_ || before->age > std::min(earlier_->age, kView.established_age)) earlier_ = std::move(before);
}

}  // namespace gnomon
