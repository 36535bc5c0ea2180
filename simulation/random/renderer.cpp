#include "simulation/random/renderer.h"

#include <opencv2/imgproc.hpp>

#include "estimation/daylight/sky.h"
#include "estimation/numbers.h"

namespace gnomon::simulation {
namespace {

using Point = Eigen::Vector3f;
using LightMap = cv::Mat_<cv::Vec<float, 12>>;

constexpr int kSamplesPerSide = 2;
constexpr float kFar = std::numeric_limits<float>::infinity();
constexpr float kFarthestGroundM = 2000;
constexpr float kReflectionRoughness = 0.1F;
/// Seen from farther than this many of its radii, a mover hides under 1 % of the sky.
constexpr float kInfluenceRadii = 4.5F;

Eigen::Map<PerLight> At(LightMap& map, cv::Point place) { return Eigen::Map<PerLight>(map(place).val); }
size_t PatternAt(cv::Point place) { return static_cast<size_t>(place.x % 4 + place.y % 4 * 4); }

/// Schlick's approximation.
float Fresnel(float cosine) { return 0.04F + 0.96F * Square(Square(1 - cosine)) * (1 - cosine); }

Point RoughReflection(const Point& ray, size_t pattern) {
  const Point jitter =
      kReflectionRoughness * CosineWeightedDirection(static_cast<int>(pattern), PerezSky::kPatterns);
  const Point unit = ray.normalized();
  return Point(unit.x() + jitter.x() / 3, unit.y(), std::abs(jitter.y() - unit.z())).normalized();
}

/// Averages each value with those of the other ray patterns, where `traced` is 1.
void AveragePatterns(LightMap& values, const cv::Mat1f& traced) {
  cv::Mat1f weights;
  cv::blur(traced, weights, {4, 4});
  cv::blur(values, values, {4, 4});
  for (cv::Point place; place.y < values.rows; ++place.y) {
    for (place.x = 0; place.x < values.cols; ++place.x)
      At(values, place) *= traced(place) / (weights(place) + 1e-6F);
  }
}

}  // namespace

struct Renderer::Traffic {
  struct Body {
    Point centre;
    float radius_m;
    std::optional<Eigen::Isometry3f> body_from_world;  ///< Of a vehicle, for its headlamps.
  };
  Tracer tracer;
  std::vector<Body> bodies;
};

cv::Mat3f Rendering::LitBy(const PerLight& lights) const {
  cv::Mat3f picture(radiance.size());
  for (cv::Point pixel; pixel.y < picture.rows; ++pixel.y) {
    for (pixel.x = 0; pixel.x < picture.cols; ++pixel.x)
      Eigen::Map<Rgb>(picture(pixel).val) =
          (Eigen::Map<const PerLight>(radiance(pixel).val) * lights).rowwise().sum().max(0);
  }
  return picture;
}

Renderer::Renderer(const Layout& layout)
    : layout_(layout),
      size_(layout.size() * kSamplesPerSide),
      structures_(layout.structures()),
      ground_radiance_((layout.ground().usual_albedo().matrix() / kPi) *
                       Eigen::RowVector4f(0.85F * layout.sky().sun().z(), 0.85F, 0.85F, 0)) {
  const Tracer foliage(layout.Foliage(0));
  LightMap irradiance(size_);
  cv::Mat1f on_ground(size_);
  for (cv::Point place; place.y < size_.height; ++place.y) {
    for (place.x = 0; place.x < size_.width; ++place.x) {
      PerLight traced = PerLight::Zero();
      on_ground(place) = ToFloat(samples_.emplace_back(TraceStill(place, foliage, traced)).on_ground);
      At(irradiance, place) = traced;
    }
  }
  AveragePatterns(irradiance, on_ground);
  auto sample = samples_.begin();
  for (cv::Point place; place.y < size_.height; ++place.y) {
    for (place.x = 0; place.x < size_.width; ++place.x, ++sample)
      sample->from_elsewhere += At(irradiance, place).colwise() * sample->diffuse;
  }
}

PerLight Renderer::Ambient(const Point& normal, float height_m) const {
  const Point& sun = layout_.sky().sun();
  const float upward = (1 + normal.z()) / 2;
  // Low down, a thing stands over its own shadow.
  PerLight irradiance = kPi * (1 - upward) * (0.15F + 0.85F * Ramp(height_m, 0.1F, 1.2F)) * ground_radiance_;
  irradiance.col(kDomeLight) += upward;
  irradiance.col(kGlowLight) += Square((1 + normal.dot(sun)) / (1 + sun.z()));
  return irradiance;
}

std::pair<PerLight, PerLight> Renderer::Shade(const SurfaceHit& hit, const Point& point,
                                              const Point& direction) const {
  constexpr float kGlintSharpness = 150;
  const Point& sun = layout_.sky().sun();
  PerLight from_sun = PerLight::Zero();
  from_sun.col(kSunLight) = hit.albedo / kPi * std::max(0.0F, hit.normal.dot(sun));
  PerLight from_elsewhere = Ambient(hit.normal, point.z()).colwise() * (hit.albedo / kPi);
  from_elsewhere.col(kLampLight) = hit.albedo * hit.finish->lamp;
  if (hit.finish->gloss > 0) {
    const float cosine = std::max(0.0F, -direction.dot(hit.normal));
    const Point mirrored = direction + 2 * cosine * hit.normal;
    const float share = std::min(0.7F, hit.finish->gloss * Fresnel(cosine));
    from_elsewhere += share * (mirrored.z() > 0 ? layout_.sky().Radiance(mirrored) : ground_radiance_);
    from_sun.col(kSunLight) +=
        share * kGlintSharpness / (2 * kPi) * std::exp(kGlintSharpness * (mirrored.dot(sun) - 1));
  }
  return {from_sun, from_elsewhere};
}

PerLight Renderer::Bounce(const SurfaceHit& hit, const Point& point, const Tracer& blockers) const {
  PerLight irradiance = Ambient(hit.normal, point.z());
  const float cosine = hit.normal.dot(layout_.sky().sun());
  if (cosine > 0 && !blockers.Blocks(point, layout_.sky().sun())) irradiance.col(kSunLight) += cosine;
  return irradiance.colwise() * (hit.albedo / kPi);
}

Renderer::Sample Renderer::TraceStill(cv::Point place, const Tracer& foliage, PerLight& irradiance) const {
  const PerezSky& sky = layout_.sky();
  const Point eye = layout_.camera().eye();
  const size_t pattern = PatternAt(place);
  const Point ray = layout_.camera().Ray((cv::Point2f(place) + cv::Point2f(0.5F, 0.5F)) / kSamplesPerSide -
                                         cv::Point2f(0.5F, 0.5F));
  const Point direction = ray.normalized();
  const float ground_m = ray.z() < 0 ? std::min(-eye.z() / ray.z(), kFarthestGroundM) : kFar;
  const std::optional<SurfaceHit> hit = structures_.FirstHit(eye, ray, ground_m);
  Sample sample{ray,
                hit ? hit->distance_m : ground_m,
                false,
                false,
                0,
                Rgb::Zero(),
                0,
                PerLight::Zero(),
                PerLight::Zero()};
  if (sample.depth_m == kFar) {
    sample.from_elsewhere = sky.Radiance(direction);
    return sample;
  }
  const Point point = eye + sample.depth_m * ray;
  sample.sunlit = !structures_.Blocks(point, sky.SunRay(pattern)) && (!hit || hit->normal.dot(sky.sun()) > 0);
  if (hit) {
    std::tie(sample.from_sun, sample.from_elsewhere) = Shade(*hit, point, direction);
    return sample;
  }

  const Ground& ground = layout_.ground();
  const float opposition =
      0.15F * Square(Square(std::max(0.0F, -direction.dot(sky.sun()))));  // Of rough ground.
  const float sun_cosine = sky.sun().z() + ground.SlopeAt(point.head<2>()).dot(sky.sun().head<2>());
  sample.on_ground = true;
  sample.mirror = std::min(0.7F, ground.gloss() * Fresnel(-direction.z()));
  sample.diffuse = ground.AlbedoAt(point.head<2>()) * ((1 - sample.mirror) / kPi);
  sample.from_sun.col(kSunLight) = sample.diffuse * std::max(0.0F, sun_cosine) * (1 + opposition);
  const Point mirrored = RoughReflection(ray, pattern);
  const std::optional<SurfaceHit> reflected = structures_.FirstHit(point, mirrored, kFar);
  irradiance = (reflected ? Bounce(*reflected, point + reflected->distance_m * mirrored, structures_)
                          : sky.Radiance(mirrored))
                   .colwise() *
               (sample.mirror / sample.diffuse);
  for (size_t i = 0; i < PerezSky::kRaysPerPattern; ++i) {
    const PerezSky::Ray& sky_ray = sky.Rays(pattern)[i];
    if (const std::optional<SurfaceHit> wall = structures_.FirstHit(point, sky_ray.direction, kFar)) {
      irradiance +=
          kPi * sky_ray.dome * Bounce(*wall, point + wall->distance_m * sky_ray.direction, structures_);
    } else if (!foliage.Blocks(point, sky_ray.direction)) {
      sample.open_rays |= static_cast<std::uint8_t>(1 << i);
      irradiance.col(kGlowLight) += sky_ray.glow;
      irradiance.col(kDomeLight) += sky_ray.dome;
    }
  }
  return sample;
}

PerLight Renderer::NearMovers(const Sample& sample, size_t pattern, const Traffic& traffic) const {
  const PerezSky& sky = layout_.sky();
  const Point point = layout_.camera().eye() + sample.depth_m * sample.ray;
  const std::array<PerezSky::Ray, PerezSky::kRaysPerPattern>& rays = sky.Rays(pattern);
  PerLight change = PerLight::Zero();
  unsigned aimed = 0;
  for (const Traffic::Body& body : traffic.bodies) {
    if (body.body_from_world) {
      const Point ahead = *body.body_from_world * point - Point(body.radius_m + 3, 0, 0);
      change.col(kLampLight) += 3 * Square(std::max(0.0F, 1 - Square(ahead.x() / 4) - Square(ahead.y() / 2)));
    }
    const Point offset = body.centre - point;
    const float tangent_squared = offset.squaredNorm() - Square(body.radius_m);
    if (tangent_squared > Square(kInfluenceRadii * body.radius_m)) continue;
    const float tangent_m = tangent_squared > 0 ? std::sqrt(tangent_squared) : -kFar;
    for (size_t i = 0; i < rays.size(); ++i)
      aimed |= rays[i].direction.dot(offset) > tangent_m ? 1U << i : 0U;
  }
  for (size_t i = 0; i < rays.size(); ++i) {
    if ((aimed & sample.open_rays & (1U << i)) == 0) continue;
    const std::optional<SurfaceHit> hit = traffic.tracer.FirstHit(point, rays[i].direction, kFar);
    if (!hit) continue;
    change += kPi * rays[i].dome * Bounce(*hit, point + hit->distance_m * rays[i].direction, traffic.tracer);
    change.col(kGlowLight) -= rays[i].glow;
    change.col(kDomeLight) -= rays[i].dome;
  }
  if (sample.mirror > 0.02F) {
    const Point mirrored = RoughReflection(sample.ray, pattern);
    if (const std::optional<SurfaceHit> hit = traffic.tracer.FirstHit(point, mirrored, kFar);
        hit && !structures_.Blocks(point, mirrored)) {
      PerLight seen =
          Bounce(*hit, point + hit->distance_m * mirrored, traffic.tracer) - sky.Radiance(mirrored);
      seen.col(kLampLight) = hit->albedo * hit->finish->lamp;
      change += seen.colwise() * (sample.mirror / sample.diffuse);
    }
  }
  return change;
}

Rendering Renderer::Render(std::span<const Mover> movers, float time_s) const {
  Mesh mesh;
  std::vector<Traffic::Body> bodies;
  for (const Mover& mover : movers) {
    const size_t first = mesh.points.size();
    mover.AddTo(mesh, time_s);
    Eigen::AlignedBox3f box;
    for (const Point& point : std::span(mesh.points).subspan(first)) box.extend(point);
    bodies.push_back({box.center(), box.diagonal().norm() / 2,
                      mover.kind >= MoverKind::kCar ? std::optional(mover.WorldFromBody(time_s).inverse())
                                                    : std::nullopt});
  }
  const Traffic traffic{Tracer(std::move(mesh)), bodies};
  const Tracer foliage(layout_.Foliage(time_s));
  const Point eye = layout_.camera().eye();

  const cv::Size size = layout_.size();
  Rendering result{LightMap(size, LightMap::value_type()), cv::Mat1f(size, 0), cv::Mat1f(size, 0),
                   cv::Mat1f(size, 0), cv::Mat1f(size)};
  // What movers do to the ground's ambient light is summed in each pixel, and then averaged over the
  // patterns.
  LightMap change(size, LightMap::value_type());
  cv::Mat3f diffuse(size, cv::Vec3f());
  cv::Mat1f on_ground(size, 0);
  constexpr float kShare = 1.0F / (kSamplesPerSide * kSamplesPerSide);
  auto sample = samples_.begin();
  for (cv::Point place; place.y < size_.height; ++place.y) {
    for (place.x = 0; place.x < size_.width; ++place.x, ++sample) {
      const cv::Point pixel(place.x / kSamplesPerSide, place.y / kSamplesPerSide);
      const size_t pattern = PatternAt(place);
      const Point& sun = layout_.sky().SunRay(pattern);
      const std::optional<SurfaceHit> leaf = foliage.FirstHit(eye, sample->ray, sample->depth_m);
      const std::optional<SurfaceHit> mover =
          traffic.tracer.FirstHit(eye, sample->ray, leaf ? leaf->distance_m : sample->depth_m);
      const std::optional<SurfaceHit>& hit = mover ? mover : leaf;
      const float depth_m = hit ? hit->distance_m : sample->depth_m;
      const Point point = eye + depth_m * sample->ray;
      const bool open =
          (hit ? !structures_.Blocks(point, sun) : sample->sunlit) && !foliage.Blocks(point, sun);
      const bool sunlit = open && !traffic.tracer.Blocks(point, sun);
      const auto [from_sun, from_elsewhere] = hit ? Shade(*hit, point, sample->ray.normalized())
                                                  : std::pair(sample->from_sun, sample->from_elsewhere);
      At(result.radiance, pixel) += kShare * (from_elsewhere + ToFloat(sunlit) * from_sun);
      result.movers(pixel) += mover ? kShare : 0;
      result.moving_shadow(pixel) += !hit && open && !sunlit ? kShare : 0;
      if (place == pixel * kSamplesPerSide) result.depth_m(pixel) = depth_m;
      if (hit || !sample->on_ground) continue;
      result.sunlit_ground(pixel) += sunlit ? kShare : 0;
      on_ground(pixel) += kShare;
      Eigen::Map<Rgb>(diffuse(pixel).val) += kShare * sample->diffuse;
      At(change, pixel) += kShare * NearMovers(*sample, pattern, traffic);
    }
  }
  const cv::Mat1f kernel = (cv::Mat1f(3, 1) << 0.25F, 0.5F, 0.25F);
  cv::sepFilter2D(change, change, -1, kernel, kernel);
  cv::sepFilter2D(on_ground, on_ground, -1, kernel, kernel);
  for (cv::Point pixel; pixel.y < size.height; ++pixel.y) {
    for (pixel.x = 0; pixel.x < size.width; ++pixel.x)
      At(result.radiance, pixel) +=
          At(change, pixel).colwise() * (Eigen::Map<Rgb>(diffuse(pixel).val) / (on_ground(pixel) + 1e-6F));
  }
  return result;
}

}  // namespace gnomon::simulation
