#include "service/cli/analysis/blender_export.h"

#include <absl/strings/escaping.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/picture_file.h"
#include "base/progress.h"
#include "base/stop_signal.h"
#include "base/text.h"
#include "service/engines/known.h"
#include "service/pipeline/pipeline.h"
#include "service/pipeline/solved_clip.h"

namespace gnomon::analysis {
namespace {

constexpr std::int64_t kFramesOfEndlessSource = 250;  // Blender's own default.
constexpr std::int64_t kMostSceneFrames = 100'000;

template <typename Numbers>
std::vector<float> FloatsOf(const Numbers& numbers) {
  return {numbers.data(), numbers.data() + numbers.size()};
}

// Nothing unless the frame has all that it takes.
std::optional<nlohmann::json> KeyOf(const Frame& frame, const Estimate& estimate, const SceneMaps& maps) {
  const std::optional<Environment> environment = EnvironmentOf(estimate);
  const std::optional<Pose> pose = WholePose(estimate.pose);
  if (!environment || !pose || !maps.intrinsics) return std::nullopt;
  const Eigen::Vector3f sun = DirectionInWorld(environment->sun_direction);
  const Eigen::Matrix<float, 3, 4> parts_overhead =
      environment->light.sky.matrix().asDiagonal() * environment->sky_shape.Shares() *
      SkyBasis(sun).Radiances(Eigen::Vector3f::UnitZ()).asDiagonal();
  const Rgb albedo =
      kPi * environment->ground_radiance / environment->light.OnLevelGround(sun.z()).max(1e-6F);
  const cv::Vec3f veil = maps.camera.Veil(frame.left);
  const Intrinsics& lens = *maps.intrinsics;
  return nlohmann::json{{"lens", {lens.fx, lens.fy, lens.cx, lens.cy}},
                        {"height", pose->height_m},
                        {"camera_axes", FloatsOf(WorldFromCamera(*pose))},
                        {"towards_sun", FloatsOf(sun)},
                        {"sun", FloatsOf(environment->light.sun)},
                        {"sky_parts_overhead", FloatsOf(parts_overhead)},
                        {"ground_radiance", FloatsOf(environment->ground_radiance)},
                        {"ground_albedo", FloatsOf(Rgb(albedo.min(1)))},
                        {"ground_normal", FloatsOf(maps.ground_normal_in_world)},
                        {"veil", {veil[2], veil[1], veil[0]}}};
}

// All of a file, and `count` frames of an endless source.
SolvedClip SolveShot(FrameSource& source, std::optional<std::int64_t> count) {
  ProgressBar progress("frames solved", count ? count : source.FrameCount());
  const std::stop_source enough;
  return SolveClip(source, enough.get_token(), [&](std::int64_t done) {
    progress.Show(done);
    if (StopSignal().stop_requested()) Fail("stopped before the scene was solved");
    if (done == count) enough.request_stop();
  });
}

// Calls `take` with each frame and its estimate, up to `count` of them.
void RunThrough(FrameSource& source, Pipeline& pipeline, const std::optional<SolvedClip>& solved,
                std::int64_t count, const std::function<void(const Frame&, const Estimate&)>& take) {
  ProgressBar progress("frames", std::min(count, source.FrameCount().value_or(count)));
  for (std::int64_t done = 0; done < count; progress.Show(++done)) {
    Reading reading = source.Read(StopSignal());
    if (const Outage* outage = std::get_if<Outage>(&reading)) Fail("{}", outage->cause);
    Frame* frame = std::get_if<Frame>(&reading);
    if (frame == nullptr) return;
    if (done == 0 && solved && solved->scene) pipeline.Resume(*solved->scene, *frame);
    Estimate estimate = pipeline.Process(*frame);
    if (solved) solved->light.Revise(estimate);
    take(*frame, estimate);
  }
}

nlohmann::json FilmShot(const Input& input, const std::filesystem::path& folder) {
  std::unique_ptr<FrameSource> source = OpenInput(input);
  const bool is_endless = source->IsLive() || input.name.source == kDemoSourceName;
  const std::int64_t count = input.frame  ? *input.frame + 1
                             : is_endless ? kFramesOfEndlessSource
                                          : kMostSceneFrames + 1;
  if (std::min(count, source->FrameCount().value_or(0)) > kMostSceneFrames)
    Fail("a scene has at most {} frames: name the last one with --frame", kMostSceneFrames);
  std::optional<SolvedClip> solved;
  std::error_code no_file;
  if (!source->IsLive() && !std::filesystem::is_fifo(input.name.source, no_file)) {
    solved = SolveShot(*source, is_endless ? std::optional(count) : std::nullopt);
    source = Reread(OpenInput(input), *solved, 0);
  }
  const Rig& rig = source->rig();
  Pipeline pipeline(rig);
  nlohmann::json shot = {
      {"width", rig.size.width}, {"height", rig.size.height}, {"folder", folder.filename()}};
  int frames = 0;
  std::chrono::duration<double> length{};
  std::optional<std::chrono::nanoseconds> start;
  RunThrough(*source, pipeline, solved, std::min(count, kMostSceneFrames),
             [&](const Frame& frame, const Estimate& estimate) {
               if (!start) start = frame.captured.elapsed;
               length = frame.captured.elapsed - *start;
               WritePicture(folder / fmt::format("{:06}.jpg", ++frames), frame.left);
               const SceneMaps maps = pipeline.estimator().Maps();
               if (std::optional<nlohmann::json> key = KeyOf(frame, estimate, maps)) {
                 (*key)["frame"] = frames;
                 shot["keys"].push_back(std::move(*key));
                 shot["linear"] = maps.camera.response.DecodingTable();
               }
             });
  if (!shot.contains("keys"))
    Fail(
        "there is no scene to export: no frame has the light, the lens and the pose; `gnomon inspect` shows "
        "why");
  shot["frames"] = frames;
  shot["fps"] = length.count() > 0 ? (frames - 1) / length.count() : rig.fps.value_or(25);
  return shot;
}

// Its chatter goes to standard error.
void RunBlender(std::vector<std::string> words) {
  words.insert(words.begin(), {"blender", "--background", "--factory-startup"});
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    Fail("cannot run blender ({}); install it, or name a .py as --output and run that in Blender",
         std::generic_category().message(error));
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) Fail("Blender could not make the scene");
}

}  // namespace

void ExportBlenderScene(const Input& input, const std::filesystem::path& file) {
  const bool is_script = Lowercased(file.extension().string()) == ".py";
  const std::filesystem::path folder = file.parent_path() / (file.stem().string() + "-frames");
  if (std::filesystem::exists(std::filesystem::symlink_status(folder)))
    Fail("{} exists, and a scene's frames never overwrite anything; choose another name", folder.string());
  GuardFor(input).AdmitFolder(folder);
  if (!is_script) RunBlender({"--version"});
  MakeFolder(folder);
  try {
    // In Base64, so that no name can become code.
    constexpr std::string_view kGap = "@SHOT@";
    std::string script(ScriptText("blender_scene.py"));
    script.replace(script.find(kGap), kGap.size(), absl::Base64Escape(FilmShot(input, folder).dump()));
    if (is_script) {
      WriteFileAtomically(file, script);
      return;
    }
    AtomicFile script_file(file.string() + ".py");  // Never committed.
    script_file.Append(script);
    const std::filesystem::path made = std::filesystem::absolute(script_file.draft().string() + ".blend");
    RunBlender(
        {"--python-exit-code", "1", "--python", std::filesystem::absolute(script_file.draft()), "--", made});
    std::filesystem::rename(made, DestinationOf(file));
  } catch (const std::exception&) {
    std::filesystem::remove_all(folder);
    throw;
  }
}

}  // namespace gnomon::analysis
