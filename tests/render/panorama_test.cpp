#include "render/panorama/panorama.h"

#include <ImfRgbaFile.h>
#include <stb_image_write.h>

#include "tests/render/drawing.h"
#include "tests/service/support/scratch.h"

namespace gnomon::render {
namespace {

using PanoramaScene = Drawing;

const Eigen::Vector3f kPanoramaSun = DirectionInWorld({140, 35});

SphereMap Painted(const std::function<Rgb(const Eigen::Vector3f&)>& radiance, int width = 512) {
  SphereMap map(width / 2, width);
  SphereGrid(map.size()).ForEach([&](cv::Point pixel, const Eigen::Vector3f& direction, float) {
    map(pixel) = PixelOf(radiance(direction));
  });
  return map;
}

/// A blue sky with a bright cloud and a dark tower, over green ground.
Rgb Cloudy(const Eigen::Vector3f& direction) {
  if (direction.z() < 0) return {0.05F, 0.15F, 0.03F};
  if (direction.dot(DirectionInWorld({230, 30})) > 0.97F) return Rgb::Constant(3);
  return direction.dot(DirectionInWorld({170, 5})) > 0.95F ? Rgb::Zero() : Rgb(0.1F, 0.2F, 0.4F);
}

Rgb Sunny(const Eigen::Vector3f& direction) {
  return Cloudy(direction) + (direction.dot(kPanoramaSun) > 0.9998F ? Rgb(1500, 1200, 900) : Rgb::Zero());
}

/// A low red band under a blue sky, over dark ground: one light of the dome holds both colours.
Rgb Sunrise(const Eigen::Vector3f& direction) {
  if (direction.z() < 0) return Rgb::Constant(0.03F);
  return direction.z() < 0.1F ? Rgb(4, 1, 0.1F) : Rgb(0.1F, 0.4F, 1.2F);
}

Shot ShotOf(const SphereMap& map, const Eigen::Vector3f& eye, const Eigen::Vector3f& target) {
  Shot shot = OpenGround(eye, target, {});
  shot.picture.release();
  shot.light = LightOf(std::make_shared<const Panorama>(SplitPanorama(map)));
  return shot;
}

TEST(Panoramas, SunIsFoundAndABrightCloudIsNone) {
  EXPECT_GT(SplitPanorama(Painted(Sunny)).sun_in_world.dot(kPanoramaSun), std::cos(Radians(0.3)));
  EXPECT_EQ(SplitPanorama(Painted(Cloudy)).irradiance.sun.maxCoeff(), 0);
  EXPECT_EQ(SplitPanorama(SphereMap(32, 64, cv::Vec3f())).irradiance.sun.maxCoeff(), 0);
}

TEST(Panoramas, FisheyeHasNorthAtTheTopAndEastOnTheLeft) {
  cv::Mat3f fisheye(201, 301, cv::Vec3f(1, 1, 1));
  fisheye(100 - 40, 150 - 30) = cv::Vec3f(1e5, 1e5, 1e5);  // Half-way to the rim.
  const Panorama panorama = SplitPanorama(AsSphereMap(fisheye));
  EXPECT_GT(panorama.sun_in_world.dot(DirectionInWorld({Degrees(std::atan2(30, 40)), 45})),
            std::cos(Radians(0.5)));
  EXPECT_THAT(panorama.irradiance.sky, GreyNear(kPi, 0.01F));
}

TEST(Panoramas, HdrAndExrAreReadAndDamageIsNamed) {
  const Scratch folder;
  const SphereMap map = Painted(Sunny, 128);
  stbi_write_hdr((folder / "a.hdr").c_str(), map.cols, map.rows, 3, map.ptr<float>());
  {
    std::vector<Imf::Rgba> pixels;
    for (const cv::Vec3f& pixel : map) pixels.emplace_back(pixel[0], pixel[1], pixel[2]);
    Imf::RgbaOutputFile file((folder / "a.EXR").c_str(), map.cols, map.rows);
    file.setFrameBuffer(pixels.data(), 1, static_cast<std::size_t>(map.cols));
    file.writePixels(map.rows);
  }
  const auto refuses = [](const char* cause) {
    return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(cause));
  };
  for (const std::string& file : {folder / "a.hdr", folder / "a.EXR"}) {
    EXPECT_LT(cv::norm(ReadRadiance(file), map, cv::NORM_L1 | cv::NORM_RELATIVE), 0.01);
    for (int cut = 0; cut < 5; ++cut) {
      std::filesystem::resize_file(file, std::filesystem::file_size(file) * 3 / 4);
      EXPECT_THAT([&] { ReadRadiance(file); }, refuses(file.c_str()));
    }
  }
  const std::string vast =
      folder.Write("vast.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 40000\n");
  EXPECT_THAT([&] { ReadRadiance(vast); }, refuses("outside the limits"));
  EXPECT_THAT([&] { ReadRadiance(folder / "missing.hdr"); }, refuses("No such file"));
}

TEST_F(PanoramaScene, MatteBallIsWithinThreePerCentOfDirectIntegration) {
  const Eigen::Vector3f centre(0, 0, 20);
  const Stage stage = StageOf(Ball(1, 20, Matte(0.5F), 64), {.turn_deg = 70});
  for (const SphereMap& map : {Painted(Sunny, 256), Painted(Cloudy, 256), Painted(Sunrise, 256)}) {
    const Shot shot = ShotOf(map, {0, -4, 20}, centre);
    const cv::Mat3b picture = compositor.Draw(shot, stage);
    for (const SkyAngles& facing :
         {SkyAngles{180, 0}, {150, 45}, {225, 10}, {190, -35}, {135, -10}, {180, -55}}) {
      // The normal under the middle of the nearest pixel.
      const cv::Point2f at = shot.view.PixelOf(centre + DirectionInWorld(facing)).value();
      const Eigen::Vector3f ray = shot.view.Ray(at.x, at.y).normalized();
      const Eigen::Vector3f miss = (shot.view.eye - centre) - (shot.view.eye - centre).dot(ray) * ray;
      const Eigen::Vector3f normal = miss - std::sqrt(1 - miss.squaredNorm()) * ray;
      Rgb expected = Rgb::Zero();
      SphereGrid(map.size())
          .ForEach([&](cv::Point pixel, const Eigen::Vector3f& direction, float solid_angle) {
            expected += 0.5F / kPi * RgbOf(map(pixel)) * solid_angle * std::max(direction.dot(normal), 0.0F);
          });
      EXPECT_THAT(ColourAt(picture, shot, centre + normal),
                  RgbNear(expected, 0.03F * expected.minCoeff() + 0.002F));
    }
  }
}

TEST_F(PanoramaScene, GroundStaysPutAsTheViewMoves) {
  // A chequerboard of 1 m, shot from the default height.
  const SphereMap map = Painted(
      [](const Eigen::Vector3f& direction) {
        const Eigen::Array2f point =
            direction.head<2>() * kDefaultPanoramaHeightM / std::max(-direction.z(), 0.01F);
        return Rgb::Constant(static_cast<int>(point.floor().sum()) % 2 == 0 ? 0.1F : 0.6F);
      },
      1024);
  for (const Eigen::Vector3f& eye : {Eigen::Vector3f(0, -4, 3), Eigen::Vector3f(3, 2, 5)}) {
    const Shot shot = ShotOf(map, eye, {0.5F, 0.5F, 0});
    const cv::Mat3b picture = compositor.Draw(shot, {});
    for (const float north : {0.15F, 0.5F, 0.85F}) {
      EXPECT_THAT(ColourAt(picture, shot, {0.94F, north, 0}), GreyNear(0.1, 0.01F));
      EXPECT_THAT(ColourAt(picture, shot, {1.06F, north, 0}), GreyNear(0.6, 0.01F));
    }
  }
}

TEST_F(PanoramaScene, MirrorShowsThePanoramaAndALensBlursIt) {
  Material mirror = Matte(1);
  mirror.metallic = 1;
  mirror.roughness = 0;
  const Shot shot = ShotOf(Painted(Cloudy), {0, -6, 20}, {0, 0, 20});
  const Stage stage = StageOf(Ball(1, 20, mirror, 64));
  const cv::Mat3b sharp = compositor.Draw(shot, stage);
  EXPECT_THAT(ColourAt(sharp, shot, Eigen::Vector3f(0, 0, 20) + DirectionInWorld({175, 4})),
              GreyNear(0, 0.01F))
      << "the tower";
  EXPECT_THAT(ColourAt(sharp, shot, Eigen::Vector3f(0, 0, 20) + DirectionInWorld({160, 30})),
              RgbNear(Rgb(0.1F, 0.2F, 0.4F), 0.01F));
  const cv::Mat3b blurred = compositor.Draw(shot, stage, {.lens = Lens{.f_number = 0.7F, .focus_m = 0.5F}});
  EXPECT_NEAR(sharp(116, 10)[0], 102, 1);
  EXPECT_LT(blurred(116, 10)[0], 90) << "the horizon, 4 pixels below, has spread";
}

}  // namespace
}  // namespace gnomon::render
