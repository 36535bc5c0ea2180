#include <spdlog/spdlog.h>

#include "base/fail.h"
#include "base/progress.h"
#include "base/stop_signal.h"
#include "render/app/director.h"
#include "render/app/recorder.h"
#include "render/gl/device.h"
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

OutputGuard GuardOfScene(const Request& request, const Scene& scene) {
  OutputGuard guard = request.guard;
  guard.Protect(request.scene_file);
  for (const SceneModel& model : scene.models) {
    guard.Protect(model.file);
    for (const SceneModel& part : model.parts) guard.Protect(part.file);
  }
  return guard;
}

void Record(const Request& request, StagedScene& staged,
            const std::function<std::unique_ptr<Feed>()>& open_feed) {
  Recorder recorder(request.output, GuardOfScene(request, staged.scene));
  const HeadlessContext context(request.output.gl_device);
  spdlog::info("drawing with {}", gl::RendererName());
  Compositor compositor;
  Director director(request.camera, staged);
  const std::unique_ptr<Feed> feed = open_feed();
  StatusLog log;
  ProgressBar bar("pictures", request.count ? request.count : feed->length());
  const std::stop_token stop = StopSignal();
  std::int64_t pictures = 0;
  std::string failure;  // Why no picture has had a model in it.
  bool has_drawn = false;
  while (!stop.stop_requested() && !feed->ended() && pictures != request.count && !recorder.IsUnread()) {
    const std::optional<Take> take = feed->Next(kHeadlessTimeout);
    const std::optional<Shot> shot = take ? director.SetUp(*take) : std::nullopt;
    const FeedStatus status = feed->status();
    // A clip that has been solved knows in its first frame all that it ever will.
    if (take && !shot && !has_drawn && feed->can_seek()) Fail("{}", status.detail);
    if (!feed->can_seek() || status.stale) log.Note(status);
    if (!take) continue;
    const Keyed keyed = shot ? compositor.DrawKeyed(*shot, staged.stage(), request.composite)
                             : Keyed{.composite = take->shot.picture, .plain = take->shot.picture};
    has_drawn = has_drawn || !keyed.layers.area.empty();
    failure = shot ? "No model is in view." : status.detail;
    recorder.Write(*take, keyed, feed->is_live());
    bar.Show(++pictures);
  }
  recorder.Finish();
  if (pictures > 0 && !has_drawn) Fail("every picture is the plain video. {}", failure);
}

}  // namespace

void Run(const Request& request, const std::function<std::unique_ptr<Feed>()>& open_feed) {
  Scene scene = request.scene_file.empty() ? request.scene : ReadSceneFile(request.scene_file);
  if (scene.models.empty()) scene.models.emplace_back();
  StagedScene staged(std::move(scene), request.sky_lights, request.cache_folder);
  if (request.output.empty()) {
    ShowInWindow(request, staged, *open_feed());
  } else {
    Record(request, staged, open_feed);
  }
}

}  // namespace gnomon::render
