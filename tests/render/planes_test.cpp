#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <fstream>

#include "render/planes/irradiance_map.h"
#include "render/planes/parts.h"
#include "render/planes/weights.h"
#include "tests/render/shapes.h"
#include "tests/service/support/scratch.h"

namespace gnomon::render {
namespace {

Eigen::Vector3f AnyDirection() {
  return DirectionInWorld({*rc::gen::inRange(0, 3600) / 10.0, *rc::gen::inRange(-899, 900) / 10.0 + 0.05});
}

TEST(GeodesicDome, HasItsLightsAboveTheHorizonAndEveryDirectionNearOne) {
  for (const int count : kDomeLightCounts) {
    const GeodesicDome dome(count);
    ASSERT_EQ(dome.sky_lights(), count);
    EXPECT_TRUE(rc::check([&] {
      const Eigen::Vector3f direction = AnyDirection();
      const Eigen::Vector3f& nearest = dome.lights()[dome.Nearest(direction)].direction;
      RC_ASSERT(nearest.z() * direction.z() > 0);
      RC_ASSERT(nearest.dot(direction) > 1 - 3.0F / static_cast<float>(count));
    }));
  }
  EXPECT_THROW(GeodesicDome(41), std::invalid_argument);
}

TEST(GeodesicDome, WeightsOfAnEvenSphereGivePiOnEverySurface) {
  const DomeWeights weights =
      WeighLights(GeodesicDome(40), Eigen::Matrix3f::Identity(), SphereMap(32, 64, cv::Vec3f(1, 1, 1)),
                  {Eigen::Vector3f::UnitZ(), Rgb::Zero()}, Rgb::Zero());
  EXPECT_TRUE(rc::check([&] {
    const Eigen::Vector3f normal = AnyDirection();
    float irradiance = 0;
    for (const LightWeight& light : weights.lights) {
      irradiance += light.open[0] * std::max(light.direction.head<3>().dot(normal), 0.0F);
    }
    RC_ASSERT(std::abs(irradiance / kPi - 1) < 0.025F);
  }));
}

TEST(IrradianceMaps, EqualDirectIntegrationForEveryNormal) {
  SphereMap map(8, 16);
  cv::RNG(1).fill(map, cv::RNG::UNIFORM, 0, 1);
  const cv::Mat3f irradiance = IrradianceMap(map);
  ASSERT_EQ(irradiance.size(), cv::Size(17, 9));
  for (auto entry = irradiance.begin(); entry != irradiance.end(); ++entry) {
    const Eigen::Vector3f normal = DirectionInWorld({22.5 * entry.pos().x - 90, 90 - 22.5 * entry.pos().y});
    Rgb expected = Rgb::Zero();
    SphereGrid(map.size()).ForEach([&](cv::Point pixel, const Eigen::Vector3f& direction, float solid_angle) {
      expected += RgbOf(map(pixel)) * solid_angle * std::max(direction.dot(normal), 0.0F);
    });
    EXPECT_TRUE(RgbOf(*entry).isApprox(expected, 1e-4F)) << entry.pos();
  }
}

TEST(ShadowVolumes, AreWatertightForAnyLightAndMesh) {
  Model open = BuiltInPawn();
  open.triangles.resize(open.batches[0].count = 777);
  for (const Model& model : {BuiltInPawn(), open}) {
    const ShadowCaster caster(model);
    EXPECT_EQ(caster.closed(), model.triangles.size() != 777);
    EXPECT_TRUE(rc::check([&] {
      const Eigen::Vector3f light = AnyDirection();
      std::vector<std::int64_t> balance(2 * caster.positions().size());
      for (const Triangle& triangle :
           caster.VolumeFor({light.x(), light.y(), light.z(), *rc::gen::element(0.0F, 1.0F)}).triangles) {
        for (std::size_t k = 0; k < 3; ++k) {
          balance[triangle[k]] += std::int64_t{triangle[(k + 1) % 3]} - triangle[(k + 2) % 3];
        }
      }
      RC_ASSERT(std::ranges::count(balance, 0) == std::ssize(balance));
    }));
  }
}

TEST(Planes, BoxGetsSixAndBallNone) {
  const auto box = Prepare(Box({0, 0, 0}, {1, 2, 3}));
  EXPECT_EQ(box->atlas.planes.size(), 6);
  EXPECT_TRUE(
      std::ranges::all_of(box->atlas.points, [](const AtlasPoint& point) { return point.plane >= 0; }));
  EXPECT_TRUE(Prepare(Ball(1, 1, Matte(1)))->atlas.planes.empty());
}

TEST(Planes, ConcavePieceIsCutUntilItsInnerFacesHaveOne) {
  // A spool: the faces between its flanges are deep inside its hull.
  const Model spool =
      Lathe({{0, 0}, {1, 0}, {1, 0.1F}, {0.2F, 0.1F}, {0.2F, 1}, {1, 1}, {1, 1.1F}, {0, 1.1F}}, 32, Matte(1));
  EXPECT_GT(SplitIntoParts(spool, 0.01F).size(), 1);
  EXPECT_EQ(SplitIntoParts(Ball(1, 1, Matte(1)), 0.01F).size(), 1);
  const auto prepared = Prepare(spool);
  EXPECT_TRUE(std::ranges::any_of(prepared->atlas.planes, [](const ObjectPlane& plane) {
    return plane.normal.z() > 0.99F && std::abs(plane.origin.z() - 0.1F) < 0.01F;
  }));
}

TEST(Cache, IsKeyedByContentAndSurvivesDamage) {
  const Scratch folder;
  bool was_prepared = false;
  const auto prepare = [&](float height) {
    was_prepared = false;
    return Prepare(Box({0, 0, 0}, {1, 1, height}),
                   {.cache_folder = folder.path(), .progress = [&](float) { was_prepared = true; }});
  };
  const auto first = prepare(1);
  EXPECT_TRUE(was_prepared);
  const auto second = prepare(1);
  EXPECT_FALSE(was_prepared);
  EXPECT_EQ(second->basis.ground, first->basis.ground);
  EXPECT_EQ(second->basis.object, first->basis.object);
  EXPECT_EQ(second->mesh.triangles, first->mesh.triangles);

  const std::filesystem::path file = *std::filesystem::directory_iterator(folder.path());
  std::fstream(file, std::ios::in | std::ios::out).seekp(5000) << "damage";
  EXPECT_EQ(prepare(1)->mesh.vertices[100].position, first->mesh.vertices[100].position);
  EXPECT_TRUE(was_prepared);
  std::filesystem::resize_file(file, 100);
  EXPECT_EQ(prepare(1)->basis.ground, first->basis.ground);
  prepare(2);
  EXPECT_TRUE(was_prepared);
}

TEST(Cache, ThatCannotBeWrittenStopsNothing) {
  const Scratch folder;
  EXPECT_EQ(Prepare(Box({0, 0, 0}, {1, 1, 1}), {.cache_folder = folder.Write("file", "") + "/cache"})
                ->atlas.planes.size(),
            6);
}

}  // namespace
}  // namespace gnomon::render
