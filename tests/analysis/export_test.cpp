#include <ImfRgbaFile.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <stb_image.h>

#include <Eigen/Geometry>
#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include "estimation/daylight/harmonics.h"
#include "service/cli/analysis/engines.h"
#include "service/cli/analysis/panorama.h"
#include "service/engines/conventions.h"
#include "tests/analysis/morning.h"
#include "tests/service/support/scratch.h"

namespace gnomon::analysis {
namespace {

using Eigen::Vector3f;
using nlohmann::json;

Vector3f VectorOf(const json& list) { return Vector3f(list.get<std::array<float, 3>>().data()); }

Eigen::Quaternionf RotationOf(const json& node) {
  return Eigen::Quaternionf(node.at("rotation").get<std::array<float, 4>>().data());
}

Rgb IrradianceFromPanorama(const cv::Mat3f& panorama, const Vector3f& normal) {
  Eigen::Array3d sum = Eigen::Array3d::Zero();
  const double step = std::numbers::pi / panorama.rows;
  for (int y = 0; y < panorama.rows; ++y) {
    const double solid_angle = (std::cos(y * step) - std::cos((y + 1) * step)) * step;
    for (int x = 0; x < panorama.cols; ++x) {
      const Vector3f direction =
          DirectionInWorld(PanoramaAngles((x + 0.5) / panorama.cols, (y + 0.5) / panorama.rows));
      sum += Rgb(panorama(y, x).val).cast<double>() * solid_angle * std::max(direction.dot(normal), 0.0F);
    }
  }
  return sum.cast<float>();
}

TEST(Harmonics, AnEvenSkyOverBlackGroundGivesTheTestVector) {
  const Harmonics harmonics = AmbientHarmonics(Rgb::Constant(kPi), {}, Vector3f::UnitZ(), Rgb::Zero());
  const std::array<float, 9> expected = {1.772454F, 0, 1.534990F};
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(harmonics[i].y(), expected[i], 2e-5) << i;
}

TEST(Harmonics, GiveTheIrradianceOfAShapedSkyOnAnySurface) {
  Environment sunless = MorningLight();
  sunless.light.sun = 0;
  const cv::Mat3f panorama = DrawPanorama(sunless, 128);
  const Harmonics harmonics = AmbientHarmonics(
      sunless.light.sky, sunless.sky_shape, DirectionInWorld(sunless.sun_direction), sunless.ground_radiance);
  EXPECT_TRUE(rc::check([&] {
    const Vector3f normal =
        DirectionInWorld({1.0 * *rc::gen::inRange(0, 360), 1.0 * *rc::gen::inRange(-90, 91)});
    // Nine coefficients cannot follow the aureole more closely.
    RC_ASSERT(
        (IrradianceOn(harmonics, normal) / IrradianceFromPanorama(panorama, normal) - 1).abs().maxCoeff() <
        0.04F);
  }));
}

TEST(Panorama, TheSunKeepsItsEnergyAtAnySizeAndPlace) {
  EXPECT_TRUE(rc::check([] {
    Environment sun_alone{
        .light = {.sun = {5, 4, 3}}, .sky_shape = {}, .sun_direction = {}, .ground_radiance = Rgb::Zero()};
    sun_alone.sun_direction = {*rc::gen::inRange(0, 1441) / 4.0,
                               1.0 * *rc::gen::element(0, 1, 17, 45, 89, 90)};
    const cv::Mat3f panorama = DrawPanorama(sun_alone, 4 * *rc::gen::inRange(16, 48));
    const Rgb irradiance = IrradianceFromPanorama(panorama, DirectionInWorld(sun_alone.sun_direction));
    RC_ASSERT((irradiance / sun_alone.light.sun - 1).abs().maxCoeff() < 0.005F);
  }));
}

TEST(Panorama, LightsLevelGroundAsTheEstimateSays) {
  const Environment morning = MorningLight();
  const Rgb expected = morning.light.OnLevelGround(DirectionInWorld(morning.sun_direction).z());
  for (const int width : {64, 1024}) {
    EXPECT_TRUE(
        IrradianceFromPanorama(DrawPanorama(morning, width), Vector3f::UnitZ()).isApprox(expected, 0.004F))
        << width;
  }
  EXPECT_EQ(PanoramaAngles(0.5, 0.5).azimuth_deg, 90);
  EXPECT_EQ(PanoramaAngles(0.25, 0).azimuth_deg, 0);
}

TEST(Panorama, BothFormatsReadBack) {
  const Scratch folder;
  const cv::Mat3f panorama = DrawPanorama(MorningLight(), 64);
  WriteHdr(folder.path() / "sky.hdr", panorama);
  WriteExr(folder.path() / "sky.exr", panorama);

  cv::Size size;
  const std::unique_ptr<float, void (*)(void*)> hdr(
      stbi_loadf((folder.path() / "sky.hdr").c_str(), &size.width, &size.height, nullptr, 3),
      stbi_image_free);
  ASSERT_EQ(size, panorama.size());
  EXPECT_LT(cv::norm(cv::Mat(size, CV_32FC3, hdr.get()), panorama, cv::NORM_L1 | cv::NORM_RELATIVE), 0.01);

  Imf::RgbaInputFile exr((folder.path() / "sky.exr").c_str());
  std::vector<Imf::Rgba> pixels(panorama.total());
  exr.setFrameBuffer(pixels.data(), 1, 64);
  exr.readPixels(0, 31);
  EXPECT_NEAR(pixels[64 * 3 + 5].r, panorama(3, 5)[0], 1e-3);
  EXPECT_NEAR(pixels[64 * 3 + 5].b, panorama(3, 5)[2], 1e-3);
}

TEST(Engines, GetTheSunInTheirOwnAxes) {
  Environment environment = MorningLight();
  environment.sun_direction = {60, 30};
  const float east = 0.75F;
  const float north = 0.433013F;
  const float up = 0.5F;
  for (const auto& [engine, expected] : {std::pair(Engine::kThreeJs, Vector3f(east, up, -north)),
                                         std::pair(Engine::kFilament, Vector3f(east, up, -north)),
                                         std::pair(Engine::kUnity, Vector3f(east, up, north)),
                                         std::pair(Engine::kUnreal, Vector3f(north, east, up))}) {
    const json sun = json::parse(LightForEngine(environment, engine)).at("sun");
    EXPECT_TRUE(VectorOf(sun.at("towardsSun")).isApprox(expected, 1e-5F)) << sun;
    EXPECT_TRUE(VectorOf(sun.at("lightDirection")).isApprox(-expected, 1e-5F)) << sun;
    EXPECT_TRUE((VectorOf(sun.at("color")) * sun.at("intensity").get<float>())
                    .isApprox(Vector3f(5, 4, 3) / (engine == Engine::kUnity ? kPi : 1)));
  }
}

TEST(Engines, TheirOwnEulerAnglesTurnTheLightAwayFromTheSun) {
  const auto turned = [](Engine engine, const std::function<Vector3f(const Vector3f&)>& forward_of) {
    const EngineLight light = LightIn(engine, MorningLight());
    return forward_of(light.sun_rotation_deg * kPi / 180).isApprox(-light.towards_sun, 1e-5F);
  };
  const auto about_x_then_y = [](const Vector3f& turn) {
    return Eigen::AngleAxisf(turn.y(), Vector3f::UnitY()) * Eigen::AngleAxisf(turn.x(), Vector3f::UnitX());
  };
  EXPECT_TRUE(
      turned(Engine::kUnity, [&](const Vector3f& turn) { return about_x_then_y(turn) * Vector3f(0, 0, 1); }));
  EXPECT_TRUE(turned(Engine::kTouchDesigner,
                     [&](const Vector3f& turn) { return about_x_then_y(turn) * Vector3f(0, 0, -1); }));
  EXPECT_TRUE(turned(Engine::kUnreal, [](const Vector3f& turn) {
    return Vector3f(std::cos(turn[0]) * std::cos(turn[1]), std::cos(turn[0]) * std::sin(turn[1]),
                    std::sin(turn[0]));
  }));
}

TEST(Engines, LevelGroundInUnityIsAsBrightAsInTheVideoInEveryPipeline) {
  Environment environment = MorningLight();
  environment.sky_shape = {};
  const float expected =
      environment.light.OnLevelGround(DirectionInWorld(environment.sun_direction).z()).y() / kPi;
  for (const auto& [engine, brdf] : {std::pair(Engine::kUnity, 1.0F), {Engine::kUnityHdrp, 1 / kPi}}) {
    const EngineLight light = LightIn(engine, environment);
    const Harmonics& sh = light.harmonics.value();
    const float ambient = (sh[0] + sh[1] - sh[6] - sh[8]).y();
    EXPECT_NEAR(brdf * light.sun.intensity * light.sun.colour.y() * light.towards_sun.y() + ambient, expected,
                1e-3);
  }
}

TEST(Engines, FindTheSunInTheirPanoramaByTheirOwnLookUp) {
  const auto share_across = [](Engine engine) {
    cv::Mat1f green;
    cv::extractChannel(DrawPanorama(MorningLight(), 360, engine), green, 1);
    cv::Point brightest;
    cv::minMaxLoc(green, nullptr, nullptr, nullptr, &brightest);
    return (brightest.x + 0.5) / 360;
  };
  const Vector3f in_unreal = LightIn(Engine::kUnreal, MorningLight()).towards_sun;
  EXPECT_NEAR(share_across(Engine::kUnreal), (1 + std::atan2(in_unreal.x(), -in_unreal.y()) / kPi) / 2,
              0.003);
  const Vector3f in_unity = LightIn(Engine::kUnity, MorningLight()).towards_sun;
  EXPECT_NEAR(share_across(Engine::kUnity), 0.5 - std::atan2(in_unity.z(), in_unity.x()) / (2 * kPi), 0.003);
}

TEST(Engines, TheColourTemperatureIsThatOfTheStandardIlluminants) {
  EXPECT_NEAR(ColourAndIntensity(Rgb::Ones()).Temperature(), 6504, 10);
  EXPECT_NEAR(ColourAndIntensity({1.845F, 0.826F, 0.233F}).Temperature(), 2856, 10);
  EXPECT_EQ(ColourAndIntensity({0, 0, 1}).Temperature(), 12000);
}

TEST(Engines, GetTheTestVectorsOfAnEvenSky) {
  const Environment even{.light = {.sky = Rgb::Constant(kPi)},
                         .sky_shape = {},
                         .sun_direction = {},
                         .ground_radiance = Rgb::Zero()};
  using Nine = std::array<float, 9>;
  for (const auto& [engine, expected] : {std::pair(Engine::kThreeJs, Nine{1.772454F, 1.534990F}),
                                         std::pair(Engine::kFilament, Nine{1.772454F, -1.534990F}),
                                         std::pair(Engine::kUnity, Nine{0.5F, 0.5F})}) {
    const json harmonics = json::parse(LightForEngine(even, engine)).at("harmonics");
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_NEAR(VectorOf(harmonics.at(i)).y(), expected[i], 2e-5) << i;
  }
}

TEST(Engines, UnityAndFilamentDifferFromThreeJsInTheirSigns) {
  const auto green = [](Engine engine, size_t i) {
    return VectorOf(json::parse(LightForEngine(MorningLight(), engine)).at("harmonics").at(i)).y();
  };
  // The sun and its aureole stand east and a little south: +x and +z in three.js.
  EXPECT_GT(green(Engine::kThreeJs, 3), green(Engine::kThreeJs, 2));
  EXPECT_GT(green(Engine::kThreeJs, 2), 0);
  const std::array<float, 9> lobe = {0.886227F, 1.023328F, 1.023328F, 1.023328F, 0.858086F,
                                     0.858086F, 0.247708F, 0.858086F, 0.429043F};
  for (size_t i = 0; i < lobe.size(); ++i) {
    const float plain = green(Engine::kThreeJs, i);
    EXPECT_NEAR(green(Engine::kFilament, i), i % 2 == 1 ? -plain : plain, 1e-5) << i;
    EXPECT_NEAR(green(Engine::kUnity, i), (i == 2 || i == 5 || i == 7 ? -plain : plain) * lobe[i] / kPi, 1e-5)
        << i;
  }
}

TEST(Gltf, TheSunShinesAndTheCameraLooksTheRightWay) {
  Rig rig;
  rig.size = {640, 480};
  rig.intrinsics = Intrinsics{240, 240, 319.5, 239.5};
  Environment environment = MorningLight();
  environment.sun_direction = {60, 30};
  const json gltf = json::parse(GltfScene(environment, rig, {90, -30, 90, 2.5}));

  EXPECT_TRUE((RotationOf(gltf.at("nodes").at(0)) * Vector3f::UnitZ())
                  .isApprox(Vector3f(0.75F, 0.5F, -0.433013F), 1e-5F));
  EXPECT_EQ(gltf.at("extensions").at("KHR_lights_punctual").at("lights").at(0).at("intensity"), 5);
  const json& camera = gltf.at("nodes").at(1);
  EXPECT_TRUE((RotationOf(camera) * -Vector3f::UnitZ()).isApprox(Vector3f(0.866025F, -0.5F, 0), 1e-5F));
  // Its right side has dropped, so that its top points to the south.
  EXPECT_TRUE((RotationOf(camera) * Vector3f::UnitY()).isApprox(Vector3f::UnitZ(), 1e-5F));
  EXPECT_EQ(VectorOf(camera.at("translation")), Vector3f(0, 2.5F, 0));
  EXPECT_NEAR(gltf.at("cameras").at(0).at("perspective").at("yfov").get<float>(), kPi / 2, 1e-6);

  EXPECT_FALSE(json::parse(GltfScene(environment, rig, {})).contains("cameras"));
}

}  // namespace
}  // namespace gnomon::analysis
