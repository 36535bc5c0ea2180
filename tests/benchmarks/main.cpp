#include <fmt/core.h>

#include <map>

#include "service/cli/options.h"
#include "simulation/demo/demo_source.h"
#include "tests/benchmarks/pipeline_bench.h"

namespace gnomon::bench {
namespace {

constexpr size_t kDemoFrames = 135;

struct BenchCommand {
  SourceName name;
  DemoOptions demo;
  bool shapes_demo = false;
  bool json = false;
  std::optional<size_t> frames;
  int passes = 3;
  std::int64_t endurance_frames = 0;
};

void PrintJson(const Clip& clip, const Timings& timings) {
  std::string text = fmt::format(R"({{"width": {}, "height": {}, "frames": {})", clip.rig.size.width,
                                 clip.rig.size.height, timings.frames);
  const auto add = [&text](const char* key, std::optional<double> value) {
    if (value) text += fmt::format(R"(, "{}": {:.4f})", key, *value);
  };
  add("pipeline_ms", timings.pipeline_ms);
  add("pipeline_p99_ms", timings.pipeline_p99_ms);
  add("mog2_ms", timings.mog2_ms);
  add("sgbm_ms", timings.sgbm_ms);
  add("read_ms", timings.read_ms);
  add("pipeline_mb", timings.pipeline_mb);
  std::string stages;
  for (const auto& [name, ms] : timings.stages_ms)
    stages += fmt::format(R"({}"{}": {:.4f})", stages.empty() ? "" : ", ", name, ms);
  PrintLine(text + R"(, "stages_ms": {)" + stages + "}}");
}

void PrintTable(const Clip& clip, const Timings& timings) {
  PrintLine(fmt::format("{}x{}, {} frames after the first {}, one thread\n", clip.rig.size.width,
                        clip.rig.size.height, timings.frames, kWarmUpFrames));
  PrintLine(fmt::format("{:24}{:>9}{:>10}", "", "ms", timings.sgbm_ms ? "of SGBM" : "of MOG2"));
  const auto row = [peer = timings.sgbm_ms.value_or(timings.mog2_ms)](const std::string& name,
                                                                      std::optional<double> ms) {
    if (ms) PrintLine(fmt::format("{:24}{:9.3f}{:10.3f}", name, *ms, *ms / peer));
  };
  row("pipeline, mean", timings.pipeline_ms);
  for (const auto& [name, ms] : timings.stages_ms) row("  " + name, ms);
  row("pipeline, p99", timings.pipeline_p99_ms);
  row("OpenCV MOG2", timings.mog2_ms);
  row("OpenCV SGBM", timings.sgbm_ms);
  row("reading the input once", timings.read_ms);
  PrintLine(fmt::format("\nThe pipeline holds {:.1f} MB.", timings.pipeline_mb));
}

void RunBench(const BenchCommand& command) {
  const bool is_demo = command.name.source == kDemoSourceName && !command.name.rig_file;
  if (command.shapes_demo && !is_demo)
    throw CLI::ValidationError("--size, --depth and --walkers need the source demo");
  const Clip clip =
      Decode(*(is_demo ? std::make_unique<DemoSource>(command.demo) : OpenNamedSource(command.name)),
             command.frames.value_or(is_demo ? kDemoFrames : SIZE_MAX));
  if (command.endurance_frames == 0)
    return (command.json ? PrintJson : PrintTable)(clip, Time(clip, command.passes));
  for (const auto& [frames, heap_mb, resident_mb] : Endure(clip, command.endurance_frames)) {
    PrintLine(command.json ? fmt::format(R"({{"frames": {}, "heap_mb": {:.2f}, "resident_mb": {:.2f}}})",
                                         frames, heap_mb, resident_mb)
                           : fmt::format("{:9} frames: heap {:.2f} MB, resident {:.2f} MB", frames, heap_mb,
                                         resident_mb));
  }
}

void AddBenchFlags(CLI::App& app) {
  using Depth = DemoOptions::Depth;
  static const std::map<std::string, Depth> kDepths = {
      {"disparity", Depth::kDisparity}, {"right", Depth::kRightPicture}, {"none", Depth::kNone}};
  auto command = std::make_shared<BenchCommand>();
  DemoOptions& demo = command->demo;
  AddSourceOptions(app, command->name)->required();
  app.add_flag("--json", command->json, "Print JSON");
  app.add_option("--frames", command->frames,
                 "Take only the first N (default: all, up to 2 GiB; 135 of the demo)")
      ->type_name("N")
      ->check(AtLeast(1));
  app.add_option("--passes", command->passes, "Each frame's time is the median of N passes")
      ->type_name("N")
      ->check(AtLeast(1))
      ->capture_default_str();
  app.add_option("--endure", command->endurance_frames,
                 "Loop for N frames and read the memory, instead of timing")
      ->type_name("N")
      ->check(AtLeast(1));

  const auto set_size = [&demo](const std::pair<int, int>& size) { demo.size = {size.first, size.second}; };
  const auto set_depth = [&demo](const std::string& name) { demo.depth = kDepths.at(name); };
  app.add_option_function<std::pair<int, int>>("--size", set_size, "Of the demo (default: 640x480)")
      ->delimiter('x')
      ->type_name("WxH");
  app.add_option_function<std::string>("--depth", set_depth, "What the demo gives beside its picture")
      ->type_name("")
      ->check(CLI::IsMember(kDepths));
  app.add_option("--walkers", demo.conditions.walkers, "In the demo; 120 are a crowd")
      ->type_name("N")
      ->check(CLI::Range(0, 1000))
      ->capture_default_str();
  app.callback([command, &app] {
    command->shapes_demo = app.count("--size") + app.count("--depth") + app.count("--walkers") > 0;
    RunBench(*command);
  });
}

}  // namespace
}  // namespace gnomon::bench

int main(int argc, char** argv) {
  return gnomon::RunProgram("gnomon-bench", "Times the daemon's pipeline beside OpenCV's MOG2 and SGBM",
                            gnomon::bench::AddBenchFlags, argc, argv);
}
