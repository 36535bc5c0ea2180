#include <spdlog/spdlog.h>

#include "base/progress.h"
#include "base/stop_signal.h"
#include "render/app/recorder.h"
#include "render/app/set_up_shot.h"
#include "render/gl/headless_context.h"
#include "render/window/viewer.h"

namespace gnomon::render {
namespace {

constexpr std::chrono::milliseconds kHeadlessTimeout{100};

/// Pictures that go on air carry no overlay, so the log tells when their light is missing or stale.
class StatusLog {
 public:
  void Note(const FeedStatus& status) {
    if (status.stale != was_stale_ && !status.stale) spdlog::info("the light is fresh again");
    if ((status.stale && !was_stale_) || (!status.detail.empty() && !is_troubled_)) {
      spdlog::warn("{}: {}", status.name, status.detail);
    }
    was_stale_ = status.stale;
    is_troubled_ = !status.detail.empty();
  }

 private:
  bool was_stale_ = false;
  bool is_troubled_ = false;
};

void Record(const Request& request, StagedScene& staged, Feed& feed) {
  OutputGuard guard = request.guard;
  guard.Protect(request.scene_file);
  for (const SceneModel& model : staged.scene.models) guard.Protect(model.file);
  Recorder recorder(request.output, std::move(guard));
  const HeadlessContext context;
  Compositor compositor;
  std::optional<Orbit> orbit;
  const auto draw = [&](const Take& take) -> Keyed {
    if (!take.can_draw) return NothingToKey(take.shot.picture);
    const Shot shot = SetUpShot(take.shot, request.camera, staged, orbit);
    if (!request.output.layers.empty()) return compositor.DrawKeyed(shot, staged.stage(), request.composite);
    return {compositor.Draw(shot, staged.stage(), request.composite), {}, {}};
  };
  StatusLog log;
  ProgressBar bar("pictures", request.count ? request.count : feed.length());
  const std::stop_token stop = StopSignal();
  std::int64_t pictures = 0;
  bool has_drawn = false;
  while (!stop.stop_requested() && !feed.ended() && pictures != request.count) {
    const std::optional<Take> take = feed.Next(kHeadlessTimeout);
    log.Note(feed.status());
    if (!take) continue;
    has_drawn = has_drawn || take->can_draw;
    recorder.Write(*take, draw(*take));
    bar.Show(++pictures);
  }
  recorder.Finish();
  if (pictures > 0 && !has_drawn)
    spdlog::warn("no picture has the models in it: the light or the pose was never known");
}

}  // namespace

void Run(const Request& request, const std::function<std::unique_ptr<Feed>()>& open_feed) {
  Scene scene = request.scene_file.empty() ? request.scene : ReadSceneFile(request.scene_file);
  if (scene.models.empty()) scene.models.emplace_back();
  StagedScene staged(std::move(scene), request.sky_lights, request.cache_folder);
  const std::unique_ptr<Feed> feed = open_feed();
  if (request.output.empty()) {
    ShowInWindow(request, staged, *feed);
  } else {
    Record(request, staged, *feed);
  }
}

}  // namespace gnomon::render
