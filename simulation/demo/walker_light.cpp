#include "simulation/demo/walker_light.h"

namespace gnomon::demo {
namespace {

// A walker's surroundings are sampled in cells of equal solid angle, in its own frame.
constexpr int kAzimuths = 16;
constexpr int kLevels = 16;
constexpr size_t kCells = size_t{kAzimuths} * kLevels;

constexpr int kStrides = 8;
constexpr int kGridSide = WalkerLight::kGridSide;
constexpr float kGridMiddle = (kGridSide - 1) / 2.0F;

/// The grid under a walker is fine near the feet: half of its nodes lie within about this distance.
constexpr float kGridCoreM = 0.8F;
constexpr float kNodesPerUnit = kGridMiddle * (WalkerLight::kReachM + kGridCoreM) / WalkerLight::kReachM;

float NodeAt(float metres) { return kGridMiddle + kNodesPerUnit * metres / (std::abs(metres) + kGridCoreM); }

float MetresAt(int node) {
  const float unit = (static_cast<float>(node) - kGridMiddle) / kNodesPerUnit;
  return kGridCoreM * unit / (1 - std::abs(unit));
}

Vec3 Upwards(float azimuth, float up) {
  const float level = std::sqrt(1 - up * up);
  return {level * std::cos(azimuth), level * std::sin(azimuth), up};
}

size_t CellOf(float azimuth, float up) {
  const int column = static_cast<int>((azimuth / (2 * kPi) + 2) * kAzimuths) % kAzimuths;
  const int cell = std::min(static_cast<int>((up + 1) / 2 * kLevels), kLevels - 1) * kAzimuths + column;
  return static_cast<size_t>(cell);
}

const std::vector<Vec3>& CellDirections() {
  static const std::vector<Vec3> kDirections = [] {
    std::vector<Vec3> directions;
    for (int level = 0; level < kLevels; ++level) {
      for (int column = 0; column < kAzimuths; ++column) {
        directions.push_back(Upwards((static_cast<float>(column) + 0.5F) * 2 * kPi / kAzimuths,
                                     (static_cast<float>(level) + 0.5F) * 2 / kLevels - 1));
      }
    }
    return directions;
  }();
  return kDirections;
}

/// A body as one point of the ground sees it. Shares are of the cosine-weighted hemisphere.
struct BodyFromGround {
  struct HiddenCell {
    size_t cell;
    float share;
  };
  struct SeenPart {
    size_t part;
    float share = 0;
    Vec3 mean_normal = Vec3::Zero();
  };

  std::vector<HiddenCell> hidden;
  std::vector<SeenPart> seen;
};

BodyFromGround LookAt(const Body& body, const Vec2& from) {
  // Rays are spent only on the window of directions in which the body can be.
  constexpr float kBodyRadiusM = 0.5F;
  constexpr float kBodyHeightM = 1.8F;
  const float distance = from.norm();
  const bool underneath = distance <= kBodyRadiusM;
  const float half_width = underneath ? kPi : std::asin(kBodyRadiusM / distance);
  const float top = underneath ? 1 : kBodyHeightM / std::hypot(kBodyHeightM, distance - 0.3F);
  const int rays = underneath ? 233 : 144;
  const float share = half_width / kPi * top * top / static_cast<float>(rays);

  std::array<float, kCells> hidden{};
  std::array<BodyFromGround::SeenPart, kBodyParts> seen{};
  for (int index = 0; index < rays; ++index) {
    const float golden = static_cast<float>(index) * std::numbers::phi_v<float>;
    const float across = 2 * (golden - std::floor(golden)) - 1;
    const float azimuth = std::atan2(-from.y(), -from.x()) + half_width * across;
    const float up = top * std::sqrt((static_cast<float>(index) + 0.5F) / static_cast<float>(rays));
    const Ray ray{{from.x(), from.y(), 0}, Upwards(azimuth, up)};
    const auto [part, entry] = FirstPartHit(body, ray);
    if (entry == kNever) continue;
    hidden[CellOf(azimuth, up)] += share;
    seen[part].share += share;
    seen[part].mean_normal += share * NormalAt(body[part], ray.At(entry));
  }

  BodyFromGround view;
  for (size_t cell = 0; cell < kCells; ++cell) {
    if (hidden[cell] > 0) view.hidden.push_back({cell, hidden[cell]});
  }
  for (size_t part = 0; part < kBodyParts; ++part) {
    if (seen[part].share > 0)
      view.seen.push_back({part, seen[part].share, seen[part].mean_normal / seen[part].share});
  }
  return view;
}

/// For each node of the grid; those on its rim see nothing. All walkers have one shape, so this is made once.
const std::vector<BodyFromGround>& ViewsOfStride(float stride) {
  static const auto kViews = [] {
    std::array<std::vector<BodyFromGround>, kStrides> views;
    for (size_t step = 0; step < kStrides; ++step) {
      const Body body = BodyInStride(static_cast<float>(step) / kStrides);
      for (int row = 0; row < kGridSide; ++row) {
        for (int column = 0; column < kGridSide; ++column) {
          const bool on_rim = std::min(row, column) == 0 || std::max(row, column) == kGridSide - 1;
          views[step].push_back(on_rim ? BodyFromGround{} : LookAt(body, {MetresAt(column), MetresAt(row)}));
        }
      }
    }
    return views;
  }();
  return kViews[static_cast<size_t>(std::lround(stride * kStrides)) % kStrides];
}

/// The mean of max(normal · light, 0) over a rounded surface, of whose normals only the mean is known.
float MeanCosine(const Vec3& mean_normal, const Vec3& to_light) {
  const float cosine = mean_normal.dot(to_light);
  const float variance = std::max(1 - mean_normal.squaredNorm(), 0.0F) / 2;
  const float rounding = 0.4F * std::sqrt(variance) * std::max(1 - std::abs(cosine) / 0.6F, 0.0F);
  return std::max(cosine, 0.0F) + rounding;
}

}  // namespace

WalkerLight::WalkerLight(const Walker& walker, const Street& street, const AmbientLight& ambient,
                         const Weather& weather)
    : walker_(walker) {
  const Vec3 waist = walker.feet + Vec3::UnitZ();
  std::array<Rgb, kCells> surroundings;
  on_axes_.fill(Rgb::Zero());
  for (size_t cell = 0; cell < kCells; ++cell) {
    const Vec3& direction = CellDirections()[cell];
    surroundings[cell] = ambient.Radiance({waist, walker.DirectionToWorld(direction)});
    for (size_t axis = 0; axis < 3; ++axis) {
      const float cosine = direction[static_cast<int>(axis)];
      on_axes_[2 * axis + (cosine > 0 ? 1 : 0)] += surroundings[cell] * (std::abs(cosine) * 4 * kPi / kCells);
    }
  }

  std::array<Vec3, kLampCount> to_lamps;
  std::array<Rgb, kLampCount> lamps;
  for (size_t lamp = 0; lamp < kLampCount; ++lamp) {
    const Beam beam = weather.BeamTo(lamp, waist);
    to_lamps[lamp] = walker.DirectionFromWorld(beam.ray.direction);
    lamps[lamp] = weather.Irradiance(lamp, beam, beam.ray.direction) * street.Visibility(beam, 0.5F);
  }

  const std::vector<BodyFromGround>& views = ViewsOfStride(walker.stride);
  for (size_t node = 0; node < changes_.size(); ++node) {
    Rgb change = Rgb::Zero();
    for (const auto& [cell, share] : views[node].hidden) change -= kPi * share * surroundings[cell];
    for (const auto& [part, share, normal] : views[node].seen) {
      Rgb irradiance = IrradianceInOwnFrame(normal);
      for (size_t lamp = 0; lamp < kLampCount; ++lamp) {
        if (weather.Shines(lamp)) irradiance += lamps[lamp] * MeanCosine(normal, to_lamps[lamp]);
      }
      change += share * walker.albedos[part] * irradiance;
    }
    changes_[node] = Padded(change);
  }
}

Rgb WalkerLight::IrradianceInOwnFrame(const Vec3& normal) const {
  const Vec3 weights = normal.cwiseAbs2() / (normal.squaredNorm() + 1e-9F);
  return weights.x() * on_axes_[normal.x() > 0 ? 1 : 0] + weights.y() * on_axes_[normal.y() > 0 ? 3 : 2] +
         weights.z() * on_axes_[normal.z() > 0 ? 5 : 4];
}

Rgb WalkerLight::Irradiance(const Vec3& normal_in_world) const {
  return IrradianceInOwnFrame(walker_.DirectionFromWorld(normal_in_world));
}

Packet WalkerLight::ChangeOnGround(const Vec3& point) const {
  const Vec2 own = walker_.DirectionFromWorld(point - walker_.feet).head<2>() / walker_.scale;
  if (own.squaredNorm() >= 0.999F * kReachM * kReachM) return Packet::Zero();
  return Interpolate(changes_.data(), kGridSide, {NodeAt(own.x()), NodeAt(own.y())});
}

}  // namespace gnomon::demo
