// The window under Xvfb, with real mouse and key events from xdotool.

#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "base/picture_file.h"
#include "render/app/orbit.h"
#include "render/window/miniature.h"
#include "render/window/viewer_state.h"
#include "tests/render/programs.h"
#include "tests/render/shapes.h"

namespace gnomon::render {
namespace {

class RenderWindow : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(Eventually([&] { return !WholeLines(x_server_.output()).empty(); })) << x_server_.errors();
    display_ = ":" + WholeLines(x_server_.output())[0];
  }

  /// With no window manager, the window opens at the screen's corner and has the keys while the pointer is in
  /// it.
  void Open(const Arguments& arguments, const std::string& status) {
    renderer.emplace(RenderCommand(folder, arguments, display_));
    WaitForStatus(status);
    Do({"mousemove", "300", "10"});
  }

  void OpenPanorama() {
    cv::Mat3b panorama(64, 128, cv::Vec3b(230, 180, 150));
    cv::randu(panorama.rowRange(32, 64), 80, 120);
    WritePicture(folder / "sky.png", panorama);
    Open({"--environment", "sky.png", "--size=480x360", "--pitch=-30"}, "PANORAMA");
  }

  void WaitForStatus(const std::string& status) {
    ASSERT_TRUE(Eventually([&] {
      return Do({"search", "--name", "Gnomon: " + status}) || renderer->HasEnded();
    }));
    ASSERT_FALSE(renderer->HasEnded()) << renderer->errors();
  }

  bool Do(Arguments actions) const {
    actions.insert(actions.begin(), {"env", "DISPLAY=" + display_, "xdotool"});
    return RunToEnd(actions).status == 0;
  }

  void Drag(cv::Point from, cv::Point to, const std::string& button = "1") const {
    Do({"mousemove", std::to_string(from.x), std::to_string(from.y), "mousedown", button, "mousemove",
        std::to_string(to.x), std::to_string(to.y), "mouseup", button});
  }

  /// Presses a key that saves a file, and returns that file.
  std::string SaveWith(const std::string& key) {
    const std::size_t known = renderer->errors().size();
    Do({"key", key});
    std::string line;
    EXPECT_TRUE(Eventually([&] {
      line = renderer->errors().substr(known);
      return line.find("saved ") != std::string::npos && line.ends_with('\n');
    })) << renderer->errors();
    line.pop_back();
    return folder / line.substr(line.rfind(' ') + 1);
  }

  Scene SavedScene() { return ReadSceneFile(SaveWith("s")); }

  /// The first save is answered after all earlier events, and the picture is redrawn before the second.
  cv::Mat3b Still() {
    SaveWith("s");
    return ReadPicture(SaveWith("p"));
  }

  Scratch folder;

 private:
  Process x_server_{
      {"Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-nolisten", "tcp", "-noreset"}};
  std::string display_;

 protected:
  std::optional<Process> renderer;
};

View PanoramaView() { return Orbit({.size = {480, 360}, .pitch_deg = -30}, BuiltInPawn().Bounds()).view(); }

TEST_F(RenderWindow, ModelIsDraggedTurnedScaledAndSaved) {
  folder.Write("scene.yaml", "somebody else's");
  OpenPanorama();
  const View view = PanoramaView();
  const cv::Point grip = *view.PixelOf({0, 0, 0.1F});
  const cv::Point drop = grip + *view.PixelOf({0.6F, 0.5F, 0}) - *view.PixelOf({0, 0, 0});
  Drag(grip, drop);
  Drag(drop, drop - cv::Point(20, 0), "3");
  Do({"click", "4", "key", "e", "ctrl+z"});
  const Placement placement = SavedScene().models.at(0).placement;
  EXPECT_LT((placement.at - Eigen::Vector2f(0.6F, 0.5F)).norm(), 0.03F);
  EXPECT_NEAR(placement.turn_deg, 10 + 15, 0.01);
  EXPECT_NEAR(placement.scale, 1.1, 1e-4);
  EXPECT_EQ(folder.Read("scene.yaml"), "somebody else's");
  Do({"key", "Escape"});
  EXPECT_EQ(renderer->Wait(), 0);
}

TEST_F(RenderWindow, ModelIsDraggedInTheMiniature) {
  OpenPanorama();
  Do({"key", "m"});
  Still();
  Shot shot;
  shot.view = PanoramaView();
  const View small = MiniatureView(shot, StageOf(BuiltInPawn()), {192, 144});
  const cv::Point corner(480 - 192, 360 - 144);
  Drag(corner + *small.PixelOf({0, 0, 0.02F}), corner + *small.PixelOf({1.5F, -1, 0.02F}));
  EXPECT_LT((SavedScene().models.at(0).placement.at - Eigen::Vector2f(1.5F, -1)).norm(), 0.15F);
}

TEST_F(RenderWindow, KeysChangeThePictureAndChangeItBack) {
  OpenPanorama();
  const cv::Mat3b plain = Still();
  const auto difference = [&](const Arguments& keys) {
    for (const std::string& key : keys) Do({"key", key});
    return cv::norm(Still(), plain, cv::NORM_INF);
  };
  for (const auto& [there, back] : {std::pair{"Left", "r"}, {"t", "r"}, {"l", "l"}}) {
    EXPECT_GT(difference({there}), 20) << there;
    EXPECT_EQ(difference({back}), 0) << back;
  }
  EXPECT_GT(difference({"d"}), 20) << "planes";
  EXPECT_GT(difference({"d"}), 20) << "basis images";
  EXPECT_GT(difference({"d", "d"}), 20) << "real depth";
  EXPECT_EQ(difference({"d"}), 0);
  Drag({30, 300}, {130, 300});
  EXPECT_GT(difference({}), 20) << "orbit";
}

TEST_F(RenderWindow, ButtonOfTheControlsSavesTheScene) {
  OpenPanorama();
  Do({"key", "c", "key", "l", "mousemove", "260", "44"});
  EXPECT_TRUE(Eventually([&] {
    return Do({"click", "1"}) && std::filesystem::exists(folder / "scene.yaml");
  }));
  EXPECT_TRUE(ReadSceneFile(folder / "scene.yaml").spot.has_value());
}

TEST_F(RenderWindow, SaysStaleWhenTheDaemonIsGoneAndStillDraws) {
  std::optional<Daemon> daemon(Arguments{"demo"});
  Open({"--server", daemon->address(), "--at=0,4.4"}, "(MEASURED|TRACKED)");
  daemon.reset();
  WaitForStatus("STALE");
  const cv::Mat3b before = Still();
  Do({"key", "x"});
  EXPECT_GT(cv::norm(Still(), before, cv::NORM_INF), 20);
}

TEST_F(RenderWindow, StandInsExcavationsAndCutsAreAddedDraggedAndRemoved) {
  OpenPanorama();
  const cv::Mat3b plain = Still();
  Do({"key", "k"});
  EXPECT_GT(cv::norm(Still(), plain, cv::NORM_INF), 20);
  const Eigen::Vector2f before = SavedScene().models.at(0).parts.at(0).placement.at;
  const cv::Point grip = *PanoramaView().PixelOf({0, 0, 0.3F});
  Drag(grip, grip - cv::Point(30, 0));
  Do({"key", "n", "key", "b", "key", "b", "key", "Delete"});
  const Scene scene = SavedScene();
  ASSERT_EQ(scene.models.size(), 3);
  EXPECT_EQ(scene.models[0].placement.at, Eigen::Vector2f::Zero());
  EXPECT_LT(scene.models[0].parts.at(0).placement.at.x(), before.x() - 0.1F);
  EXPECT_EQ(scene.models[1].role, Role::kExcavation);
  EXPECT_EQ(scene.models[2].role, Role::kStandIn);
}

TEST_F(RenderWindow, FileIsPausedSteppedAndScrubbed) {
  ASSERT_EQ(RunToEnd({Program("gnomon"), "record", "demo", "--output", folder / "clip", "--count=15"}).status,
            0);
  Open({"clip"}, "[A-Z]+");
  Do({"key", "space", "key", "Home"});
  WaitForStatus(".*paused at 0$");
  const cv::Mat3b first = Still();
  Do({"key", "period"});
  WaitForStatus(".*paused at 1$");
  EXPECT_TRUE(Eventually([&] {
    Do({"mousemove", "625", "462", "mousedown", "1", "sleep", "0.2", "mouseup", "1"});
    return Do({"search", "--name", "paused at 14$"});
  }));
  EXPECT_GT(cv::norm(Still(), first, cv::NORM_INF), 50);
}

TEST(LampSwitch, BringsBackTheScenesOwnLamp) {
  StagedScene staged({.models = {}, .spot = SpotLight{.cone_deg = 17}}, kDefaultDomeLights, "");
  ViewerState state({}, staged);
  state.ToggleSpot();
  EXPECT_FALSE(staged.scene.spot.has_value());
  state.ToggleSpot();
  EXPECT_EQ(staged.scene.spot.value().cone_deg, 17);
}

TEST(OrbitCamera, KeepsATinyModelBeyondTheNearPlane) {
  const Eigen::AlignedBox3f bounds(Eigen::Vector3f::Zero(), Eigen::Vector3f::Constant(0.002F));
  const View view = Orbit({}, bounds).view();
  for (const Eigen::Vector3f& corner : Corners(bounds, Eigen::Affine3f::Identity())) {
    EXPECT_TRUE(view.PixelOf(corner).has_value());
  }
}

TEST(Miniature, CutsAwayAWallThatWouldHideAModel) {
  Shot shot = OpenGround({0, 0, 2}, {0, 6, 1}, {.sun = Rgb::Zero(), .sky = Rgb::Ones()});
  const cv::Vec3b red(0, 0, 255);
  shot.picture.setTo(red, AddRealBoxes({{Eigen::Vector3f(-3, 5, 0), Eigen::Vector3f(3, 5.1F, 3)}}, shot));
  const Stage stage = StageOf(Box({-0.3F, -0.3F, 0}, {0.3F, 0.3F, 0.6F}), {.at = {0, 6}});
  const View view = MiniatureView(shot, stage, {256, 192});
  const cv::Point model = view.PixelOf({0, 6, 0.3F}).value();
  EXPECT_EQ(MiniatureShot(shot, {}, view).picture(model), red);
  const cv::Mat3b picture = MiniatureShot(shot, stage, view).picture;
  EXPECT_NE(picture(model), red);
  EXPECT_EQ(picture(view.PixelOf({-2, 5, 1}).value()), red);
}

}  // namespace
}  // namespace gnomon::render
