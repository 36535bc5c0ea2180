#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "base/picture_file.h"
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

TEST(MoversFlag, MarksTheWalkersApartFromTheirShadows) {
  const Scratch scratch;
  DemoSource demo(SmallDemo());
  ASSERT_THAT(RunGnomon({"estimate", RecordDemo(scratch, demo, 40), "--movers", scratch / "movers", "--masks",
                         scratch / "masks"}),
              ExitsWith(0, ""));
  const cv::Mat movers = ReadPicture(scratch / "movers/000039.png").reshape(1);
  const cv::Mat shadows = ReadPicture(scratch / "masks/000039.png").reshape(1);
  const int marked = cv::countNonZero(movers == 255);
  EXPECT_GT(marked, 0);
  EXPECT_LT(marked, movers.total() / 2);
  EXPECT_LT(cv::countNonZero(movers & shadows), marked / 2);
}

TEST_F(EstimateCommand, NoOutputReachesARecordingByAnyPathOrLink) {
  const std::string picture = scratch_.Read("a recording/left/000003.png");
  std::filesystem::create_directory_symlink(recording_ + "/left", scratch_ / "linked");
  std::filesystem::create_directory(scratch_ / "trap");
  std::filesystem::create_symlink(recording_ + "/left/000003.png", scratch_ / "trap/000003.png");
  const std::vector<Arguments> outputs = {{"estimate", "--masks", recording_ + "/left"},
                                          {"estimate", "--movers", recording_ + "/disparity/../left/"},
                                          {"estimate", "--masks", recording_ + "/right"},
                                          {"estimate", "--masks", scratch_ / "linked"},
                                          {"estimate", "--masks", scratch_ / "trap"},
                                          {"estimate", "--csv", recording_ + "/rig.yaml"},
                                          {"estimate", "--csv", recording_ + "/timestamps.txt"},
                                          {"estimate", "--plot", scratch_ / "linked/000003.png"},
                                          {"inspect", "--output", scratch_ / "trap/000003.png"},
                                          {"record", "--output", recording_ + "/right"}};
  for (const std::string& source : {recording_, std::string("demo")}) {
    for (const Arguments& output : outputs) {
      EXPECT_THAT(RunGnomon({output[0], source, output[1], output[2]}), ExitsWith(1, "change a recording"))
          << output[2];
    }
  }
  EXPECT_EQ(scratch_.Read("a recording/left/000003.png"), picture);
  EXPECT_THAT(RunGnomon({"estimate", recording_, "--masks", recording_ + "/masks", "--csv",
                         recording_ + "/light.csv"}),
              ExitsWith(0, ""));
}

TEST_F(EstimateCommand, NoOutputReachesAnInputOrAnotherOutput) {
  const std::string photo = scratch_.Write("photo.png", scratch_.Read("a recording/left/000003.png"));
  const std::string lens = scratch_.Write("lens.yaml",
                                          "camera_matrix: [300, 0, 160, 0, 300, 120, 0, 0, 1]\n"
                                          "distortion_coefficients: [0, 0, 0, 0]\n");
  const std::string rig = scratch_.Write("rig.yaml", "camera: {calibration: lens.yaml}");
  std::filesystem::create_hard_link(photo, scratch_ / "twin.png");
  for (const std::string& input : {photo, lens, rig, scratch_ / "twin.png"}) {
    EXPECT_THAT(RunGnomon({"estimate", photo, "--rig", rig, "--csv", input}), ExitsWith(1, "it is an input"));
  }
  EXPECT_THAT(RunGnomon({"inspect", photo, "--output", photo}), ExitsWith(1, "it is an input"));
  EXPECT_THAT(RunGnomon({"estimate", photo, "--masks", scratch_ / "a", "--movers", scratch_ / "a/"}),
              ExitsWith(1, "two outputs"));
  EXPECT_THAT(RunGnomon({"estimate", photo, "--masks", scratch_ / "a", "--plot", scratch_ / "a/000000.png"}),
              ExitsWith(1, "two outputs"));
  EXPECT_THAT(RunGnomon({"estimate", photo, "--plot", scratch_ / "light.svg"}), ExitsWith(1, ".png or .jpg"));
  EXPECT_THAT(RunGnomon({"estimate", photo, "--plot", scratch_ / "nowhere/a.png"}),
              ExitsWith(1, "no folder"));
}

TEST_F(EstimateCommand, NoOutputReachesAnInputBehindAUrlOrAPlaylist) {
  const std::string picture = scratch_.Read("a recording/left/000003.png");
  const std::string photo = scratch_.Write("photo.png", picture);
  const std::string playlist = scratch_.Write("list.ffconcat", "ffconcat version 1.0\nfile photo.png\n");
  EXPECT_THAT(RunGnomon({"inspect", "file://" + photo, "--output", photo}), ExitsWith(1, "it is an input"));
  EXPECT_THAT(RunGnomon({"estimate", playlist, "--csv", photo}), ExitsWith(1, "other than text"));
  EXPECT_EQ(scratch_.Read("photo.png"), picture);
}

TEST_F(EstimateCommand, AnOutputFollowsALinkToANewFileOrToAStandardStream) {
  std::filesystem::create_symlink("new.png", scratch_ / "link.png");
  const Outcome outcome =
      RunGnomon({"estimate", recording_, "--count=3", "--plot", scratch_ / "link.png", "--csv=/dev/stdout"});
  EXPECT_THAT(scratch_.Read("new.png"), ::testing::StartsWith("\x89PNG"));
  EXPECT_THAT(outcome.output, ::testing::StartsWith("frame,"));
  EXPECT_EQ(WholeLines(outcome.output).size(), 1 + 2 * 3);
  EXPECT_THAT(RunGnomon({"estimate", recording_, "--count=3", "--csv=/dev/stderr"}),
              AllOf(ExitsWith(0, "frame,"), ExitsWith(0, "frame 0: ")));
}

TEST_F(EstimateCommand, AnEarlierTableOutlastsAnInterruptedVideoOfUnknownLength) {
  const std::string video = scratch_ / "long.ts";
  ASSERT_THAT(RunToEnd({"ffmpeg", "-f", "lavfi", "-i", "testsrc=64x48", "-frames:v", "3000", video}),
              ExitsWith(0, ""));
  // The pipe holds it up until it has been interrupted.
  const std::string script =
      R"(sh -c 'echo $$; exec "$@"' - "$@" | { read id; read frame; kill -TERM $id; cat; })";
  const Outcome outcome = RunToEnd({"sh", "-c", script, "-", Program("gnomon"), "estimate", video, "--json",
                                    "--csv", scratch_.Write("light.csv", "earlier")});
  EXPECT_THAT(outcome.errors, HasSubstr("stopped before the end"));
  EXPECT_EQ(scratch_.Read("light.csv"), "earlier");
}

TEST_F(EstimateCommand, AnEarlierOutputOutlastsAFullDisk) {
  for (const Arguments& output : std::vector<Arguments>{{"export demo --output", "sky.hdr"},
                                                        {"inspect demo --frame 1 --output", "sheet.png"},
                                                        {"estimate demo --count 60 --csv", "light.csv"}}) {
    const std::string command = "ulimit -f 2; \"$0\" " + output[0] + " \"$1\" >/dev/null";
    EXPECT_THAT(RunToEnd({"sh", "-c", command, Program("gnomon"), scratch_.Write(output[1], "earlier")}),
                ExitsWith(1, "File too large"));
    EXPECT_EQ(scratch_.Read(output[1]), "earlier");
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch_.path()), {}), 4);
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
}

TEST_F(Configuration, FlagsOverrideTheFile) {
  EXPECT_THAT(Check("source: missing\nlisten: 0.0.0.0:50551\n", {"--listen=127.0.0.1:50551", "demo"}),
              ExitsWith(0, ""));
}

}  // namespace
}  // namespace gnomon
