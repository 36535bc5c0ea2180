#include "estimation/shadows/still_shadows.h"

#include <map>

namespace gnomon {
namespace {

float BluenessOf(const StillEdge& edge) { return edge.ratio_log[2] - edge.ratio_log[0]; }

/// Whether the sun alone could make the difference between the two sides.
bool IsOfDaylight(const StillEdge& edge, float least_blueness, float tint_log, float ceiling) {
  const Rgb& ratio_log = edge.ratio_log;
  const float sun_share = 1 - std::exp(ratio_log[1]);
  const float blueness = BluenessOf(edge);
  const float tint = ratio_log[1] - std::lerp(ratio_log[0], ratio_log[2], kStill.green_between);
  return ratio_log[1] > -kStill.deepest_log && edge.bright.maxCoeff() < ceiling &&
         blueness > least_blueness * sun_share && blueness < kStill.most_blueness * sun_share &&
         ratio_log[2] < ratio_log[0] * kStill.least_blue_over_red &&
         std::abs(tint) < tint_log + kStill.tint_per_blueness * blueness &&
         std::abs(edge.texture_log) < kStill.texture_log;
}

/// The edges near the highest peak of depth and blueness, by mean shift.
std::vector<ShadowEdge> LargestGroup(std::span<const StillEdge> edges) {
  if (edges.empty()) return {};
  const auto place_of = [](const StillEdge& edge) {
    return Eigen::Array2f(edge.ratio_log[1] / kStill.depth_width_log,
                          BluenessOf(edge) / kStill.blueness_width_log);
  };
  const auto agreement = [&](const StillEdge& edge, const Eigen::Array2f& peak) {
    return std::exp(-(place_of(edge) - peak).square().sum() / 2);
  };
  // Coarse octaves have few points, and are not counted in full either, since they blur.
  const auto shift = [&](Eigen::Array2f& peak, size_t stride) {
    Eigen::Array2f sum = Eigen::Array2f::Zero();
    float weights = 1e-9F;
    for (size_t i = 0; i < edges.size(); i += stride) {
      const float weight = std::sqrt(edges[i].length) * agreement(edges[i], peak);
      sum += weight * place_of(edges[i]);
      weights += weight;
    }
    peak = sum / weights;
    return weights;
  };
  constexpr size_t kMostStarts = 100;
  const size_t stride = edges.size() / kMostStarts + 1;
  Eigen::Array2f peak = Eigen::Array2f::Zero();
  float highest = 0;
  for (size_t i = 0; i < edges.size(); i += stride) {
    Eigen::Array2f start = place_of(edges[i]);
    if (const float height = shift(start, stride / 4 + 1); height > highest) {
      highest = height;
      peak = start;
    }
  }
  for (int round = 0; round < 4; ++round) shift(peak, 1);
  std::vector<ShadowEdge> group;
  for (const StillEdge& edge : edges) {
    if (const float share = agreement(edge, peak); share > 0.05F) group.push_back({edge, share});
  }
  return group;
}

float BrightestUnclipped(const Background& background) {
  return background.response().Radiance(Rgb::Constant(kClippedLevel)).minCoeff();
}

}  // namespace

std::vector<ShadowEdge> FindShadowEdgesByLook(const Background& background, const Surfaces& surfaces,
                                              const Grid& grid) {
  struct Sums {
    float all = kStill.prior_edges;
    float agreeing = 1e-9F;
    float soft = 0;
    float length = 0;
    cv::Point2f facing;
  };
  std::map<int, Sums> octaves;
  std::vector<StillEdge> edges =
      FindStillEdges(background, kStill.most_pixels_by_look, kStill.least_step_by_look_log);
  std::erase_if(edges, [&](const StillEdge& edge) {
    return surfaces(grid.CellOf(edge.dark_pixel)).kind == SurfaceKind::kIgnored ||
           surfaces(grid.CellOf(edge.bright_pixel)).kind == SurfaceKind::kIgnored;
  });
  for (const StillEdge& edge : edges) octaves[edge.octave].all += 1;
  std::erase_if(edges, [ceiling = BrightestUnclipped(background)](const StillEdge& edge) {
    return !IsOfDaylight(edge, kStill.least_blueness_by_look, kStill.tint_by_look_log, ceiling);
  });
  std::vector<ShadowEdge> group = LargestGroup(edges);
  for (const auto& [edge, agreement] : group) {
    Sums& sums = octaves[edge.octave];
    sums.agreeing += agreement;
    sums.soft += agreement * edge.penumbra;
    sums.length += agreement * edge.length;
    sums.facing += agreement * edge.length * edge.normal;
  }
  float evidence = 0;
  for (const auto& [octave, sums] : octaves) {
    // A kerb or a change of paving faces one way, and so cancels.
    const float enclosing = sums.length - std::hypot(sums.facing.x, sums.facing.y);
    evidence += enclosing * (sums.agreeing / sums.all + kStill.penumbra_worth * sums.soft / sums.agreeing);
  }
  return evidence > kStill.least_evidence_by_look ? group : std::vector<ShadowEdge>();
}

std::vector<ShadowEdge> FindShadowEdgesByGeometry(const Background& background, const Surfaces& surfaces,
                                                  const Grid& grid) {
  std::vector<StillEdge> edges =
      FindStillEdges(background, kStill.most_pixels_by_geometry, kStill.least_step_by_geometry_log);
  std::erase_if(edges, [&, ceiling = BrightestUnclipped(background)](const StillEdge& edge) {
    const Surface& dark = surfaces(grid.CellOf(edge.dark_pixel));
    return dark.kind != SurfaceKind::kGround || !dark.sun_hidden ||
           surfaces(grid.CellOf(edge.bright_pixel)).kind != SurfaceKind::kGround ||
           !IsOfDaylight(edge, kStill.least_blueness_by_geometry, kStill.tint_by_geometry_log, ceiling);
  });
  std::vector<ShadowEdge> group = LargestGroup(edges);
  float predicted = 0;
  float sun_share = 0;
  float blueness = 0;
  float depth_beyond_contact_log = 0;
  // An overcast sky leaves faint, grey edges at the foot of things. So faint ones count less, and must be
  // blue.
  for (const auto& [edge, agreement] : group) {
    if (surfaces(grid.CellOf(edge.bright_pixel)).sun_hidden) continue;
    const float length = agreement * edge.length;
    predicted += length * Square(std::min(1.0F, -edge.ratio_log[1] / kStill.deepest_contact_log));
    sun_share += length * (1 - std::exp(edge.ratio_log[1]));
    blueness += length * BluenessOf(edge);
    depth_beyond_contact_log += length * (-edge.ratio_log[1] - kStill.deepest_contact_log);
  }
  if (depth_beyond_contact_log < 0 && blueness < kStill.least_blueness_by_look * sun_share) return {};
  return predicted > kStill.least_predicted_length ? group : std::vector<ShadowEdge>();
}

}  // namespace gnomon
