#include "simulation/demo/crowd.h"

#include <opencv2/core.hpp>

namespace gnomon::demo {
namespace {

/// No shadow reaches further beyond its caster's outline, in metres for each metre from the caster.
constexpr float kPenumbraMargin = 0.015F;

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

Glimpse GlimpseOf(const Walker& walker, std::span<const size_t> parts, const Ray& ray, float pixel_size_m) {
  Glimpse glimpse;
  PartHit grazed;
  for (const size_t part : parts) {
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

void Crowd::Draw(const StillView& view, RadianceLayers& layers) const {
  view.layers().radiance.copyTo(layers.radiance);
  view.layers().depth.copyTo(layers.depth);
  layers.sunlit = view.layers().sunlit.clone();
  layers.movers = cv::Mat1b(view.eye().size, 0);
  layers.moving_shadow = cv::Mat1b(view.eye().size, 0);
  if (walkers_.empty()) return;

  Casters casters;
  for (const StillView::Tile& tile : view.tiles()) {
    for (size_t lamp = 0; lamp < kLampCount; ++lamp) {
      if (!weather_.Shines(lamp)) continue;
      FindCasters(lamp, tile.centre, tile.radius, casters);
      if (!casters.empty()) CastShadows(lamp, casters, view, tile, layers);
    }
    DimGround(view, tile, layers);
  }
  for (size_t index = 0; index < walkers_.size(); ++index) DrawWalker(index, view.eye(), layers);
}

void Crowd::FindCasters(size_t lamp, const Vec3& centre, float radius, Casters& casters) const {
  const Ray ray = weather_.BeamTo(lamp, centre).ray;
  const auto may_shade = [&](const Capsule& capsule) {
    const Approach approach = ClosestApproach(ray, capsule);
    return approach.miss < capsule.radius + radius + kPenumbraMargin * (1 + approach.along) &&
           approach.along > -radius - capsule.radius - 0.6F;
  };
  casters.clear();
  for (const Walker& walker : walkers_) {
    if (!may_shade(walker.bounds)) continue;
    for (const Capsule& part : walker.body) {
      if (may_shade(part)) casters.push_back(&part);
    }
  }
}

void Crowd::CastShadows(size_t lamp, const Casters& casters, const StillView& view,
                        const StillView::Tile& tile, RadianceLayers& layers) const {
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
    auto radiance = RgbAt(layers.radiance, pixel);
    radiance = (radiance - lost).max(0);
    if (lamp != kSun) return;
    layers.sunlit(pixel) = cv::saturate_cast<std::uint8_t>(255 * visible * (1 - hidden));
    if (visible > 0.5F && hidden > 0.5F) layers.moving_shadow(pixel) = 255;
  });
}

void Crowd::DimGround(const StillView& view, const StillView::Tile& tile, RadianceLayers& layers) const {
  // The change is smooth, so it is found at the tile's corners; near the feet, at those of its quarters.
  constexpr float kFeetM = 0.7F;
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
    Packet sum = Packet::Zero();
    for (const WalkerLight& light : lights_) sum += light.ChangeOnGround(point);
    return Packet(sum / kPi);
  };
  constexpr int kSide = StillView::kTileSide;
  const int cell = nearest < kFeetM ? kSide / 2 : kSide;
  std::array<std::array<Packet, 3>, 3> corners;
  for (int row = 0; row * cell <= kSide; ++row) {
    for (int column = 0; column * cell <= kSide; ++column) {
      corners[static_cast<size_t>(row)][static_cast<size_t>(column)] =
          change_at(tile.pixels.x + column * cell, tile.pixels.y + row * cell);
    }
  }
  const float step = 1 / static_cast<float>(cell);
  for (int row = 0; row < tile.pixels.height; ++row) {
    const int y = tile.pixels.y + row;
    const float down = static_cast<float>(row & (cell - 1)) * step;
    const Packet* upper = corners[row < cell ? 0 : 1].data();
    const Packet* lower = corners[row < cell ? 1 : 2].data();
    for (int first = 0; first < tile.pixels.width; first += cell, ++upper, ++lower) {
      Packet change = upper[0] + down * (lower[0] - upper[0]);
      const Packet slope = (upper[1] + down * (lower[1] - upper[1]) - change) * step;
      for (int column = first; column < std::min(first + cell, tile.pixels.width);
           ++column, change += slope) {
        const cv::Point pixel(tile.pixels.x + column, y);
        if (view.FaceAt(pixel) == kGroundFace)
          RgbAt(layers.radiance, pixel) += view.AlbedoAt(pixel) * change.head<3>();
      }
    }
  }
}

void Crowd::DrawWalker(size_t index, const Eye& eye, RadianceLayers& layers) const {
  const Walker& walker = walkers_[index];
  Box extent{walker.feet, walker.feet};
  for (const Capsule& part : walker.body) {
    const Box box = Box{part.from.cwiseMin(part.to), part.from.cwiseMax(part.to)}.GrownBy(part.radius);
    extent = {extent.low.cwiseMin(box.low), extent.high.cwiseMax(box.high)};
  }
  constexpr int kSide = StillView::kTileSide;
  const cv::Rect covered = eye.Covering(extent);
  Patch patch;
  for (int y = covered.y; y < covered.br().y; y += kSide) {
    for (int x = covered.x; x < covered.br().x; x += kSide) {
      patch.pixels = cv::Rect(x, y, kSide, kSide) & covered;
      if (Survey(walker, eye, patch)) DrawPatch(index, eye, patch, layers);
    }
  }
}

bool Crowd::Survey(const Walker& walker, const Eye& eye, Patch& patch) const {
  const cv::Point2f middle = cv::Point2f(patch.pixels.tl() + patch.pixels.br() - cv::Point(1, 1)) / 2;
  const Ray ray{eye.position, eye.StepThrough(middle.x, middle.y).normalized()};
  patch.pixel_size_m = eye.PixelSizeAt((walker.feet - eye.position).norm());
  const float half_diagonal = 0.75F * StillView::kTileSide * patch.pixel_size_m;
  float nearest = kNever;
  float farthest = 0;
  patch.parts.clear();
  for (size_t part = 0; part < kBodyParts; ++part) {
    const Approach approach = ClosestApproach(ray, walker.body[part]);
    if (approach.miss > walker.body[part].radius + half_diagonal) continue;
    patch.parts.push_back(part);
    nearest = std::min(nearest, approach.along - 1.3F * walker.body[part].radius);
    farthest = std::max(farthest, approach.along);
  }
  if (patch.parts.empty()) return false;

  const Vec3 centre = ray.At((nearest + farthest) / 2);
  const float radius = (farthest - nearest) / 2 + half_diagonal;
  for (size_t lamp = 0; lamp < kLampCount; ++lamp) {
    if (!weather_.Shines(lamp)) continue;
    FindCasters(lamp, centre, radius, patch.casters[lamp]);
    street_.FindBoxesNear(weather_.BeamTo(lamp, centre).ray, radius, patch.boxes[lamp]);
  }
  return true;
}

void Crowd::DrawPatch(size_t index, const Eye& eye, const Patch& patch, RadianceLayers& layers) const {
  const Walker& walker = walkers_[index];
  const float pixel_size = patch.pixel_size_m;
  ForEachPixel(patch.pixels, [&](cv::Point pixel) {
    const Vec3 step = eye.StepThrough(static_cast<float>(pixel.x), static_cast<float>(pixel.y));
    const Ray ray{eye.position, step.normalized()};
    const auto [hit, coverage] = GlimpseOf(walker, patch.parts, ray, pixel_size);
    const float depth = hit.distance / step.norm();
    if (depth >= layers.depth(pixel)) return;

    const Capsule& part = walker.body[hit.part];
    const Vec3 point = ray.At(hit.distance);
    const Vec3 normal = NormalAt(part, point);
    Rgb irradiance = lights_[index].Irradiance(normal);
    std::array<float, kLampCount> visible{};
    for (size_t lamp = 0; lamp < kLampCount; ++lamp) {
      if (!weather_.Shines(lamp)) continue;
      const Beam beam = weather_.BeamTo(lamp, point + pixel_size * normal);
      if (beam.ray.direction.dot(normal) <= 0) continue;
      visible[lamp] = street_.Visibility(beam, pixel_size, patch.boxes[lamp]) *
                      (1 - ShareHiddenByAny(beam, patch.casters[lamp], pixel_size, &part));
      irradiance += visible[lamp] * weather_.Irradiance(lamp, beam, normal);
    }
    auto radiance = RgbAt(layers.radiance, pixel);
    radiance += coverage * (ClothAlbedo(walker, hit.part, point, pixel_size) * irradiance / kPi - radiance);
    if (coverage < 0.5F) return;
    layers.depth(pixel) = depth;
    layers.sunlit(pixel) = cv::saturate_cast<std::uint8_t>(255 * visible[kSun]);
    layers.movers(pixel) = 255;
    layers.moving_shadow(pixel) = 0;
  });
}

}  // namespace gnomon::demo
