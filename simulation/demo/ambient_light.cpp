#include "simulation/demo/ambient_light.h"

#include <Eigen/Geometry>

namespace gnomon::demo {
namespace {

/// Probes and rays start this far off their surface.
constexpr float kClearanceM = 0.004F;

// Ground probes are densest in the middle of the square, and four times further apart kSqueezeM from there.
constexpr float kDensestEast = 0.5F;
constexpr float kDensestNorth = 8.5F;
constexpr float kSqueezeM = 14;
constexpr float kGroundSpacingM = 0.33F;

Vec2 Squeezed(const Vec2& east_north) {
  const Eigen::Array2f offset = east_north - Vec2(kDensestEast, kDensestNorth);
  return offset / (1 + offset.abs() / kSqueezeM);
}

Vec2 Unsqueezed(const Vec2& squeezed) {
  return Vec2(kDensestEast, kDensestNorth).array() +
         squeezed.array() / (1 - squeezed.array().abs() / kSqueezeM);
}

size_t FanOf(int face) { return face == kGroundFace ? 0 : static_cast<size_t>(1 + (face - 1) % 6); }

/// A probe inside a box would darken the visible side of its cell. It moves out by the nearest wall.
Vec3 OutsideOf(const Box& box, Vec3 point, const Face& face) {
  const Vec3 to_low = point - box.low;
  const Vec3 to_high = box.high - point;
  if (to_low.minCoeff() <= 0 || to_high.minCoeff() <= 0) return point;
  const auto depth = [&](int axis) { return std::min(to_low[axis], to_high[axis]); };
  const int axis = depth(face.first_axis) < depth(face.second_axis) ? face.first_axis : face.second_axis;
  point[axis] = to_low[axis] < to_high[axis] ? box.low[axis] - kClearanceM : box.high[axis] + kClearanceM;
  return point;
}

}  // namespace

AmbientLight::AmbientLight(const Street& street) : street_(street), sky_(Rgb::Zero(), {}, Vec3::UnitZ()) {
  for (int face = 0; face < 7; ++face) {
    const Vec3& normal = street.face(face).normal;
    const Vec3 tangent = normal.unitOrthogonal();
    RayFan& fan = fans_.emplace_back();
    for (size_t ray = 0; ray < kRays; ++ray) {
      // Each quarter of the fan covers the whole hemisphere.
      const Vec3 local =
          CosineWeightedDirection(static_cast<int>((4 * ray + 4 * ray / kRays) % kRays), kRays);
      fan.directions[ray] = local.x() * tangent + local.y() * normal.cross(tangent) + local.z() * normal;
      const Eigen::Array3f reciprocal = Reciprocal(fan.directions[ray]);
      for (size_t axis = 0; axis < 3; ++axis) fan.reciprocals[axis][ray] = reciprocal[static_cast<int>(axis)];
    }
  }

  AddGroundGrid();
  for (int face = 1; face < std::ssize(street.faces()); ++face) AddFaceGrid(face);
  seen_.reserve(probes_.size() * kRays);
  for (const Probe& probe : probes_) TraceRays(probe);

  reflectances_.resize(probes_.size());
  direct_.resize(probes_.size());
  irradiances_.resize(probes_.size());
  radiances_.resize(probes_.size() + fans_.size() * kRays);
}

void AmbientLight::AddGroundGrid() {
  const Vec2 low = Squeezed({-40, -4});
  const Eigen::Vector2i nodes = ((Squeezed({40, 120}) - low) / kGroundSpacingM).cast<int>();
  grids_.push_back({low, Vec2::Constant(1 / kGroundSpacingM), nodes.x(), nodes.y(), 0});
  for (int row = 0; row < nodes.y(); ++row) {
    for (int column = 0; column < nodes.x(); ++column) {
      const Vec2 squeezed = low + kGroundSpacingM * Eigen::Vector2i(column, row).cast<float>();
      const Vec2 at = Unsqueezed(squeezed);
      const Vec2 cell = Unsqueezed(squeezed.array() + kGroundSpacingM) - at;
      AddProbe(kGroundFace, street_.OnGround(at), cell.minCoeff());
    }
  }
}

void AmbientLight::AddFaceGrid(int face_index) {
  const Face& face = street_.face(face_index);
  Box box = street_.boxes()[static_cast<size_t>(face.box)];
  const float lowest_ground =
      std::min(street_.OnGround(box.low.head<2>()).z(), street_.OnGround(box.high.head<2>()).z());
  box.low.z() = std::max(box.low.z(), lowest_ground);
  Vec3 point = face.normal.sum() > 0 ? box.high : box.low;

  constexpr float kSpacingPerDistance = 0.04F;
  const bool faces_away = face.normal.dot(Vec3(0, 0, 3) - point) < 0;
  const float spacing = kSpacingPerDistance * ((box.low + box.high) / 2).norm() * (faces_away ? 3.0F : 1.0F);
  const Vec2 low = face.CoordinatesOf(box.low);
  const Vec2 extent = face.CoordinatesOf(box.high) - low;
  const Eigen::Array2f cells = (extent / spacing).array().ceil().max(1);
  const Grid& grid =
      grids_.emplace_back(Grid{low, cells / extent.array(), static_cast<int>(cells.x()) + 1,
                               static_cast<int>(cells.y()) + 1, static_cast<int>(probes_.size())});
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) {
      point[face.first_axis] = low.x() + static_cast<float>(column) / grid.cells_per_unit.x();
      point[face.second_axis] = low.y() + static_cast<float>(row) / grid.cells_per_unit.y();
      AddProbe(face_index, point, std::min(spacing, extent.maxCoeff()));
    }
  }
}

void AmbientLight::AddProbe(int face, Vec3 point, float spacing_m) {
  const Face& on = street_.face(face);
  point += kClearanceM * on.normal;
  for (const Box& box : street_.boxes()) point = OutsideOf(box, point, on);
  const float ground = street_.OnGround(point.head<2>()).z() + kClearanceM;
  point.z() = face == kGroundFace ? ground : std::max(point.z(), ground);
  probes_.push_back({point,
                     face,
                     spacing_m,
                     street_.AlbedoAt(face, point, Vec2::Constant(spacing_m)),
                     WettingOrder(point.head<2>()),
                     {}});
}

void AmbientLight::TraceRays(const Probe& probe) {
  const size_t fan_index = FanOf(probe.face);
  const RayFan& fan = fans_[fan_index];
  const Vec3& normal = street_.face(probe.face).normal;

  // Street::Cast, turned inside out so that the compiler can take several rays at a time.
  std::array<float, kRays> distances;
  std::array<int, kRays> boxes;
  for (size_t ray = 0; ray < kRays; ++ray) {
    const Vec3& up = street_.face(kGroundFace).normal;
    const float descent = -fan.directions[ray].dot(up);
    distances[ray] = descent > 1e-5F ? probe.point.dot(up) / descent : kNever;
    boxes[ray] = -1;
  }
  for (int box = 0; box < std::ssize(street_.boxes()); ++box) {
    const Vec3 low = street_.boxes()[static_cast<size_t>(box)].low - probe.point;
    const Vec3 high = street_.boxes()[static_cast<size_t>(box)].high - probe.point;
    if (low.cwiseProduct(normal).cwiseMax(high.cwiseProduct(normal)).sum() <= 0) continue;
    for (size_t ray = 0; ray < kRays; ++ray) {
      float entry = 0;
      float exit = distances[ray];
      for (size_t axis = 0; axis < 3; ++axis) {
        const float to_low = low.data()[axis] * fan.reciprocals[axis][ray];
        const float to_high = high.data()[axis] * fan.reciprocals[axis][ray];
        entry = std::max(entry, std::min(to_low, to_high));
        exit = std::min(exit, std::max(to_low, to_high));
      }
      boxes[ray] = entry < exit ? box : boxes[ray];
      distances[ray] = entry < exit ? entry : distances[ray];
    }
  }

  for (size_t ray = 0; ray < kRays; ++ray) {
    size_t seen = probes_.size() + fan_index * kRays + ray;
    if (distances[ray] != kNever) {
      const Eigen::Array3f reciprocal(fan.reciprocals[0][ray], fan.reciprocals[1][ray],
                                      fan.reciprocals[2][ray]);
      const int face =
          boxes[ray] < 0 ? kGroundFace : street_.FaceEntered(boxes[ray], probe.point, reciprocal);
      seen = ProbeAt(face, probe.point + distances[ray] * fan.directions[ray]);
    }
    seen_.push_back(static_cast<std::uint16_t>(seen));
  }
}

Vec2 AmbientLight::CellAt(int face, const Vec3& point) const {
  const Grid& grid = grids_[static_cast<size_t>(face)];
  const Vec2 at = face == kGroundFace ? Squeezed(point.head<2>()) : street_.face(face).CoordinatesOf(point);
  const Vec2 last(static_cast<float>(grid.columns) - 1.001F, static_cast<float>(grid.rows) - 1.001F);
  return (at - grid.low).cwiseProduct(grid.cells_per_unit).cwiseMax(0).cwiseMin(last);
}

size_t AmbientLight::ProbeAt(int face, const Vec3& point) const {
  const Grid& grid = grids_[static_cast<size_t>(face)];
  const Eigen::Array2i node = (CellAt(face, point).array() + 0.5F).cast<int>();
  const int index = grid.first_probe + node.y() * grid.columns + node.x();
  return static_cast<size_t>(index);
}

void AmbientLight::UpdateVisibility(size_t lamp, const Weather& weather) {
  const Vec3 direction = weather.BeamTo(lamp, Vec3::Zero()).ray.direction;
  if (!weather.Shines(lamp) || visibility_made_for_[lamp] == direction) return;
  visibility_made_for_[lamp] = direction;
  for (Probe& probe : probes_) {
    const Beam beam = weather.BeamTo(lamp, probe.point);
    const float cosine = beam.ray.direction.dot(street_.face(probe.face).normal);
    probe.visibility[lamp] = cosine > 0 ? street_.Visibility(beam, cosine * probe.spacing_m / 2) : 0;
  }
}

void AmbientLight::Solve(const Weather& weather) {
  sky_ = Sky(weather.daylight.sky, weather.sky_shape, weather.sun_in_world);
  size_t next = probes_.size();
  for (const RayFan& fan : fans_) {
    for (const Vec3& direction : fan.directions) radiances_[next++] = Padded(SkyRadiance(direction));
  }
  for (size_t lamp = 0; lamp < kLampCount; ++lamp) UpdateVisibility(lamp, weather);

  for (size_t index = 0; index < probes_.size(); ++index) {
    const Probe& probe = probes_[index];
    const Vec3& normal = street_.face(probe.face).normal;
    Rgb direct = Rgb::Zero();
    for (size_t lamp = 0; lamp < kLampCount; ++lamp) {
      if (!weather.Shines(lamp)) continue;
      direct += probe.visibility[lamp] * weather.Irradiance(lamp, weather.BeamTo(lamp, probe.point), normal);
    }
    const Rgb albedo = probe.face == kGroundFace ? weather.PavingAlbedo(probe.dry_albedo, probe.wetting_order)
                                                 : probe.dry_albedo;
    reflectances_[index] = Padded(albedo / kPi);
    direct_[index] = Padded(direct);
    radiances_[index] = reflectances_[index] * direct_[index];
  }
  // The errors of the early bounces average out in the last.
  for (const int ray_count : {kRays / 4, kRays / 4, kRays}) Gather(ray_count);
}

void AmbientLight::Gather(int ray_count) {
  // Backwards, so that the ground comes last and takes the light that the walls have just received.
  for (size_t index = probes_.size(); index-- > 0;) {
    const std::uint16_t* seen = &seen_[index * kRays];
    Packet sum = Packet::Zero();
    for (int ray = 0; ray < ray_count; ray += 4) {
      sum += (radiances_[seen[ray]] + radiances_[seen[ray + 1]]) +
             (radiances_[seen[ray + 2]] + radiances_[seen[ray + 3]]);
    }
    irradiances_[index] = sum * (kPi / static_cast<float>(ray_count));
    radiances_[index] = reflectances_[index] * (direct_[index] + irradiances_[index]);
  }
}

Rgb AmbientLight::Irradiance(int face, const Vec3& point) const {
  const Grid& grid = grids_[static_cast<size_t>(face)];
  return Interpolate(irradiances_.data() + grid.first_probe, grid.columns, CellAt(face, point)).head<3>();
}

Rgb AmbientLight::Radiance(const Ray& ray) const {
  const Hit hit = street_.Cast(ray);
  if (hit.face == kNoFace) return SkyRadiance(ray.direction);
  return radiances_[ProbeAt(hit.face, ray.At(hit.distance))].head<3>();
}

Rgb AmbientLight::SkyRadiance(Vec3 direction) const {
  // Where the ground falls away, the horizon's haze fills the gap.
  direction.z() = std::max(direction.z(), 1e-3F);
  return sky_.Radiance(direction);
}

}  // namespace gnomon::demo
