#include "estimation/illumination/sunlit_map.h"

#include <opencv2/imgproc.hpp>

namespace gnomon {
namespace {

constexpr int kEdgeReachCells = 2;

std::uint8_t ToByte(float share) {
  return static_cast<std::uint8_t>(Nearest(255 * std::clamp(share, 0.0F, 1.0F)));
}

/// The green radiance of the sunlit ground around a cell, if there is any.
std::optional<float> LitRadianceAround(cv::Point cell, const SceneState& scene) {
  constexpr int kReach = kEdgeReachCells + 1;
  float sum = 0;
  float weights = 0;
  for (cv::Point other(0, cell.y - kReach); other.y <= cell.y + kReach; ++other.y) {
    for (other.x = cell.x - kReach; other.x <= cell.x + kReach; ++other.x) {
      if (!scene.grid.HasCell(other) || scene.albedos(other).lighting != Lighting::kLit) continue;
      // The nearest may have been learned half in shade.
      const auto weight = ToFloat(1 + (other - cell).dot(other - cell));
      sum += weight * scene.albedos(other).lit[1];
      weights += weight;
    }
  }
  return weights > 0 ? std::optional(sum / weights * scene.ground.level()[1]) : std::nullopt;
}

void DrawStillShadowEdges(const Difference& difference, const SceneState& scene,
                          const cv::Mat1b& ground_shade, cv::Mat1b& sunlit) {
  const Grid& grid = difference.grid;
  cv::Mat1b edges;
  cv::morphologyEx(ground_shade, edges, cv::MORPH_GRADIENT, cv::Mat::ones(3, 3, CV_8U));
  const float share = scene.Light().sky_share[1];
  const ResponseTable& response = difference.response;
  const cv::Mat1f& green = difference.background.plane(1);
  for (cv::Point cell; cell.y < grid.cells().height; ++cell.y) {
    for (cell.x = 0; cell.x < grid.cells().width; ++cell.x) {
      if (edges(cell) == 0 || scene.surfaces(cell).kind != SurfaceKind::kGround) continue;
      const std::optional<float> lit = LitRadianceAround(cell, scene);
      if (!lit) continue;
      const cv::Rect pixels = grid.PixelsOf(cell);
      for (cv::Point pixel = pixels.tl(); pixel.y < pixels.br().y; ++pixel.y) {
        for (pixel.x = pixels.x; pixel.x < pixels.br().x; ++pixel.x) {
          const float ratio = (response.Linear(green(pixel)) - response.veil()[1]) / *lit;
          // The ends are flat, or the ground's texture would show in the map.
          sunlit(pixel) = ToByte(Ramp((ratio - share) / (1 - share), 0.08F, 0.75F));
        }
      }
    }
  }
}

void DrawMovingShadows(const Difference& difference, const Labels& labels, const Rgb& umbra_log,
                       cv::Mat1b& sunlit) {
  const float umbra = std::exp(umbra_log.mean());
  for (const cv::Point pixel : difference.changes.pixels) {
    const int around = labels.CountAround<1>(pixel, kShadow);
    if (!labels.Has(pixel, kDarkened) || around == 0) continue;
    const float ratio = std::exp(difference.LogRatio(pixel).mean());
    sunlit(pixel) = around == 9 ? 0 : std::min(sunlit(pixel), ToByte((ratio - umbra) / (1 - umbra)));
  }
}

}  // namespace

cv::Mat1b SunlitMap(const Difference& difference, const Labels& labels, const SceneState& scene) {
  const Grid& grid = difference.grid;
  if (scene.overcast) return {grid.picture(), 0};

  cv::Mat1b ground_shade(grid.cells());
  cv::Mat1b standing(grid.cells());
  cv::Mat1b cells(grid.cells());
  for (cv::Point cell; cell.y < grid.cells().height; ++cell.y) {
    for (cell.x = 0; cell.x < grid.cells().width; ++cell.x) {
      const bool on_ground = scene.surfaces(cell).kind == SurfaceKind::kGround;
      standing(cell) = on_ground ? 0 : 255;
      // Ground that a new pose or a pan has just added is not yet known by its look.
      const Lighting lighting = scene.albedos(cell).lighting;
      const bool in_shade =
          lighting == Lighting::kUnknown ? scene.surfaces(cell).sun_hidden : lighting == Lighting::kShade;
      ground_shade(cell) = on_ground && in_shade ? 255 : 0;
      cells(cell) = ground_shade(cell) != 0 || (!on_ground && scene.surfaces(cell).sun_hidden) ? 0 : 255;
    }
  }
  // The normals of far walls are noisy.
  cv::Mat1b smooth;
  cv::medianBlur(cells, smooth, 5);
  smooth.copyTo(cells, standing);
  cv::Mat1b whole_cells;
  cv::resize(cells, whole_cells, grid.cells() * grid.step(), 0, 0, cv::INTER_LINEAR);
  cv::Mat1b sunlit = whole_cells(cv::Rect({}, grid.picture())).clone();
  DrawStillShadowEdges(difference, scene, ground_shade, sunlit);
  const ShadowTint tint = scene.Tint();
  if (tint.log_ratio()) DrawMovingShadows(difference, labels, *tint.log_ratio(), sunlit);
  return sunlit;
}

}  // namespace gnomon
