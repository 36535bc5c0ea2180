// The demo scene is the truth of other tests, so its shortcuts are checked against brute force.

#include <gtest/gtest.h>

#include <Eigen/Geometry>
#include <random>

#include "estimation/daylight/directions.h"
#include "simulation/demo/walker_light.h"

namespace gnomon::demo {
namespace {

Weather Morning() {
  return {
      .sun_in_world = DirectionInWorld({111, 40}), .daylight = ClearDay(40), .sky_shape = ClearSkyShape()};
}

/// Follows rays from surface to surface, with no probes and no tables.
class PathTracer {
 public:
  PathTracer(const Street& street, const Weather& weather, const Walker* walker)
      : street_(street),
        weather_(weather),
        walker_(walker),
        sky_(weather.daylight.sky, weather.sky_shape, weather.sun_in_world) {}

  Rgb SoftIrradiance(const Vec3& point, const Vec3& normal) {
    constexpr int kPaths = 12000;
    Rgb sum = Rgb::Zero();
    for (int path = 0; path < kPaths; ++path)
      sum += Radiance(Leaving(point, normal, CosineWeightedDirection(path, kPaths)), 4);
    return sum * kPi / kPaths;
  }

 private:
  static Ray Leaving(const Vec3& point, const Vec3& normal, const Vec3& about_z) {
    const Vec3 tangent = normal.unitOrthogonal();
    return {point + 0.002F * normal,
            about_z.x() * tangent + about_z.y() * normal.cross(tangent) + about_z.z() * normal};
  }

  PartHit HitWalker(const Ray& ray) const {
    return walker_ != nullptr ? FirstPartHit(walker_->body, ray) : PartHit{};
  }

  Rgb Radiance(const Ray& ray, int bounces) {
    const Hit hit = street_.Cast(ray);
    const PartHit body = HitWalker(ray);
    const float distance = std::min(hit.distance, body.distance);
    if (distance == kNever) return sky_.Radiance(ray.direction);
    if (bounces == 0) return Rgb::Zero();

    const Vec3 point = ray.At(distance);
    const bool on_walker = body.distance < hit.distance;
    const Vec3 normal = on_walker ? NormalAt(walker_->body[body.part], point) : street_.face(hit.face).normal;
    const Rgb albedo =
        on_walker ? walker_->albedos[body.part] : street_.AlbedoAt(hit.face, point, {0.02F, 0.02F});
    const Ray to_sun{point + 0.002F * normal, weather_.sun_in_world};
    const bool sunlit = street_.Cast(to_sun).face == kNoFace && HitWalker(to_sun).distance == kNever;
    const Rgb direct = weather_.daylight.sun * (sunlit ? std::max(normal.dot(to_sun.direction), 0.0F) : 0);
    const Vec3 onwards = CosineWeightedDirection(static_cast<int>(random_() % 65536), 65536);
    return albedo * (direct / kPi + Radiance(Leaving(point, normal, onwards), bounces - 1));
  }

  const Street& street_;
  const Weather& weather_;
  const Walker* walker_;
  Sky sky_;
  std::minstd_rand random_{1};
};

float WorstError(const Rgb& actual, const Rgb& expected) { return (actual / expected - 1).abs().maxCoeff(); }

TEST(DemoLight, SkyAndBounceAgreeWithAPathTracer) {
  const Street street(0, false);
  const Weather weather = Morning();
  AmbientLight ambient(street);
  ambient.Solve(weather);
  PathTracer tracer(street, weather, nullptr);
  const Vec3 eye(0, 0, 2.8F);
  // Open ground, ground near a crate, near a wall and in the street, a sunlit wall and a shaded one.
  for (const Vec3& target : {Vec3(0, 5, 0), Vec3(1, 9, 0), Vec3(3, 6.7F, 0), Vec3(-6, 18, 0), Vec3(3, 28, 0),
                             Vec3(-5, 19, 3), Vec3(7.5F, 25, 4)}) {
    const Ray ray{eye, (target - eye).normalized()};
    const Hit hit = street.Cast(ray);
    const Vec3 point = ray.At(hit.distance);
    EXPECT_LT(WorstError(ambient.Irradiance(hit.face, point),
                         tracer.SoftIrradiance(point, street.face(hit.face).normal)),
              0.03)
        << target.transpose();
  }
}

TEST(DemoLight, TheGroundAroundAWalkerAgreesWithAPathTracer) {
  const Street street(0, false);
  const Weather weather = Morning();
  AmbientLight ambient(street);
  ambient.Solve(weather);
  const Walker walker = WalkerAt(0, 1.5, street);
  const WalkerLight light(walker, street, ambient, weather);
  PathTracer tracer(street, weather, &walker);
  // Along its shadow, and on its sunny side.
  for (const float sunwards_m : {-2.0F, -1.2F, -0.7F, -0.45F, 0.6F}) {
    const Vec3 point = walker.feet + sunwards_m * DirectionInWorld({111, 0});
    const Rgb irradiance = ambient.Irradiance(kGroundFace, point) + light.ChangeOnGround(point).head<3>();
    EXPECT_LT(WorstError(irradiance, tracer.SoftIrradiance(point, Vec3::UnitZ())), 0.04) << sunwards_m;
  }
}

TEST(DemoLight, ThePenumbraIsAsWideAsTheSun) {
  // A sun 45° high in the west shines over a wall of 10 m.
  const Box wall{{-11, -50, 0}, {-10, 50, 10}};
  Weather weather;
  weather.sun_in_world = DirectionInWorld({270, 45});
  const auto hidden_at = [&](float east) { return ShareHidden(weather.BeamTo(kSun, {east, 0, 0}), wall, 0); };
  const float half_width = 20 * static_cast<float>(Radians(kSunAngularRadiusDeg));
  EXPECT_EQ(hidden_at(-1.02F * half_width), 1);
  EXPECT_NEAR(hidden_at(0), 0.5, 1e-3);
  // A circular segment of half the radius in height.
  EXPECT_NEAR(hidden_at(half_width / 2), 1.0 / 3 - std::sqrt(3.0) / (4 * kPi), 5e-3);
  EXPECT_EQ(hidden_at(1.02F * half_width), 0);
}

}  // namespace
}  // namespace gnomon::demo
