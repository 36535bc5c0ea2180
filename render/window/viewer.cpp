#include "render/window/viewer.h"

#include <thread>

#include "base/stop_signal.h"
#include "render/app/set_up_shot.h"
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
    // A panorama stays, to be looked around in.
    while (!window_.should_close() && !state_.wants_to_quit && !stop.stop_requested() &&
           (!feed_.ended() || state_.orbit) && pictures_ != request_.count) {
      bool changed = Receive();
      for (const InputEvent& event : window_.BeginFrame()) {
        if (event.kind == InputEvent::Kind::kKey) PressKey(event.code, picture_, state_);
        changed |= event.kind == InputEvent::Kind::kKey || pointer_.Handle(event, main_, miniature_, state_);
      }
      if (state_.shows_controls) changed |= DrawControls(picture_, state_);
      if (changed && state_.take) Redraw();
      Show();
    }
  }

 private:
  /// Takes the next picture, if it has come and is due.
  bool Receive() {
    if (feed_.ended() || Clock::now() < due_) {
      std::this_thread::sleep_until(feed_.ended() ? Clock::now() + kWindowTimeout
                                                  : std::min(due_, Clock::now() + kWindowTimeout));
      return false;
    }
    std::optional<Take> take = feed_.Next(kWindowTimeout);
    if (!take) return false;
    if (!feed_.is_live())
      due_ = std::max(due_ + std::chrono::microseconds(std::lround(1e6 / take->fps)), Clock::now());
    if (pictures_++ == 0)
      window_.Resize(take->shot.picture.empty() ? request_.camera.size : take->shot.picture.size());
    state_.take = std::move(take);
    return true;
  }

  void Redraw() {
    const Clock::time_point start = Clock::now();
    if (!state_.take->can_draw) {
      picture_ = state_.take->shot.picture.clone();
      main_.view.reset();
    } else {
      const Shot shot =
          state_.Previewed(SetUpShot(state_.take->shot, request_.camera, state_.staged, state_.orbit));
      const Stage stage = state_.staged.stage();
      picture_ = compositor_.Draw(shot, stage, state_.composite);
      DrawDebugView(state_.debug_view, shot, stage, state_.selected, picture_);
      main_.view = shot.view;
      if (state_.shows_miniature) RedrawMiniature(shot, stage);
    }
    if (!main_.view || !state_.shows_miniature) miniature_.view.reset();
    main_.pane.Upload(picture_);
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
    window_.SetTitle("Gnomon: " + status.name);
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
  Clock::time_point due_;
  float frame_ms_ = 0;
};

}  // namespace

void ShowInWindow(const Request& request, StagedScene& staged, Feed& feed) {
  Viewer(request, staged, feed).Run();
}

}  // namespace gnomon::render
