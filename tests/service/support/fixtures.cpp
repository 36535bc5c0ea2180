#include "tests/service/support/fixtures.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <thread>

#include "base/fail.h"
#include "base/picture_file.h"
#include "base/utc_text.h"
#include "tests/service/support/pusher.h"

namespace gnomon {

DemoOptions SmallDemo() {
  DemoOptions options;
  options.size = {320, 240};
  options.fps = 10;
  return options;
}

std::string RecordDemo(const Scratch& scratch, DemoSource& demo, int frame_count) {
  const std::filesystem::path folder = scratch.path() / "a recording";
  std::filesystem::create_directories(folder / "left");
  std::filesystem::create_directories(folder / "disparity");
  std::string times;
  for (int index = 0; index < frame_count; ++index) {
    const Frame frame = demo.Next();
    WritePicture(folder / fmt::format("left/{:06}.png", index), frame.left);
    WritePicture(folder / fmt::format("disparity/{:06}.png", index), frame.disparity);
    times += FormatUtcTime(frame.captured.utc.value_or(UtcTime())) + "\n";
  }
  scratch.Write("a recording/timestamps.txt", times);
  scratch.Write("a recording/rig.yaml", RigFileText(demo.rig()));
  return folder;
}

v1::Estimate ParseEstimate(const std::string& json) {
  v1::Estimate estimate;
  if (!google::protobuf::util::JsonStringToMessage(json, &estimate).ok()) Fail("not an estimate: {}", json);
  return estimate;
}

bool HasWarning(const v1::Estimate& estimate, v1::Warning::Kind kind) {
  return std::ranges::count(estimate.warnings(), kind, &v1::Warning::kind) > 0;
}

v1::Estimate PushUntilMeasured(const Connection& daemon, DemoSource& demo) {
  constexpr int kMostFrames = 300;
  constexpr int kMeasuredFrames = 20;
  Pusher pusher(daemon);
  auto due = std::chrono::steady_clock::now();
  for (int pushed = 0, measured = 0; pushed < kMostFrames; ++pushed) {
    const std::int64_t taken = daemon.GetStatus().frames();
    // The daemon times frames by their arrival.
    std::this_thread::sleep_until(due += std::chrono::milliseconds(100));
    if (!pusher.Push(ToPushedFrame(demo.Next()))) Fail("{}", pusher.Finish());
    Eventually([&] { return daemon.GetStatus().frames() > taken; });
    v1::Estimate estimate = daemon.GetEstimate();
    if (estimate.has_sky() && ++measured == kMeasuredFrames) {
      pusher.Finish();
      return estimate;
    }
  }
  Fail("the daemon never measured the light");
}

std::string ErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

}  // namespace gnomon
