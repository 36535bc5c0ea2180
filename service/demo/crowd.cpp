#include "service/demo/crowd.h"

#include <opencv2/core.hpp>

namespace gnomon::demo {
namespace {

/// No walker's shadow reaches further beyond its outline.
constexpr float kPenumbraMarginM = 0.12F;

float ShareHiddenByAny(const Beam& beam, std::span<const Capsule* const> parts, float blur_m,
                       const Capsule* except = nullptr) {
  float hidden = 0;
  for (const Capsule* part : parts) {
    if (part != except) hidden = std::max(hidden, ShareHidden(beam, *part, blur_m));
    if (hidden == 1) break;
  }
  return hidden;
}

/// The part of a walker that a pixel shows.
struct Glimpse {
  PartHit hit;
  float coverage = 0;  ///< Of the pixel by the whole walker, 0..1.
};

Glimpse GlimpseOf(const Walker& walker, const Ray& ray, float pixel_size_m) {
  Glimpse glimpse;
  if (ClosestApproach(ray, walker.bounds).miss > walker.bounds.radius) return glimpse;
  PartHit grazed;
  for (size_t part = 0; part < kBodyParts; ++part) {
    const Capsule& capsule = walker.body[part];
    const Approach approach = ClosestApproach(ray, capsule);
    const float coverage = std::min(0.5F + (capsule.radius - approach.miss) / pixel_size_m, 1.0F);
    if (coverage <= 0 || approach.along <= 0) continue;
    if (coverage > glimpse.coverage) {
      glimpse.coverage = coverage;
      grazed = {part, approach.along};
    }
    const float distance = EntryDistance(ray, capsule);
    if (distance < glimpse.hit.distance) glimpse.hit = {part, distance};
  }
  if (glimpse.hit.distance == kNever) glimpse.hit = grazed;
  return glimpse;
}

/// Cloth is mottled, so that a stereo matcher has something to hold on to.
Rgb ClothAlbedo(const Walker& walker, size_t part, const Vec3& point, float pixel_size_m) {
  const Vec3 own = walker.DirectionFromWorld(point - walker.body[part].from);
  const Vec2 at(own.x() + 0.7F * own.y() + 9 * walker.scale,
                own.z() + 0.5F * own.y() + static_cast<float>(part));
  return walker.albedos[part] * (1 + 0.3F * Grain(at, pixel_size_m));
}

}  // namespace

Crowd::Crowd(int count, double clock_s, const Street& street, const AmbientLight& ambient,
             const Weather& weather)
    : street_(street), weather_(weather) {
  for (int index = 0; index < count; ++index) walkers_.push_back(WalkerAt(index, clock_s, street));
  // Far ones first, so that the edges of near ones blend over them.
  std::ranges::stable_sort(walkers_, std::greater(), [](const Walker& walker) { return walker.feet.norm(); });
  lights_.reserve(walkers_.size());
  for (const Walker& walker : walkers_) lights_.emplace_back(walker, street, ambient, weather);
}

void Crowd::Draw(const StillView& view, Sight& sight) const {
  view.sight().radiance.copyTo(sight.radiance);
  view.sight().depth.copyTo(sight.depth);
  sight.sunlit = view.sight().sunlit.clone();
  sight.movers = cv::Mat1b(view.eye().size, 0);
  sight.moving_shadow = cv::Mat1b(view.eye().size, 0);
  if (walkers_.empty()) return;

  for (const StillView::Tile& tile : view.tiles()) {
    for (size_t lamp = 0; lamp < kLampCount; ++lamp) {
      if (weather_.Shines(lamp)) CastShadows(lamp, view, tile, sight);
    }
    DimGround(view, tile, sight);
  }
  for (size_t index = 0; index < walkers_.size(); ++index) DrawWalker(index, view.eye(), sight);
}

std::vector<const Capsule*> Crowd::Casters(size_t lamp, const Vec3& centre, float radius) const {
  const Ray ray = weather_.BeamTo(lamp, centre).ray;
  const auto may_shade = [&](const Capsule& capsule) {
    const Approach approach = ClosestApproach(ray, capsule);
    return approach.miss < capsule.radius + radius + kPenumbraMarginM && approach.along > -radius - 2;
  };
  std::vector<const Capsule*> casters;
  for (const Walker& walker : walkers_) {
    if (!may_shade(walker.bounds)) continue;
    for (const Capsule& part : walker.body) {
      if (may_shade(part)) casters.push_back(&part);
    }
  }
  return casters;
}

void Crowd::CastShadows(size_t lamp, const StillView& view, const StillView::Tile& tile, Sight& sight) const {
  const std::vector<const Capsule*> casters = Casters(lamp, tile.centre, tile.radius);
  if (casters.empty()) return;
  ForEachPixel(tile.pixels, [&](cv::Point pixel) {
    const float visible = view.Visibility(lamp, pixel);
    if (visible == 0) return;
    const StillView::Surface surface = view.SurfaceAt(pixel);
    const Vec3& normal = street_.face(surface.face).normal;
    const Beam beam = weather_.BeamTo(lamp, surface.point);
    const float hidden =
        ShareHiddenByAny(beam, casters, ShadowBlur(surface.pixel_size_m, beam.ray.direction.dot(normal)));
    if (hidden == 0) return;
    const Rgb lost =
        view.AlbedoAt(pixel) * weather_.Irradiance(lamp, beam, normal) * (visible * hidden / kPi);
    auto radiance = RadianceAt(sight.radiance, pixel);
    radiance = (radiance - lost).max(0);
    if (lamp != kSun) return;
    sight.sunlit(pixel) = cv::saturate_cast<std::uint8_t>(255 * visible * (1 - hidden));
    if (visible > 0.5F && hidden > 0.5F) sight.moving_shadow(pixel) = 255;
  });
}

void Crowd::DimGround(const StillView& view, const StillView::Tile& tile, Sight& sight) const {
  // The change is smooth, so it is found at the tile's corners; near the feet, at those of its quarters.
  constexpr float kFeetM = 1.2F;
  float nearest = kNever;
  for (const Walker& walker : walkers_)
    nearest = std::min(nearest, (walker.feet - tile.centre).squaredNorm());
  nearest = std::sqrt(nearest) - tile.radius;
  if (nearest > WalkerLight::kReachM) return;

  const Eye& eye = view.eye();
  const Vec3& up = street_.face(kGroundFace).normal;
  const auto change_at = [&](int x, int y) {
    const Vec3 step = eye.StepThrough(static_cast<float>(x), static_cast<float>(y));
    const Vec3 point = eye.position + step * (eye.position.dot(up) / std::max(-step.dot(up), 1e-3F));
    Rgb sum = Rgb::Zero();
    for (const WalkerLight& light : lights_) sum += light.ChangeOnGround(point);
    return Rgb(sum / kPi);
  };
  constexpr int kSide = StillView::kTileSide;
  const int cell = nearest < kFeetM ? kSide / 2 : kSide;
  std::array<std::array<Rgb, 3>, 3> corners;
  for (int row = 0; row * cell <= kSide; ++row) {
    for (int column = 0; column * cell <= kSide; ++column) {
      corners[static_cast<size_t>(row)][static_cast<size_t>(column)] =
          change_at(tile.pixels.x + column * cell, tile.pixels.y + row * cell);
    }
  }
  const float cells_per_pixel = 1 / static_cast<float>(cell);
  ForEachPixel(tile.pixels, [&](cv::Point pixel) {
    if (view.SurfaceAt(pixel).face != kGroundFace) return;
    const cv::Point2f at = cv::Point2f(pixel - tile.pixels.tl()) * cells_per_pixel;
    const int column = static_cast<int>(at.x);
    const int row = static_cast<int>(at.y);
    const float right = at.x - static_cast<float>(column);
    const float down = at.y - static_cast<float>(row);
    const Rgb* upper = corners.data()[row].data() + column;
    const Rgb* lower = corners.data()[row + 1].data() + column;
    const Rgb change = (1 - down) * (upper[0] + right * (upper[1] - upper[0])) +
                       down * (lower[0] + right * (lower[1] - lower[0]));
    auto radiance = RadianceAt(sight.radiance, pixel);
    radiance = (radiance + view.AlbedoAt(pixel) * change).max(0);
  });
}

void Crowd::DrawWalker(size_t index, const Eye& eye, Sight& sight) const {
  const Walker& walker = walkers_[index];
  Box extent{walker.feet, walker.feet};
  for (const Capsule& part : walker.body) {
    const Box box = Box{part.from.cwiseMin(part.to), part.from.cwiseMax(part.to)}.GrownBy(part.radius);
    extent = {extent.low.cwiseMin(box.low), extent.high.cwiseMax(box.high)};
  }
  const Vec3 centre = (extent.low + extent.high) / 2;
  const float radius = (extent.high - centre).norm();
  const float pixel_size = eye.PixelSizeAt((centre - eye.position).norm());

  std::array<std::vector<const Capsule*>, kLampCount> casters;
  std::array<std::vector<int>, kLampCount> boxes;
  for (size_t lamp = 0; lamp < kLampCount; ++lamp) {
    casters[lamp] = Casters(lamp, centre, radius);
    street_.FindBoxesNear(weather_.BeamTo(lamp, centre).ray, radius, boxes[lamp]);
  }

  ForEachPixel(eye.Covering(extent), [&](cv::Point pixel) {
    const Vec3 step = eye.StepThrough(static_cast<float>(pixel.x), static_cast<float>(pixel.y));
    const Ray ray{eye.position, step.normalized()};
    const auto [hit, coverage] = GlimpseOf(walker, ray, pixel_size);
    const float depth = hit.distance / step.norm();
    if (depth >= sight.depth(pixel)) return;

    const Capsule& part = walker.body[hit.part];
    const Vec3 point = ray.At(hit.distance);
    const Vec3 normal = NormalAt(part, point);
    Rgb irradiance = lights_[index].Irradiance(normal);
    std::array<float, kLampCount> visible{};
    for (size_t lamp = 0; lamp < kLampCount; ++lamp) {
      const Beam beam = weather_.BeamTo(lamp, point + pixel_size * normal);
      if (!weather_.Shines(lamp) || beam.ray.direction.dot(normal) <= 0) continue;
      visible[lamp] = street_.Visibility(beam, pixel_size, boxes[lamp]) *
                      (1 - ShareHiddenByAny(beam, casters[lamp], pixel_size, &part));
      irradiance += visible[lamp] * weather_.Irradiance(lamp, beam, normal);
    }
    auto radiance = RadianceAt(sight.radiance, pixel);
    radiance += coverage * (ClothAlbedo(walker, hit.part, point, pixel_size) * irradiance / kPi - radiance);
    if (coverage < 0.5F) return;
    sight.depth(pixel) = depth;
    sight.sunlit(pixel) = cv::saturate_cast<std::uint8_t>(255 * visible[kSun]);
    sight.movers(pixel) = 255;
    sight.moving_shadow(pixel) = 0;
  });
}

}  // namespace gnomon::demo
