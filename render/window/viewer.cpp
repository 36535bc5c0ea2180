#include "render/window/viewer.h"

#include <spdlog/spdlog.h>

#include <thread>

#include "base/stop_signal.h"
#include "render/gl/device.h"
#include "render/window/guides.h"
#include "render/window/keys.h"
#include "render/window/miniature.h"
#include "render/window/overlay.h"
#include "render/window/pointer.h"

namespace gnomon::render {
namespace {

using Clock = std::chrono::steady_clock;

/// The longest that the window waits for a take before it looks at the mouse again.
constexpr std::chrono::milliseconds kWindowTimeout{20};

const cv::Size kMiniatureSize(256, 192);
constexpr float kMiniatureShare = 0.4F;  ///< Of the window's height.

class Viewer {
 public:
  Viewer(const Request& request, StagedScene& staged, Feed& feed)
      : request_(request), feed_(feed), state_(request, staged) {}

  void Run() {
    const std::stop_token stop = StopSignal();
    spdlog::info("drawing with {}", gl::RendererName());
    // A panorama stays, to be looked around in, and a file to be scrubbed.
    while (!window_.should_close() && !state_.wants_to_quit && !stop.stop_requested() &&
           (!feed_.ended() || state_.director.orbit || feed_.can_seek()) && pictures_ != request_.count) {
      bool changed = Receive();
      for (const InputEvent& event : window_.BeginFrame()) {
        if (event.kind == InputEvent::Kind::kKey) PressKey(event.code, picture_, state_);
        changed |= event.kind == InputEvent::Kind::kKey || pointer_.Handle(event, main_, miniature_, state_);
      }
      if (state_.shows_controls) changed |= DrawControls(picture_, state_);
      if (feed_.can_seek()) DrawTimeline(feed_.length().value_or(1), state_);
      // A new shape takes a while to prepare, so that waits until the hand has let go.
      if (changed && !pointer_.is_dragging() && !ImGui::IsAnyItemActive()) state_.Refresh();
      if (changed && state_.take) Redraw();
      Show();
    }
  }

 private:
  /// Goes to the frame that the user has asked for.
  void Seek() {
    const std::optional<std::int64_t> wanted = std::exchange(state_.wanted_frame, std::nullopt);
    if (!wanted || !feed_.can_seek()) return;
    const std::int64_t index = std::min(*wanted, feed_.length().value_or(1) - 1);
    // A slider that is held asks again and again, and a seek takes longer than that.
    if (std::exchange(sought_, index) == index && awaits_take_) return;
    if (awaits_take_ || !state_.take || index != state_.take->index + 1) feed_.Seek(index);
    awaits_take_ = true;
  }

  /// Lets the animations in a still panorama run on the clock.
  bool Animate() {
    const Clock::time_point now = Clock::now();
    const std::chrono::duration<double> step = now - std::exchange(animated_at_, now);
    if (!state_.take || !feed_.ended() || feed_.can_seek() || state_.is_paused || !state_.staged.Moves())
      return false;
    state_.take->elapsed_s += step.count();
    return true;
  }

  /// Takes the next picture, if it has come and is due.
  bool Receive() {
    Seek();
    const bool rests = feed_.ended() || (state_.is_paused && !awaits_take_);
    if (rests || Clock::now() < due_) {
      std::this_thread::sleep_until(rests ? Clock::now() + kWindowTimeout
                                          : std::min(due_, Clock::now() + kWindowTimeout));
      return Animate();
    }
    std::optional<Take> take = feed_.Next(kWindowTimeout);
    if (!take) return false;
    awaits_take_ = false;
    if (!feed_.is_live())
      due_ = std::max(due_ + std::chrono::microseconds(std::lround(1e6 / take->fps)), Clock::now());
    if (pictures_++ == 0)
      window_.Resize(take->shot.picture.empty() ? request_.camera.size : take->shot.picture.size());
    state_.take = std::move(take);
    return true;
  }

  void Redraw() {
    const Clock::time_point start = Clock::now();
    cv::Mat3b shown;
    if (const std::optional<Shot> set_up = state_.director.SetUp(*state_.take)) {
      const Shot shot = state_.Previewed(*set_up);
      const Stage stage = state_.staged.stage();
      picture_ = compositor_.Draw(shot, stage, state_.composite);
      DrawDebugView(state_.debug_view, shot, stage, *state_.staged.Staged(state_.selected).model, picture_);
      shown = picture_.clone();
      DrawGuides(shot, state_, shown);
      main_.view = shot.view;
      if (state_.shows_miniature) RedrawMiniature(shot, stage);
    } else {
      shown = picture_ = state_.take->shot.picture.clone();
      main_.view.reset();
    }
    if (!main_.view || !state_.shows_miniature) miniature_.view.reset();
    main_.pane.Upload(shown);
    frame_ms_ = std::chrono::duration<float, std::milli>(Clock::now() - start).count();
  }

  void RedrawMiniature(const Shot& shot, const Stage& stage) {
    // It holds still under a drag, or the model would run away from the pointer.
    if (!miniature_.view || !pointer_.is_dragging())
      miniature_.view = MiniatureView(shot, stage, kMiniatureSize);
    cv::Mat3b picture = compositor_.Draw(MiniatureShot(shot, stage, *miniature_.view), stage);
    MarkMiniature(shot, stage, *miniature_.view, picture);
    miniature_.pane.Upload(picture);
  }

  void Show() {
    const Eigen::Vector2f size(&ImGui::GetIO().DisplaySize.x);
    main_.pane.Draw({Eigen::Vector2f::Zero(), size});
    const Eigen::Vector2f corner =
        kMiniatureShare * size.y() * Eigen::Vector2f(kMiniatureSize.aspectRatio(), 1);
    if (miniature_.view) miniature_.pane.Draw({size - corner, size});
    const FeedStatus status = feed_.status();
    window_.SetTitle("Gnomon: " + status.name +
                     (state_.is_paused && state_.take && !awaits_take_
                          ? ", paused at " + std::to_string(state_.take->index)
                          : ""));
    DrawStatus(status, frame_ms_, state_);
    window_.EndFrame();
  }

  const Request& request_;
  Feed& feed_;
  Window window_{{640, 480}};
  Compositor compositor_;
  Viewport main_;
  Viewport miniature_;
  ViewerState state_;
  Pointer pointer_;
  cv::Mat3b picture_;
  std::int64_t pictures_ = 0;
  bool awaits_take_ = true;
  std::optional<std::int64_t> sought_;
  Clock::time_point due_;
  Clock::time_point animated_at_ = Clock::now();
  float frame_ms_ = 0;
};

}  // namespace

void ShowInWindow(const Request& request, StagedScene& staged, Feed& feed) {
  Viewer(request, staged, feed).Run();
}

}  // namespace gnomon::render
