// gnomon-render as users run it.

#include <gmock/gmock.h>

#include <csignal>
#include <opencv2/imgproc.hpp>

#include "base/picture_file.h"
#include "camera/video/video_writer.h"
#include "render/app/scene.h"
#include "simulation/demo/demo_source.h"
#include "tests/render/programs.h"

namespace gnomon::render {
namespace {

using testing::HasSubstr;

class RenderProgram : public testing::Test {
 protected:
  Outcome Render(const Arguments& arguments) const { return RunToEnd(RenderCommand(folder, arguments)); }

  Scratch folder;
};

TEST_F(RenderProgram, SceneFileAndFlagsGiveTheSamePicturesLayersAndVideo) {
  const std::string model = folder.Write(
      "my model.obj", "v 0 0 0\nv 1 0 0\nv 0 0 -2\nv 0 3 0\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
  const Outcome by_flags =
      Render({"demo", "--count=12", "--output", folder / "a", "--at=0,4.4", "--model", model, "--height=1",
              "--turn=30", "--model", model, "--height=1", "--at", "-1.5,5", "--scale=0.5"});
  ASSERT_EQ(by_flags.status, 0) << by_flags.errors;
  const std::string scene = folder.Write("scene.yaml",
                                         "models:\n"
                                         "  - {file: my model.obj, at: [0, 4.4], height: 1, turn: 30}\n"
                                         "  - {file: my model.obj, at: [-1.5, 5], height: 1, scale: 0.5}\n");
  const Outcome by_file = Render({"demo", "--count=12", "--output", folder / "b", "--scene", scene,
                                  "--layers", folder / "key", "--video", folder / "b.mp4"});
  ASSERT_EQ(by_file.status, 0) << by_file.errors;
  EXPECT_EQ(folder.Read("a/000011.png"), folder.Read("b/000011.png"));
  EXPECT_FALSE(std::filesystem::exists(folder / "a/000012.png"));
  EXPECT_GT(cv::countNonZero(ReadPicture(folder / "key/shadow/000011.png").reshape(1) < 200), 1000);
  EXPECT_GT(cv::countNonZero(ReadPicture(folder / "key/fill/000011.png").reshape(1) > 20), 1000);

  const Outcome played = RunToEnd({Program("gnomon"), "estimate", folder / "b.mp4", "--json"});
  EXPECT_EQ(WholeLines(played.output).size(), 12) << played.errors;
  EXPECT_THAT(Render({"demo", "--video", folder / "b.mp4"}).errors, HasSubstr("exists already"));
}

TEST_F(RenderProgram, KeepsTheLastLightOverADaemonRestart) {
  std::optional<Daemon> daemon(Arguments{"demo"});
  const std::string address = daemon->address();
  Process renderer(RenderCommand(folder, {"--server", address, "--at=0,4.4", "--layers", folder / "key"}));
  const auto newest_fill = [&] {
    std::set<std::filesystem::path> files;  // A shadow is written after its fill.
    std::error_code none_yet;
    for (const auto& entry : std::filesystem::directory_iterator(folder / "key/shadow", none_yet))
      files.insert(entry.path().filename());
    return files.empty() ? std::filesystem::path() : folder.path() / "key/fill" / *files.rbegin();
  };
  const auto has_model = [](const std::filesystem::path& fill) {
    return !fill.empty() && cv::mean(ReadPicture(fill))[1] > 1;
  };
  ASSERT_TRUE(Eventually([&] { return has_model(newest_fill()); })) << renderer.errors();

  daemon.reset();
  renderer.WordInLogAfter("STALE: ");
  const std::filesystem::path before = newest_fill();
  // A still picture never gives a light of its own.
  std::filesystem::create_directories(folder / "still/left");
  WritePicture(folder / "still/left/0.png", cv::Mat3b(480, 640, cv::Vec3b::all(100)));
  folder.Write("still/rig.yaml",
               "camera: {width: 640, height: 480, fx: 540, fy: 540, cx: 319.5, cy: 239.5, fps: 10}\n");
  daemon.emplace(Arguments{folder / "still", "--loop", "--listen", address});
  ASSERT_TRUE(Eventually([&] { return std::stoi(newest_fill().stem()) > std::stoi(before.stem()) + 2; }))
      << renderer.errors();
  EXPECT_TRUE(has_model(newest_fill()));
  EXPECT_THAT(renderer.errors(), testing::Not(HasSubstr("fresh again")));
  renderer.Signal(SIGTERM);
  EXPECT_EQ(renderer.Wait(), 0);
}

TEST_F(RenderProgram, FisheyeVideoDrivesTheLightFrameByFrame) {
  std::filesystem::create_directories(folder / "sky/left");
  folder.Write("sky/rig.yaml", "camera: {fps: 10}\n");
  for (const int frame : {0, 1}) {
    cv::Mat3b fisheye(128, 128, cv::Vec3b::all(30));
    fisheye.colRange(64 * frame, 64 * frame + 64) = cv::Vec3b::all(220);  // The east, then the west.
    WritePicture(folder / ("sky/left/" + std::to_string(frame) + ".png"), fisheye);
  }
  const Outcome outcome =
      Render({"--environment", folder / "sky", "--size=320x240", "--output", folder / "out"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  const auto east_less_west = [&](const std::string& name) {
    const cv::Mat3b picture = ReadPicture(folder / name);
    return cv::mean(picture(cv::Rect(166, 72, 8, 8)))[1] - cv::mean(picture(cv::Rect(146, 72, 8, 8)))[1];
  };
  EXPECT_GT(east_less_west("out/000000.png"), 15);
  EXPECT_LT(east_less_west("out/000001.png"), -15);
}

TEST_F(RenderProgram, PanoramaBesideASourceShapesTheSkyAndNothingElse) {
  const auto under = [&](const std::string& name, int bright_half, int level) {
    cv::Mat3b fisheye(64, 64, cv::Vec3b());
    fisheye.colRange(32 * bright_half, 32 * bright_half + 32) =
        cv::Vec3b::all(static_cast<std::uint8_t>(level));
    WritePicture(folder / (name + ".png"), fisheye);
    const Outcome outcome =
        Render({"demo", "--count=12", "--at=0,4.4", "--environment", name + ".png", "--output", name});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return ReadPicture(folder / (name + "/000011.png"));
  };
  const cv::Mat3b east = under("east", 0, 200);
  EXPECT_LE(cv::norm(under("dim", 0, 60), east, cv::NORM_INF), 1) << "the sky's strength is the estimate's";

  const cv::Mat3b west = under("west", 1, 200);
  EXPECT_EQ(cv::norm(east.rowRange(0, 20), west.rowRange(0, 20), cv::NORM_INF), 0) << "the video stays";
  // The camera looks north, so the pawn's east side is on the right.
  cv::Mat1b brighter;
  cv::Mat1b darker;
  cv::extractChannel(east - west, brighter, 0);
  cv::extractChannel(west - east, darker, 0);
  const auto mean_column = [](const cv::Mat1b& gain) {
    const cv::Moments moments = cv::moments(gain > 8, true);
    EXPECT_GT(moments.m00, 100);
    return moments.m10 / moments.m00;
  };
  EXPECT_GT(mean_column(brighter), mean_column(darker) + 10);
}

TEST_F(RenderProgram, ModelOutOfViewIsReported) {
  const Outcome outcome = Render({"demo", "--count=12", "--at=0,-3", "--output", "out"});
  EXPECT_THAT(outcome.errors, HasSubstr("the pawn is out of view at 0.00,-3.00"));
}

TEST_F(RenderProgram, ClipWithNoRigHasTheModelOnItsPixelFromTheFirstFrame) {
  DemoOptions options;
  options.depth = DemoOptions::Depth::kNone;
  options.size = {480, 360};
  options.fps = 10;
  DemoSource demo(options);
  VideoWriter clip(folder / "clip.mp4", options.size, options.fps);
  for (int i = 0; i < 50; ++i) clip.Write(demo.Next().left);
  clip.Finish();
  const Outcome outcome = Render({"clip.mp4", "--at-pixel=200,300", "--count=1", "--layers", "key"});
  ASSERT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.errors, HasSubstr("drawing with "));
  cv::Mat1b alpha;
  cv::extractChannel(DecodeTexture(folder.Read("key/fill/000000.png"), CheckPictureSize), alpha, 3);
  const cv::Rect pawn = cv::boundingRect(alpha);
  EXPECT_NEAR(pawn.x + pawn.width / 2.0, 200, 3);
  EXPECT_NEAR(pawn.br().y, 310, 10) << "its base is round, about the pixel";
  EXPECT_GT(cv::countNonZero(ReadPicture(folder / "key/shadow/000000.png").reshape(1) < 200), 1000);
  EXPECT_THAT(Render({"clip.mp4", "--at-pixel=900,300", "--output", "out"}).errors,
              HasSubstr("outside the picture"));
}

TEST_F(RenderProgram, PhotoWithNothingToGoByIsRefusedUnlessTheLightIsSetByHand) {
  cv::Mat3b photo(120, 160);
  cv::randu(photo, 100, 140);
  WritePicture(folder / "photo.png", photo);
  const Outcome outcome = Render({"photo.png", "--video", "out.mp4"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("The light is not known"));
  EXPECT_FALSE(std::filesystem::exists(folder / "out.mp4"));

  folder.Write("scene.yaml",
               "models: [{}]\nlight: {azimuth: 90, elevation: 40, sun: [3, 3, 3], sky: [0.3, 0.4, 0.6]}\n");
  folder.Write("rig.yaml", "camera: {fx: 150}\npose: {heading: 0, pitch: -20, roll: 0, height: 3}\n");
  const Outcome by_hand =
      Render({"photo.png", "--rig", "rig.yaml", "--scene", "scene.yaml", "--output", "out"});
  ASSERT_EQ(by_hand.status, 0) << by_hand.errors;
  EXPECT_GT(cv::countNonZero(ReadPicture(folder / "out/000000.png").reshape(1) < 70), 300);
}

TEST_F(RenderProgram, MistakesAreNamed) {
  folder.Write("rig.yaml", "");
  std::filesystem::create_directory(folder / "left");
  const std::vector<std::tuple<Arguments, int, std::string>> cases = {
      {{"demo", "--model", "missing.glb"}, 1, "missing.glb: No such file"},
      {{"demo", "--at=1"}, 2, "--at"},
      {{"demo", "--at=1,nan"}, 2, "nan is not a number"},
      {{"demo", "--at=1,2", "--at-pixel=1,2"}, 2, "give one"},
      {{"demo", "--video", "a.webm", "--codec", "h264"}, 1, "cannot hold h264"},
      {{"demo", "--video", "a.mov", "--codec", "prores", "--quality", "lossless"}, 1, "no lossless prores"},
      {{"demo", "--alpha-video", "a.ts"}, 1, "try .mov"},
      {{"demo", "--output", "out", "--gl-device", "abacus"}, 1, "no OpenGL device abacus, only 0: "},
      {{"demo", "--lights=50"}, 2, "--lights"},
      {{"demo", "--unit=1", "--height=2"}, 2, "give one"},
      {{"--environment", "missing.hdr"}, 1, "missing.hdr: No such file"},
      {{"demo", "--scene", folder.Write("a.yaml", "models:\n  - tunr: 3\n")}, 1, "a.yaml:2"},
      {{"demo", "--scene", folder.Write("b.yaml", "format: 2\n")}, 1, "later release"},
      {{"demo", "--count=1", "--output", "left/"}, 1, "would change a recording"},
      {{"demo", "--output", folder / "a.yaml"}, 1, "cannot make the folder"}};
  for (const auto& [arguments, status, cause] : cases) {
    const Outcome outcome = Render(arguments);
    EXPECT_EQ(outcome.status, status) << cause;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
}

TEST(SceneFile, KeepsEverythingAndAnyFileName) {
  const Scratch folder;
  const Scene scene{.models = {{.file = folder.path() / "#1: \"é\", [x].obj",
                                .options = {.unit_m = 0.001F, .z_up = true, .stand = true},
                                .placement = {.at = {0.1F, -1e-5F}, .turn_deg = -12.5F, .scale = 3},
                                .is_placed = true}},
                    .spot = SpotLight{.position = {1, 2, 3}, .cone_deg = 20}};
  WriteSceneFile(folder / "scene.yaml", scene);
  const Scene read = ReadSceneFile(folder / "scene.yaml");
  ASSERT_EQ(read.models.size(), 1);
  EXPECT_EQ(read.models[0].file, scene.models[0].file);
  EXPECT_EQ(read.models[0].options, scene.models[0].options);
  EXPECT_TRUE(read.models[0].placement.WorldFromModel({0, 0, 1}).isApprox(
      scene.models[0].placement.WorldFromModel({0, 0, 1})));
  EXPECT_EQ(read.spot.value().position, scene.spot->position);
  EXPECT_EQ(read.spot->cone_deg, 20);
}

TEST(SceneFile, KeepsCutsStandInsAndWhatIsSetByHand) {
  const Scratch folder;
  const std::string file = folder.Write("scene.yaml", R"(
models:
  - {sphere: 2, at_pixel: [3, 4], up: 1, brightness: 1.5, colour: [1, 0.5, 0], animation: "a: b",
     subtract: [{cylinder: [0.5, 3], tilt: 90}], intersect: [{box: [1, 2, 3], at: [0.5, 0]}]}
excavations: [{box: [2, 3, 1], at: [0, 6], add: [{sphere: 1, up: 0.5}]}]
stand_ins: [{plane: [4, 3], at: [1, 9], turn: 20}]
shadow_density: 1.25
light: {azimuth: 120, sky: [0.25, 0.5, 1]}
)");
  const Scene scene = ReadSceneFile(file);
  WriteSceneFile(file, scene);
  const Scene read = ReadSceneFile(file);
  EXPECT_TRUE(read.models == scene.models) << folder.Read("scene.yaml");
  EXPECT_EQ(read.models.at(0).parts.at(1).operation, Operation::kIntersect);
  EXPECT_EQ(read.models.at(2).role, Role::kStandIn);
  EXPECT_EQ(read.shadow_density, 1.25F);
  EXPECT_TRUE(read.light == (LightOverride{120, {}, {}, Eigen::Vector3f(0.25F, 0.5F, 1)}));
}

TEST(SceneFile, IsNeverReplacedByOneThatCannotBeRead) {
  const Scratch folder;
  const std::string file = folder.Write("scene.yaml", "models: [{}]\n");
  const Scene scene{.models = {{}}, .spot = SpotLight{.position = {1, 2, 3}, .target = {1, 2, 3}}};
  EXPECT_THAT([&] { WriteSceneFile(file, scene); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("own position")));
  EXPECT_EQ(folder.Read("scene.yaml"), "models: [{}]\n");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(SceneFile, KeepsItsPermissionsAndLinksToModels) {
  namespace fs = std::filesystem;
  const Scratch folder;
  fs::create_symlink(folder.Write("third.obj", ""), folder / "latest.obj");
  const std::string file = folder.Write("scene.yaml", "models: [{file: latest.obj}]\n");
  const fs::perms shared = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(file, shared);
  WriteSceneFile(file, ReadSceneFile(file));
  EXPECT_THAT(folder.Read("scene.yaml"), HasSubstr("file: latest.obj"));
  EXPECT_EQ(fs::status(file).permissions(), shared);
}

}  // namespace
}  // namespace gnomon::render
