#include "render/model/animation.h"

#include "render/app/staged_scene.h"
#include "tests/render/drawing.h"
#include "tests/service/support/scratch.h"

namespace gnomon::render {
namespace {

using Animated = Drawing;

/// A glTF of an upright square of 1 m that faces south, with three clips of 2 s: "slide" moves it 2 m east,
/// "swell" morphs its top 1 m up, and "bend" turns the joint of its top a quarter about its foot, to the
/// north.
std::string WriteAnimatedSquare(const Scratch& folder, bool skinned = false) {
  const float root = std::sqrt(0.5F);
  const std::vector<std::pair<const char*, std::vector<float>>> arrays = {
      {"VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}},
      {"SCALAR", {0, 2}},
      {"VEC3", {0, 0, 0, 2, 0, 0}},
      {"VEC3", {0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0}},
      {"SCALAR", {0, 1}},
      {"VEC4", {0, 0, 0, 1, -root, 0, 0, root}},
      {"VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}},
      {"MAT4",
       {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}}};
  const std::map<std::string, std::size_t> widths = {{"SCALAR", 1}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  std::string bytes("\0\1\0\0\0\1\0\0\0\1\0\0\0\1\0\0", 16);  // The joints of each vertex.
  std::string accessors;
  for (const auto& [type, values] : arrays) {
    accessors += R"({"bufferView":0,"componentType":5126,"byteOffset":)" + std::to_string(bytes.size()) +
                 R"(,"type":")" + type + R"(","count":)" + std::to_string(values.size() / widths.at(type)) +
                 "},";
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
  }
  folder.Write("square.bin", bytes);
  const std::string length = std::to_string(bytes.size());
  const auto clip = [](const std::string& name, const char* output, const char* node, const char* path) {
    return R"({"name":")" + name + R"(","samplers":[{"input":1,"output":)" + output +
           R"(}],"channels":[{"sampler":0,"target":{"node":)" + node + R"(,"path":")" + path + R"("}}]})";
  };
  return folder.Write(
      "square.gltf",
      R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0,1]}],"nodes":[{"name":"square","mesh":0)" +
          std::string(skinned ? R"(,"skin":0)" : "") +
          R"(},{"name":"foot","children":[2]},{"name":"top"}],"skins":[{"joints":[1,2],"inverseBindMatrices":7}],
          "meshes":[{"primitives":[{"mode":5,"material":0,"targets":[{"POSITION":3}],"attributes":{"POSITION":0)" +
          (skinned ? R"(,"WEIGHTS_0":6,"JOINTS_0":8)" : "") +
          R"(}}]}],"materials":[{"pbrMetallicRoughness":{"metallicFactor":0,"baseColorFactor":[0.5,0.5,0.5,1]}}],
          "buffers":[{"uri":"square.bin","byteLength":)" +
          length + R"(}],"bufferViews":[{"buffer":0,"byteLength":)" + length + R"(}],"accessors":[)" +
          accessors + R"({"bufferView":0,"componentType":5121,"type":"VEC4","count":4}],"animations":[)" +
          clip("slide", "2", "0", "translation") + "," + clip("swell", "4", "0", "weights") + "," +
          clip("bend", "5", "2", "rotation") + "]}");
}

Eigen::AlignedBox3f BoundsAt(const Model& model, double time_s) {
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& point : PosedPoints(model, time_s)) box.extend(point);
  return box;
}

TEST(AnimationFile, NodeTracksMorphsAndSkinsMoveTheVertices) {
  const Scratch folder;
  const std::string file = WriteAnimatedSquare(folder);
  EXPECT_TRUE(
      BoundsAt(LoadModel(file, {.animation = "slide"}), 0.5).max().isApprox(Eigen::Vector3f(1.5F, 0, 1)));
  EXPECT_TRUE(BoundsAt(LoadModel(file, {.animation = "1"}), 3).max().isApprox(Eigen::Vector3f(1, 0, 1.5F)))
      << "it repeats";
  EXPECT_TRUE(
      BoundsAt(LoadModel(file, {.height_m = 2, .stand = true}), 1).max().isApprox(Eigen::Vector3f(3, 0, 3)))
      << "clips that do not clash play together, in the model's size";
  EXPECT_EQ(LoadModel(file, {.animation = "none"}).animation, nullptr);
  EXPECT_THAT([&] { LoadModel(file, {.animation = "run"}); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("0: slide, 1: swell, 2: bend")));

  const Model bent = LoadModel(WriteAnimatedSquare(folder, true), {.animation = "bend"});
  const float root = std::sqrt(0.5F);
  EXPECT_TRUE(BoundsAt(bent, 1).max().isApprox(Eigen::Vector3f(1, root, root), 1e-3F));
  EXPECT_TRUE(
      PosedVertices(bent, PosedPoints(bent, 1))[0].normal.isApprox(Eigen::Vector3f(0, -root, root), 1e-3F));
}

TEST_F(Animated, PoseLooksLikeAStillModelInThatPoseShadowsAndAll) {
  const Scratch folder;
  Shot shot = OpenGround({0.5F, -3, 2.5F}, {1, 0.5F, 0}, {.sun = Rgb::Constant(2), .sky = Rgb::Constant(1)},
                         {120, 40});
  for (const char* clip : {"slide", "bend"}) {
    Model model = LoadModel(WriteAnimatedSquare(folder, clip == std::string("bend")), {.animation = clip});
    Stage stage = StageOf(model);
    const cv::Mat3b at_rest = compositor.Draw(shot, stage);
    stage.models[0].animation_s = 1;
    const cv::Mat3b posed = compositor.Draw(shot, stage);
    model.vertices = PosedVertices(model, PosedPoints(model, 1));
    model.animation.reset();
    const cv::Mat3b still = compositor.Draw(shot, StageOf(model));
    EXPECT_LT(cv::norm(posed, still, cv::NORM_L1), 0.25 * cv::norm(at_rest, still, cv::NORM_L1)) << clip;
  }
}

TEST_F(Animated, LiftedBallLeavesItsShadowsOnTheGround) {
  Shot shot = OpenGround({0, -6, 3}, {0, 0, 1}, kOvercast);
  const Stage stage = StageOf(Ball(0.5F, 0.5F, Matte(0)), {.up_m = 1});
  EXPECT_THAT(KeptAt(compositor.Draw(shot, stage), shot, {0, 0, 0}), GreyNear(1 - 0.25 / 2.25, 0.025F));
  shot.light.irradiance = kHardSun;
  EXPECT_THAT(KeptAt(compositor.Draw(shot, stage), shot, {-1.5F, 0, 0}), GreyNear(0, 0.01F));
}

TEST(KeyFrames, AreInterpolatedHeldAndLooped) {
  const Scratch folder;
  const std::string file =
      folder.Write("scene.yaml",
                   "models:\n- keys:\n  - {time: 1, at: [2, 4]}\n  - {time: 3, at: [4, 4], up: 1}\n"
                   "  - {time: 4, turn: 720}\n");
  WriteSceneFile(file, ReadSceneFile(file));
  SceneModel model = ReadSceneFile(file).models.at(0);
  EXPECT_EQ(model.PlacementAt(0), (Placement{.at = {2, 4}}));
  EXPECT_EQ(model.PlacementAt(2), (Placement{.at = {3, 4}, .up_m = 0.5F}));
  EXPECT_EQ(model.PlacementAt(3.5), (Placement{.at = {4, 4}, .turn_deg = 360, .up_m = 1}));
  EXPECT_EQ(model.PlacementAt(6).turn_deg, 720);
  model.loops = true;
  EXPECT_EQ(model.PlacementAt(6), model.PlacementAt(2));
}

}  // namespace
}  // namespace gnomon::render
