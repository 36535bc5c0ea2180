#include "render/planes/prepared_model.h"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "render/planes/cache.h"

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

struct SurfacePatch {
  Eigen::Vector3f centre;
  float area;  ///< Times its opacity.
};

/// Halves the surface again and again, and gives each piece a ball of the same area, or one that it fills.
void FitBalls(std::span<SurfacePatch> patches, std::span<Eigen::Vector4f> balls) {
  Eigen::AlignedBox3f box;
  Eigen::Vector3f moment = Eigen::Vector3f::Zero();
  float area = 0;
  for (const SurfacePatch& patch : patches) {
    box.extend(patch.centre);
    moment += patch.area * patch.centre;
    area += patch.area;
  }
  if (!(area > 0)) {
    std::ranges::fill(balls, Eigen::Vector4f::Zero());
  } else if (balls.size() == 1) {
    balls[0] << moment / area, std::min(std::sqrt(area / (4 * kPi)), box.diagonal().norm() / 2);
  } else {
    int axis = 0;
    box.sizes().maxCoeff(&axis);
    const auto upper = std::partition(patches.begin(), patches.end(), [&](const SurfacePatch& patch) {
      return patch.centre[axis] < box.center()[axis];
    });
    FitBalls({patches.begin(), upper}, balls.first(balls.size() / 2));
    FitBalls({upper, patches.end()}, balls.last(balls.size() / 2));
  }
}

void SummariseSurface(PreparedModel& prepared) {
  const Model& mesh = prepared.mesh;
  std::vector<SurfacePatch> patches;
  float area = 0;
  for (std::uint32_t id = 0; id < mesh.triangles.size(); ++id) {
    const Eigen::Array4f colour = mesh.ColourAt(id, 1.0F / 3, 1.0F / 3);
    patches.push_back(
        {mesh.Centroid(mesh.triangles[id]), mesh.AreaVector(mesh.triangles[id]).norm() * colour[3]});
    prepared.albedo += colour.head<3>() * patches.back().area;
    area += patches.back().area;
  }
  if (area > 0) prepared.albedo /= area;
  FitBalls(patches, prepared.balls);
}

/// Whether the backs of triangles can never be seen: the model is closed, opaque and not inside out.
bool ShowsOnlyFronts(const PreparedModel& prepared) {
  const Model& mesh = prepared.mesh;
  double volume = 0;
  for (const Triangle& triangle : mesh.triangles) {
    volume += mesh.AreaVector(triangle).dot(mesh.Centroid(triangle) - prepared.bounds.center());
  }
  return prepared.caster.closed() && volume >= 0 &&
         std::ranges::all_of(mesh.batches, [&](const Batch& batch) {
           return mesh.materials[batch.material].alpha == Material::Alpha::kOpaque;
         });
}

}  // namespace

std::shared_ptr<const PreparedModel> Prepare(Model model, const PrepareOptions& options) {
  const Eigen::AlignedBox3f bounds = model.Bounds();
  const std::filesystem::path cache_file =
      options.cache_folder.empty() ? "" : CacheFileFor(options.cache_folder, model, options.sky_lights);
  ShadowCaster caster(model);
  PreparedModel prepared{.mesh = std::move(model),
                         .bounds = bounds,
                         .caster = std::move(caster),
                         .dome = GeodesicDome(options.sky_lights),
                         .ground = GroundShadowingPlane::Under(bounds)};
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
    SplitLongEdges(LongestEdgeFor(prepared.mesh, bounds.sizes().maxCoeff()), prepared.mesh);
    prepared.atlas = LayOutAtlas(prepared.mesh, two_sided);
    prepared.receivers = ReceiversOf(prepared.mesh, prepared.atlas);
    prepared.basis = RenderBasisImages(prepared.mesh, prepared.dome, prepared.ground, prepared.receivers,
                                       options.progress);
    if (!cache_file.empty()) WriteCache(cache_file, prepared);
  }
  SummariseSurface(prepared);
  return std::make_shared<const PreparedModel>(std::move(prepared));
}

}  // namespace gnomon::render
