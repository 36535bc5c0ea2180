#include "simulation/demo/still_view.h"

#include <opencv2/core.hpp>

namespace gnomon::demo {
namespace {

constexpr float kLiftM = 0.002F;  ///< Shadow rays start this far off their surface.
constexpr float kGroundAlbedoRangeM = 20;

}  // namespace

cv::Point2f Eye::Project(const Vec3& point) const {
  const Vec3 seen = InCamera(point);
  return {static_cast<float>(intrinsics.cx + intrinsics.fx * seen.x() / seen.z()),
          static_cast<float>(intrinsics.cy + intrinsics.fy * seen.y() / seen.z())};
}

cv::Rect Eye::Covering(const Box& box) const {
  constexpr float kNearestDepthM = 0.1F;
  const cv::Rect picture({}, size);
  cv::Rect covered;
  int behind = 0;
  for (int index = 0; index < 8; ++index) {
    const Vec3 corner((index & 1 ? box.high : box.low).x(), (index & 2 ? box.high : box.low).y(),
                      (index & 4 ? box.high : box.low).z());
    if (InCamera(corner).z() < kNearestDepthM) {
      ++behind;
    } else {
      covered |= cv::Rect(cv::Point(Project(corner)) - cv::Point(1, 1), cv::Size(3, 3));
    }
  }
  return behind > 0 && behind < 8 ? picture : covered & picture;
}

StillView::StillView(const Street& street, const Eye& eye)
    : street_(street),
      eye_(eye),
      corner_step_(eye.StepThrough(0, 0)),
      step_per_column_(eye.world_from_camera.col(0) / static_cast<float>(eye.intrinsics.fx)),
      step_per_row_(eye.world_from_camera.col(1) / static_cast<float>(eye.intrinsics.fy)),
      faces_(eye.size),
      dry_albedos_(eye.size, cv::Vec3f()),
      wetting_order_(eye.size, 0),
      layers_{cv::Mat3f(eye.size), cv::Mat1f(eye.size), cv::Mat1b(eye.size, 0), {}, {}} {
  std::vector<cv::Rect> covered;
  for (const Box& box : street.boxes()) covered.push_back(eye.Covering(box));
  std::vector<int> boxes;
  for (int y = 0; y < eye.size.height; y += kTileSide) {
    for (int x = 0; x < eye.size.width; x += kTileSide) {
      const cv::Rect pixels = cv::Rect(x, y, kTileSide, kTileSide) & cv::Rect({}, eye.size);
      boxes.clear();
      for (size_t box = 0; box < covered.size(); ++box) {
        if (!(covered[box] & pixels).empty()) boxes.push_back(static_cast<int>(box));
      }
      CastTile(pixels, boxes);
    }
  }
  FindEdges();
  for (cv::Mat1b& visibility : visibility_) visibility = cv::Mat1b(eye.size, 0);
}

void StillView::CastTile(const cv::Rect& pixels, std::span<const int> boxes) {
  Box bounds{Vec3::Constant(kNever), Vec3::Constant(-kNever)};
  ForEachPixel(pixels, [&](cv::Point pixel) {
    const Vec3 step = eye_.StepThrough(static_cast<float>(pixel.x), static_cast<float>(pixel.y));
    const Hit hit = street_.Cast({eye_.position, step.normalized()}, boxes);
    faces_(pixel) = static_cast<std::uint8_t>(hit.face);
    layers_.depth(pixel) = hit.distance / step.norm();
    if (hit.face == kNoFace) return;
    PaintPixel(pixel);
    const Vec3 point = SurfaceAt(pixel).point;
    bounds = {bounds.low.cwiseMin(point), bounds.high.cwiseMax(point)};
  });
  if (bounds.low.x() == kNever) return;
  tiles_.push_back({pixels, (bounds.low + bounds.high) / 2, (bounds.high - bounds.low).norm() / 2});
}

void StillView::PaintPixel(cv::Point pixel) {
  const Surface surface = SurfaceAt(pixel);
  const Face& face = street_.face(surface.face);
  const float depth = layers_.depth(pixel);
  const Vec3 step = (surface.point - eye_.position) / depth;
  // How far the point moves over its face from one pixel to the next.
  const auto slide = [&](const Vec3& turn) -> Vec3 {
    return depth * (turn - step * (turn.dot(face.normal) / step.dot(face.normal)));
  };
  const Vec3 across = slide(step_per_column_);
  const Vec3 down = slide(step_per_row_);
  const Vec2 size =
      face.CoordinatesOf((across.cwiseAbs2() + down.cwiseAbs2()).cwiseSqrt()).cwiseMin(50).cwiseMax(1e-3F);
  const Vec3 spread = 0.25F * (across.squaredNorm() > down.squaredNorm() ? across : down);
  RgbAt(dry_albedos_, pixel) = (street_.AlbedoAt(surface.face, surface.point - spread, size) +
                                street_.AlbedoAt(surface.face, surface.point + spread, size)) /
                               2;
  if (street_.IsPaving(surface.face, surface.point)) {
    wetting_order_(pixel) = static_cast<std::uint8_t>(1 + 254 * WettingOrder(surface.point.head<2>()));
  }
}

void StillView::FindEdges() {
  constexpr int kSamples = 8;
  const cv::Rect picture({}, eye_.size);
  ForEachPixel(picture, [&](cv::Point pixel) {
    for (const cv::Point side : {cv::Point(1, 0), cv::Point(-1, 0), cv::Point(0, 1), cv::Point(0, -1)}) {
      const cv::Point neighbour = pixel + side;
      if (!picture.contains(neighbour) || faces_(neighbour) == faces_(pixel)) continue;
      int covered = 0;
      for (int sample = 0; sample < kSamples; ++sample) {
        const float x = static_cast<float>(pixel.x) + (static_cast<float>(sample) + 0.5F) / kSamples - 0.5F;
        const float y = static_cast<float>(pixel.y) +
                        (static_cast<float>(sample * 3 % kSamples) + 0.5F) / kSamples - 0.5F;
        if (street_.Cast({eye_.position, eye_.StepThrough(x, y).normalized()}).face == faces_(neighbour))
          ++covered;
      }
      if (covered == 0) continue;
      edges_.push_back({pixel, neighbour, static_cast<float>(covered) / kSamples});
      return;
    }
  });
}

void StillView::UpdateVisibility(size_t lamp) {
  const Vec3 direction = weather_.BeamTo(lamp, Vec3::Zero()).ray.direction;
  if (!weather_.Shines(lamp) || visibility_made_for_[lamp] == direction) return;
  visibility_made_for_[lamp] = direction;

  std::vector<int> boxes;
  for (const Tile& tile : tiles_) {
    street_.FindBoxesNear(weather_.BeamTo(lamp, tile.centre).ray, tile.radius, boxes);
    ForEachPixel(tile.pixels, [&](cv::Point pixel) {
      const Surface surface = SurfaceAt(pixel);
      if (surface.face == kNoFace) return;
      const Vec3& normal = street_.face(surface.face).normal;
      const Beam beam = weather_.BeamTo(lamp, surface.point + kLiftM * normal);
      const float cosine = beam.ray.direction.dot(normal);
      const float visible =
          cosine > 0 ? street_.Visibility(beam, ShadowBlur(surface.pixel_size_m, cosine), boxes) : 0;
      visibility_[lamp](pixel) = cv::saturate_cast<std::uint8_t>(255 * visible);
    });
  }
}

void StillView::UpdateAlbedos() {
  albedos_.create(eye_.size);
  ForEachPixel(cv::Rect({}, eye_.size), [&](cv::Point pixel) {
    const Rgb dry(dry_albedos_(pixel).val);
    const int order = wetting_order_(pixel);
    RgbAt(albedos_, pixel) =
        order == 0 ? dry : weather_.PavingAlbedo(dry, static_cast<float>(order - 1) / 255);
  });
}

Rgb StillView::Shade(cv::Point pixel, const AmbientLight& ambient) const {
  const Surface surface = SurfaceAt(pixel);
  if (surface.face == kNoFace) {
    return ambient.SkyRadiance(
        eye_.StepThrough(static_cast<float>(pixel.x), static_cast<float>(pixel.y)).normalized());
  }
  Rgb irradiance = ambient.Irradiance(surface.face, surface.point);
  for (size_t lamp = 0; lamp < kLampCount; ++lamp) {
    if (visibility_[lamp](pixel) == 0) continue;
    irradiance += Visibility(lamp, pixel) * weather_.Irradiance(lamp, weather_.BeamTo(lamp, surface.point),
                                                                street_.face(surface.face).normal);
  }
  return AlbedoAt(pixel) * irradiance * (1 / kPi);
}

void StillView::Light(const Weather& weather, const AmbientLight& ambient) {
  const bool same_ground = !albedos_.empty() && weather.ground_factor == weather_.ground_factor &&
                           weather.wet_level == weather_.wet_level;
  weather_ = weather;
  if (!same_ground) UpdateAlbedos();
  for (size_t lamp = 0; lamp < kLampCount; ++lamp) UpdateVisibility(lamp);
  ForEachPixel(cv::Rect({}, eye_.size),
               [&](cv::Point pixel) { RgbAt(layers_.radiance, pixel) = Shade(pixel, ambient); });
  for (const Edge& edge : edges_) {
    auto radiance = RgbAt(layers_.radiance, edge.pixel);
    radiance += edge.share * (Shade(edge.neighbour, ambient) - radiance);
  }
  if (weather.Shines(kSun)) {
    visibility_[kSun].copyTo(layers_.sunlit);
  } else {
    layers_.sunlit = 0;
  }
  ground_albedo_ = MeasureGroundAlbedo();
}

float StillView::MeasureGroundAlbedo() const {
  std::array<double, 2> sums{};  // In shade, in the sun.
  std::array<int, 2> counts{};
  ForEachPixel(cv::Rect({}, eye_.size), [&](cv::Point pixel) {
    if (faces_(pixel) != kGroundFace || layers_.depth(pixel) > kGroundAlbedoRangeM) return;
    const size_t lit = layers_.sunlit(pixel) > 127 ? 1 : 0;
    sums[lit] += AlbedoAt(pixel).y();
    ++counts[lit];
  });
  const size_t used = counts[1] > 0 ? 1 : 0;
  return static_cast<float>(sums[used] / std::max(counts[used], 1));
}

}  // namespace gnomon::demo
