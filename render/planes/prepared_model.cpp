#include "render/planes/prepared_model.h"

#include <algorithm>
#include <optional>
#include <span>
#include <stdexcept>

#include "render/planes/cache.h"
#include "render/planes/cut_surface.h"

namespace gnomon::render {
namespace {

/// Light that is kept at vertices needs some of them: edges are split down to this share of the model's size,
/// as far as the budget of new triangles allows.
constexpr float kLongestEdgeShare = 0.125F;
constexpr float kNewTriangleBudget = 20'000;

float LongestEdgeFor(const Model& model, float size) {
  const auto new_triangles = [&](float longest) {
    float count = 0;
    for (const Triangle& triangle : model.triangles) {
      float edge = 0;
      for (std::size_t k = 0; k < 3; ++k) {
        edge = std::max(
            edge,
            (model.vertices[triangle[k]].position - model.vertices[triangle[(k + 1) % 3]].position).norm());
      }
      if (edge > longest) count += edge * edge / (longest * longest);
    }
    return count;
  };
  float longest = kLongestEdgeShare * size;
  while (new_triangles(longest) > kNewTriangleBudget) longest *= 1.5F;
  return longest;
}

/// A rigid model has its ground plane, and needs balls only for the walls and models near it.
constexpr std::size_t kRigidBalls = 8;
constexpr std::size_t kAnchorsABall = 8;

struct SurfacePatch {
  Eigen::Vector3f centre;
  float area;  ///< Times its opacity.
  const Vertex* corner;
};

/// Halves the surface again and again, and gives each piece a ball of the same area, or one that it fills.
void FitBalls(std::span<SurfacePatch> patches, std::size_t count, std::vector<SkyBall>& balls) {
  Eigen::AlignedBox3f box;
  Eigen::Vector3f moment = Eigen::Vector3f::Zero();
  float area = 0;
  for (const SurfacePatch& patch : patches) {
    box.extend(patch.centre);
    moment += patch.area * patch.centre;
    area += patch.area;
  }
  if (!(area > 0)) return;
  if (count > 1 && box.sizes().maxCoeff() > 0) {
    int axis = 0;
    box.sizes().maxCoeff(&axis);
    const auto upper = std::partition(patches.begin(), patches.end(), [&](const SurfacePatch& patch) {
      return patch.centre[axis] < box.center()[axis];
    });
    FitBalls({patches.begin(), upper}, count / 2, balls);
    FitBalls({upper, patches.end()}, count / 2, balls);
    return;
  }
  balls.push_back({moment / area, std::min(std::sqrt(area / (4 * kPi)), box.diagonal().norm() / 2), {}});
  for (std::size_t i = 0; i < kAnchorsABall; ++i) {
    const Vertex& corner = *patches[i * patches.size() / kAnchorsABall].corner;
    balls.back().anchors.emplace_back(corner.source, corner.position);
  }
}

void SummariseSurface(const Model& mesh, PreparedModel& prepared) {
  std::vector<SurfacePatch> patches;
  float area = 0;
  for (std::uint32_t id = 0; id < mesh.triangles.size(); ++id) {
    const Triangle& triangle = mesh.triangles[id];
    const Eigen::Array4f colour = mesh.ColourAt(id, 1.0F / 3, 1.0F / 3);
    // A long triangle would leave its ball a point, so each counts as three patches, towards its corners.
    for (const std::uint32_t corner : triangle) {
      patches.push_back({(mesh.Centroid(triangle) + mesh.vertices[corner].position) / 2,
                         mesh.AreaVector(triangle).norm() * colour[3] / 3, &mesh.vertices[corner]});
      prepared.albedo += colour.head<3>() * patches.back().area;
      area += patches.back().area;
    }
  }
  if (area > 0) prepared.albedo /= area;
  FitBalls(patches, mesh.animation ? kMostBalls : kRigidBalls, prepared.balls);
}

/// Whether the backs of triangles can never be seen: the model is closed, opaque and not inside out.
bool ShowsOnlyFronts(const PreparedModel& prepared) {
  const Model& mesh = prepared.mesh;
  return !mesh.cut.empty() || (prepared.caster.closed() && mesh.Volume() >= 0 &&
                               std::ranges::all_of(mesh.batches, [&](const Batch& batch) {
                                 return mesh.materials[batch.material].alpha == Material::Alpha::kOpaque;
                               }));
}

PreparedModel WithoutLight(Model model, int sky_lights) {
  const Eigen::AlignedBox3f bounds = model.cut.empty() ? model.Bounds() : model.cut.bounds;
  ShadowCaster caster(model);
  return {.mesh = std::move(model),
          .bounds = bounds,
          .caster = std::move(caster),
          .dome = GeodesicDome(sky_lights),
          .ground = GroundShadowingPlane::Under(bounds)};
}

}  // namespace

std::shared_ptr<const PreparedModel> PrepareUnlit(Model model) {
  model.materials.assign(model.materials.size(), {});
  model.animation.reset();
  PreparedModel prepared = WithoutLight(std::move(model), kDefaultDomeLights);
  prepared.atlas.points.resize(prepared.mesh.vertices.size());
  return std::make_shared<const PreparedModel>(std::move(prepared));
}

std::shared_ptr<const PreparedModel> Prepare(Model model, const PrepareOptions& options) {
  const std::filesystem::path cache_file =
      options.cache_folder.empty() ? "" : CacheFileFor(options.cache_folder, model, options.sky_lights);
  const std::optional<Model> cut_surface =
      model.cut.empty() ? std::nullopt : std::optional(RoughCutSurface(model));
  if (cut_surface && cut_surface->triangles.empty()) throw std::runtime_error("the cut leaves nothing");
  PreparedModel prepared = WithoutLight(std::move(model), options.sky_lights);
  const Model& surface = cut_surface ? *cut_surface : prepared.mesh;
  if (!cache_file.empty() && ReadCache(cache_file, prepared)) {
    prepared.receivers = ReceiversOf(prepared.mesh, prepared.atlas);
  } else {
    const bool two_sided = !ShowsOnlyFronts(prepared);
    if (prepared.mesh.vertices.size() * prepared.dome.lights().size() * (two_sided ? 2 : 1) >
        kMaxBasisBytes) {
      throw std::runtime_error(
          "the model's basis images would be over the limit of 1 GiB (use fewer --lights)");
    }
    if (options.progress) options.progress(0);
    // A new vertex would have no point of the animation to follow.
    if (!prepared.mesh.animation)
      SplitLongEdges(LongestEdgeFor(prepared.mesh, prepared.bounds.sizes().maxCoeff()), prepared.mesh);
    prepared.atlas = LayOutAtlas(prepared.mesh, two_sided);
    prepared.receivers = ReceiversOf(prepared.mesh, prepared.atlas);
    prepared.basis =
        RenderBasisImages(surface, prepared.dome, prepared.ground, prepared.receivers, options.progress);
    if (!cache_file.empty()) WriteCache(cache_file, prepared);
  }
  SummariseSurface(surface, prepared);
  return std::make_shared<const PreparedModel>(std::move(prepared));
}

}  // namespace gnomon::render
