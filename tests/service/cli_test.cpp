#include <gmock/gmock.h>

#include "tests/service/support/fixtures.h"

namespace gnomon {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

Outcome RunGnomon(Arguments arguments) {
  arguments.insert(arguments.begin(), Program("gnomon"));
  return RunToEnd(arguments);
}

MATCHER_P2(ExitsWith, status, words, "") {
  *result_listener << "status " << arg.status << ", errors: " << arg.errors;
  return arg.status == status && arg.errors.find(words) != std::string::npos;
}

TEST(SunCommand, PrintsAzimuthAndElevation) {
  const Outcome outcome = RunGnomon(
      {"sun", "--latitude=57.0138", "--longitude=9.9876", "--time=2026-06-10T09:55:00+02:00", "--json"});
  const v1::Sun sun = ParseEstimate(R"({"sun":)" + outcome.output + "}").sun();
  EXPECT_NEAR(sun.azimuth(), 110.8, 0.05);
  EXPECT_NEAR(sun.elevation(), 40.0, 0.05);
}

TEST(SunCommand, RefusesWhatWouldMisplaceTheSun) {
  EXPECT_THAT(RunGnomon({"sun", "--latitude=57", "--longitude=10", "--time=2026-06-10T07:55:00"}),
              ExitsWith(2, "zone"));
  EXPECT_THAT(RunGnomon({"sun", "--latitude=139", "--longitude=35"}), ExitsWith(2, "--latitude"));
  EXPECT_THAT(RunGnomon({"sun", "--latitude=nan", "--longitude=35"}), ExitsWith(2, "--latitude"));
}

TEST(Usage, WrongUsageExitsWithTwoAndHelpWithZero) {
  EXPECT_THAT(RunGnomon({"estimat"}), ExitsWith(2, "unknown argument estimat"));
  EXPECT_THAT(RunGnomon({"estimate"}), ExitsWith(2, "SOURCE"));
  EXPECT_THAT(RunGnomon({"estimate", "demo", "--count=0"}), ExitsWith(2, "--count"));
  const Outcome help = RunGnomon({"--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.output, AllOf(HasSubstr("estimate"), HasSubstr("watch")));
}

TEST(Usage, AnErrorShowsNoPassword) {
  const Outcome outcome = RunGnomon({"status", "rtsp://user:hunter2@127.0.0.1/stream"});
  EXPECT_THAT(outcome, ExitsWith(2, "rtsp://127.0.0.1/stream"));
  EXPECT_THAT(outcome.errors, Not(HasSubstr("hunter2")));
  EXPECT_THAT(RunGnomon({"status", "rtsp://127.0.0.1/stream?key=hunter2"}),
              ExitsWith(2, "/stream (see --help)"));
}

TEST(StatusCommand, NamesADaemonThatIsOutOfReach) {
  const std::string address = Daemon({}).address();  // It is gone again.
  EXPECT_THAT(RunGnomon({"status", "--server", address}), ExitsWith(1, "cannot reach gnomond at " + address));
}

TEST(Connection, RefusesAPortThatWouldWrapAround) {
  EXPECT_THAT(ErrorOf([] { Connection({.address = "127.0.0.1:505511"}); }), HasSubstr("outside 0..65535"));
}

class EstimateCommand : public ::testing::Test {
 protected:
  const Scratch scratch_;
  DemoSource demo_{SmallDemo()};
  const std::string recording_ = RecordDemo(scratch_, demo_, 12);
};

TEST_F(EstimateCommand, GivesALineAndAMaskForEachFrameTheSameEveryTime) {
  const Arguments command = {"estimate", recording_, "--json", "--masks", scratch_ / "new/masks"};
  const Outcome outcome = RunGnomon(command);
  ASSERT_THAT(outcome, ExitsWith(0, ""));
  const std::vector<std::string> lines = WholeLines(outcome.output);
  ASSERT_EQ(lines.size(), 12);
  EXPECT_EQ(ParseEstimate(lines.back()).frame(), 11);
  EXPECT_TRUE(std::filesystem::exists(scratch_ / "new/masks/000000.png"));
  EXPECT_TRUE(std::filesystem::exists(scratch_ / "new/masks/000011.png"));
  EXPECT_EQ(RunGnomon(command).output, outcome.output);
  EXPECT_EQ(WholeLines(RunGnomon({"estimate", recording_, "--count=5"}).output).size(), 5);
}

TEST_F(EstimateCommand, WritesATableAndAPlot) {
  ASSERT_THAT(
      RunGnomon({"estimate", recording_, "--csv", scratch_ / "light.csv", "--plot", scratch_ / "light.png"}),
      ExitsWith(0, ""));
  EXPECT_EQ(WholeLines(scratch_.Read("light.csv")).size(), 1 + 12);
  EXPECT_THAT(scratch_.Read("light.png"), ::testing::StartsWith("\x89PNG"));
}

TEST_F(EstimateCommand, ADamagedPictureFailsEveryProgramByName) {
  scratch_.Write("a recording/left/000004.png", "not a picture");
  const Outcome outcome = RunGnomon({"estimate", recording_, "--json"});
  EXPECT_THAT(outcome, ExitsWith(1, "000004.png"));
  EXPECT_EQ(WholeLines(outcome.output).size(), 4);
  EXPECT_THAT(RunToEnd({Program("gnomond"), recording_, "--listen=127.0.0.1:0"}), ExitsWith(1, "000004.png"));
}

TEST_F(EstimateCommand, AFullDiskIsAFailure) {
  EXPECT_THAT(RunToEnd({"sh", "-c", R"("$0" estimate "$1" >/dev/full)", Program("gnomon"), recording_}),
              ExitsWith(1, "No space left"));
}

class Configuration : public ::testing::Test {
 protected:
  Outcome Check(const std::string& text, const Arguments& flags = {}) const {
    Arguments command = {Program("gnomond"), "--check", "--config", scratch_.Write("site.yaml", text)};
    command.insert(command.begin() + 1, flags.begin(), flags.end());
    return RunToEnd(command);
  }

  const Scratch scratch_;
};

TEST_F(Configuration, TheSampleIsValid) {
  EXPECT_THAT(
      RunToEnd({Program("gnomond"), "--check", "--config", GNOMON_SOURCE_FOLDER "/deploy/gnomond.yaml"}),
      ExitsWith(0, ""));
}

TEST_F(Configuration, AnUnknownKeyGetsItsLineAndTheNearestKey) {
  EXPECT_THAT(Check("loop: true\nlimits:\n  frame_subscriber: 3\n"),
              AllOf(ExitsWith(1, "site.yaml:3"), ExitsWith(1, "did you mean frame_subscribers?")));
}

TEST_F(Configuration, BadValuesAreNamed) {
  EXPECT_THAT(Check("\nlisten: 50551\n"), ExitsWith(1, "site.yaml:2: listen \"50551\" is not HOST:PORT"));
  EXPECT_THAT(Check("format: 2\n"), ExitsWith(1, "newer than this release"));
  EXPECT_THAT(Check("source: missing\n"), ExitsWith(1, scratch_ / "missing"));
  EXPECT_THAT(Check("source: push\n"), ExitsWith(1, "camera.width"));
  EXPECT_THAT(Check("http: {allow_origins: [https://example.org/]}\n"), ExitsWith(1, "with no path"));
  EXPECT_THAT(Check("http: {allow_origins: ['https://*.example.org']}\n"),
              ExitsWith(1, "https://*.example.org is not * or one scheme"));
  EXPECT_THAT(Check("http: {listen: '127.0.0.1:50551'}\n"), ExitsWith(1, "given twice"));
  EXPECT_THAT(Check("source: usb:zed\n"), ExitsWith(1, "usb:zed: expected usb:VID:PID"));
  scratch_.Write("rig.yaml", "site: {latitude: 139, longitude: 35}\n");
  EXPECT_THAT(Check("source: v4l2:/dev/video9\nrig: rig.yaml\n"), ExitsWith(1, "rig.yaml:1: site.latitude"));
}

// --check opens no port, so nothing here listens beyond loopback.
TEST_F(Configuration, NothingButHttpMayFaceTheNetworkUnprotected) {
  for (const std::string host : {"0.0.0.0", "[::]"}) {
    EXPECT_THAT(Check("listen: '" + host + ":50551'\n"), ExitsWith(1, "tls.certificate"));
    EXPECT_THAT(Check("metrics: {listen: '" + host + ":9551'}\n"), ExitsWith(1, "loopback only"));
    EXPECT_THAT(Check("http: {listen: '" + host + ":8551'}\n"), ExitsWith(0, ""));
  }
  EXPECT_THAT(Check("tls: {key: daemon.key}\n"), ExitsWith(1, "the authority is not given"));
  EXPECT_THAT(Check("clients: {frames: [studio]}\n"), ExitsWith(1, "need `tls`"));
}

TEST_F(Configuration, FlagsOverrideTheFile) {
  EXPECT_THAT(Check("source: missing\nlisten: 0.0.0.0:50551\n", {"--listen=127.0.0.1:50551", "demo"}),
              ExitsWith(0, ""));
}

}  // namespace
}  // namespace gnomon
