#include <gmock/gmock.h>

#include <csignal>

#include "tests/service/support/fixtures.h"

namespace gnomon {
namespace {

using ::testing::ContainsRegex;

Arguments Python(const std::string& script, const Arguments& arguments) {
  const std::string modules = GNOMON_BUILD_FOLDER "/python";
  Arguments command = {"env", "PYTHONPATH=" + modules, "/usr/bin/python3", "-B",
                       GNOMON_SOURCE_FOLDER "/" + script};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

TEST(Examples, BothSubscribersPrintTheLightAndOutlastARestart) {
  Daemon daemon({});
  Process in_cpp({GNOMON_BUILD_FOLDER "/tests/bin/example-subscriber", daemon.address()});
  Process in_python(Python("examples/python/subscriber.py", {daemon.address()}));
  for (Process* example : {&in_cpp, &in_python}) {
    Eventually([&] { return !WholeLines(example->output()).empty() || example->HasEnded(); });
    EXPECT_THAT(example->output(), ContainsRegex("azimuth 11[01].*elevation (39|40).*sun 1\\."))
        << example->errors();
  }

  daemon.Signal(SIGTERM);
  daemon.Wait();
  const Daemon again({"--listen", daemon.address()});
  const Connection connection({.address = again.address()});
  EXPECT_TRUE(Eventually([&] { return connection.GetStatus().estimate_subscribers() == 2; }));
}

TEST(Examples, ThePythonPusherFeedsTheDaemonToTheTrueLight) {
  const Scratch scratch;
  DemoSource demo(SmallDemo());
  const std::string recording = RecordDemo(scratch, demo, 40);
  const Daemon daemon({"push", "--rig", recording + "/rig.yaml"});
  const Outcome pushed = RunToEnd(Python("examples/python/push_frames.py", {recording, daemon.address()}));
  ASSERT_EQ(pushed.status, 0) << pushed.errors;

  const Connection connection({.address = daemon.address()});
  v1::DaemonStatus status;
  EXPECT_TRUE(Eventually([&] {
    status = connection.GetStatus();
    return status.frames() + status.dropped_frames() == 40;
  }));
  const Rgb truth = demo.truth().shadow;
  EXPECT_NEAR(status.estimate().shadow().r(), truth[0], 0.15 * truth[0]);
  EXPECT_NEAR(status.estimate().shadow().b(), truth[2], 0.15 * truth[2]);
}

TEST(StandardServices, AClientWithoutOurProtoFilesFindsTheApiTheHealthAndAFrame) {
  const Daemon daemon({});
  const Outcome outcome = RunToEnd(Python("tests/service/reflection_client.py", {daemon.address()}));
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(WholeLines(outcome.output), ::testing::ElementsAre("health: SERVING", "frames: 1 of 640x480"));
}

}  // namespace
}  // namespace gnomon
