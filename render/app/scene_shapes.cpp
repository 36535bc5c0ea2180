#include "render/app/scene_shapes.h"

#include <spdlog/spdlog.h>

#include "base/fail.h"
#include "render/app/scene_format.h"

namespace gnomon::render {
namespace {

// Outside these sizes, a file is more likely in another unit.
constexpr float kLeastUsualSizeM = 0.02F;
constexpr float kMostUsualSizeM = 50;

// A model stands on its origin if that is within this share of its size, and this share of its height is
// buried.
constexpr float kFarthestOriginShare = 0.1F;
constexpr float kMostBuriedShare = 0.25F;

const Eigen::Vector3f kEarth(0.23F, 0.16F, 0.1F);

/// Says so where a file's unit or origin is unlikely to be what the user expects.
void WarnOfOddPosture(const SceneModel& entry, const Eigen::AlignedBox3f& bounds) {
  const float size = bounds.sizes().maxCoeff();
  const std::string name = NameOf(entry);
  if (!entry.options.height_m && !entry.options.unit_m && entry.placement.scale == 1 &&
      (size > kMostUsualSizeM || size < kLeastUsualSizeM)) {
    spdlog::warn("{} is {:.3g} m across; if it is not in metres, give --unit or --height", name, size);
  }
  if (bounds.exteriorDistance(Eigen::Vector3f::Zero()) > kFarthestOriginShare * size ||
      bounds.min().z() < -kMostBuriedShare * bounds.sizes().z()) {
    spdlog::warn("{} does not stand on its origin; --stand puts its base on the ground", name);
  }
}

/// One solid in its own frame. A primitive without a colour of its own takes `usual`.
Model SolidOf(const SceneModel& entry, const Material& usual) {
  Model model = entry.primitive      ? ModelOf(*entry.primitive, usual)
                : entry.file.empty() ? BuiltInPawn()
                                     : LoadModel(entry.file, entry.options);
  if (entry.file.empty()) Resize(entry.options, model);
  if (entry.colour) model.materials.assign(model.materials.size(), Material{.colour = *entry.colour});
  if (entry.tilt_deg != 0) {
    const Eigen::AlignedBox3f upright = model.Bounds();
    Transform(Eigen::AngleAxisf(static_cast<float>(Radians(-entry.tilt_deg)), Eigen::Vector3f::UnitX()) *
                  Eigen::Translation3f(-upright.center()),
              model);
    Transform(Eigen::Affine3f(Eigen::Translation3f(upright.center().x(), upright.center().y(),
                                                   upright.min().z() - model.Bounds().min().z())),
              model);
  }
  return model;
}

SceneModel ShapeOf(const SceneModel& entry) {
  return {.file = entry.file,
          .options = entry.options,
          .placement = {.up_m = entry.role == Role::kExcavation ? entry.placement.up_m / entry.placement.scale
                                                                : 0},
          .role = entry.role,
          .primitive = entry.primitive,
          .colour = entry.colour,
          .tilt_deg = entry.tilt_deg,
          .parts = entry.parts};
}

}  // namespace

std::string NameOf(const SceneModel& entry) {
  if (entry.primitive)
    return std::string("the ") + kPrimitiveKeys.at(static_cast<std::size_t>(entry.primitive->kind));
  return entry.file.empty() ? "the pawn" : entry.file.string();
}

bool HaveSameShape(const SceneModel& a, const SceneModel& b) { return ShapeOf(a) == ShapeOf(b); }

Model MeshOf(const SceneModel& entry) {
  const bool digs = entry.role == Role::kExcavation;
  Model whole = SolidOf(entry, digs ? Material{.colour = kEarth} : Material());
  if (entry.role == Role::kModel && !entry.primitive) WarnOfOddPosture(entry, whole.Bounds());
  if (!digs && entry.parts.empty()) return whole;

  // A cut face has the colour of what it is cut from.
  Material inside = whole.materials[whole.batches[0].material];
  inside.colour = whole.ColourAt(0, 1.0F / 3, 1.0F / 3).head<3>();
  inside.colour_texture = inside.normal_texture = inside.surface_texture = inside.emission_texture =
      cv::Mat4b();
  std::vector<Operand> operands;
  const auto add = [&](Model solid, const Placement& placement, Operation operation) {
    // The solids of an excavation hang from their tops.
    const float drop = digs ? solid.Bounds().max().z() : 0;
    Transform(placement.WorldFromModel(Eigen::Vector3f::UnitZ()) * Eigen::Translation3f(0, 0, -drop), solid);
    operands.push_back({std::move(solid), operation});
  };
  add(std::move(whole), ShapeOf(entry).placement, Operation::kAdd);
  for (const SceneModel& part : entry.parts) add(SolidOf(part, inside), part.placement, part.operation);
  return At(NameOf(entry), [&] { return Combine(operands, digs); });
}

}  // namespace gnomon::render
