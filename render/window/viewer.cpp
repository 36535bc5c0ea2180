#include "render/window/viewer.h"

#include <thread>

#include "render/window/overlay.h"
#include "render/window/pane.h"
#include "render/window/window.h"
#include "service/cli/program.h"

namespace gnomon::render {

void ShowInWindow(const Request& request, StagedScene& staged, Feed& feed) {
  using Clock = std::chrono::steady_clock;
  Window window({640, 480});
  Compositor compositor;
  Pane pane;
  const std::stop_token stop = StopSignal();
  std::int64_t pictures = 0;
  float frame_ms = 0;
  while (!window.should_close() && !stop.stop_requested() && !feed.ended() && pictures != request.count) {
    const std::optional<Take> take = feed.Next(std::chrono::milliseconds(50));
    const Clock::time_point start = Clock::now();
    window.BeginFrame();
    if (take) {
      if (pictures++ == 0) window.Resize(take->shot.picture.size());
      if (take->can_draw) staged.PlaceAhead(take->shot);
      pane.Upload(take->can_draw ? compositor.Draw(take->shot, staged.stage(), request.composite)
                                 : take->shot.picture);
      frame_ms = std::chrono::duration<float, std::milli>(Clock::now() - start).count();
    }
    pane.Draw({Eigen::Vector2f::Zero(), Eigen::Vector2f(&ImGui::GetIO().DisplaySize.x)});
    window.SetTitle("Gnomon: " + feed.status().name);
    DrawStatus(feed.status(), frame_ms);
    window.EndFrame();
    if (take && !feed.is_live())
      std::this_thread::sleep_until(start + std::chrono::duration<double>(1 / take->fps));
  }
}

}  // namespace gnomon::render
