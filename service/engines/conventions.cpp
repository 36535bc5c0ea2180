#include "service/engines/conventions.h"

#include <algorithm>

namespace gnomon {
namespace {

bool IsUnity(Engine engine) { return engine == Engine::kUnity || engine == Engine::kUnityHdrp; }

// These leave the 1 / pi of a matte surface out of their shaders, for direct light alone.
bool OmitsPi(Engine engine) { return engine == Engine::kUnity || engine == Engine::kTouchDesigner; }

Eigen::Vector3f SunRotation(Engine engine, const SkyAngles& sun) {
  const double away_deg = WrapAzimuth(sun.azimuth_deg + 180);
  if (engine == Engine::kUnreal) return Eigen::Vector3d(-sun.elevation_deg, away_deg, 0).cast<float>();
  if (IsUnity(engine)) return Eigen::Vector3d(sun.elevation_deg, away_deg, 0).cast<float>();
  // The light shines along -z, which starts out towards the north. It turns about x first.
  return Eigen::Vector3d(-sun.elevation_deg, WrapAzimuth(-away_deg), 0).cast<float>();
}

std::optional<Harmonics> HarmonicsFor(Engine engine, const Environment& environment) {
  if (engine == Engine::kUnreal || engine == Engine::kTouchDesigner) return std::nullopt;
  const Harmonics in_world =
      AmbientHarmonics(environment.light.sky, environment.sky_shape,
                       DirectionInWorld(environment.sun_direction), environment.ground_radiance);
  Harmonics harmonics = InOtherAxes(in_world, AxesOf(engine).engine_from_world);
  if (engine == Engine::kFilament) {
    for (size_t odd = 1; odd < harmonics.size(); odd += 2) harmonics[odd] *= -1;
  } else if (IsUnity(engine)) {
    harmonics = IrradiancePolynomial(harmonics);
    for (Rgb& coefficient : harmonics) coefficient /= kPi;
  }
  return harmonics;
}

}  // namespace

EngineAxes AxesOf(Engine engine) {
  if (IsUnity(engine)) return {"x east, y up, z north", Eigen::Matrix3f{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}};
  if (engine == Engine::kUnreal)
    return {"x north, y east, z up", Eigen::Matrix3f{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}};
  return {"x east, y up, z south", Eigen::Matrix3f{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}};
}

ColourAndIntensity::ColourAndIntensity(const Rgb& light)
    : colour(light.maxCoeff() > 0 ? Rgb(light / light.maxCoeff()) : Rgb(Rgb::Ones())),
      intensity(light.maxCoeff()) {}

Rgb ColourAndIntensity::SrgbColour() const {
  return colour.unaryExpr([](float linear) { return Response().Encode(linear); });
}

// McCamy's cubic in the chromaticity.
float ColourAndIntensity::Temperature() const {
  constexpr float kWarmest = 1700;
  constexpr float kCoolest = 12000;
  const Eigen::Matrix3f xyz_from_rgb{
      {0.4124F, 0.3576F, 0.1805F}, {0.2126F, 0.7152F, 0.0722F}, {0.0193F, 0.1192F, 0.9505F}};
  Eigen::Vector3f xyz = xyz_from_rgb * colour.matrix();
  xyz /= xyz.sum();
  // Outside this range the cubic turns back.
  const float n = std::clamp((0.3320F - xyz.x()) / std::max(xyz.y() - 0.1858F, 1e-3F), -1.25F, 1.0F);
  return std::clamp(((449 * n + 3525) * n + 6823.3F) * n + 5520.33F, kWarmest, kCoolest);
}

EngineLight LightIn(Engine engine, const Environment& environment) {
  return {.towards_sun = AxesOf(engine).engine_from_world * DirectionInWorld(environment.sun_direction),
          .sun_rotation_deg = SunRotation(engine, environment.sun_direction),
          .sun = ColourAndIntensity(environment.light.sun / (OmitsPi(engine) ? kPi : 1)),
          .sky = ColourAndIntensity(environment.light.sky / kPi),
          .harmonics = HarmonicsFor(engine, environment)};
}

// Unreal has its -y, which is west, in the middle of the picture. The others have +x, which is east.
double PanoramaEdgeDeg(Engine engine) { return engine == Engine::kUnreal ? 90 : -90; }

}  // namespace gnomon
