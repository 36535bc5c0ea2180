#include "estimation/geometry/surfaces.h"

#include <limits>
#include <opencv2/core.hpp>

#include "estimation/daylight/light.h"
#include "estimation/geometry/hole_filling.h"
#include "estimation/geometry/ray_marching.h"

namespace gnomon {
namespace {

constexpr float kFarAway = std::numeric_limits<float>::infinity();

/// The mean of the readings near the middle one, so that an edge does not give a depth between its sides.
float CellDisparity(const cv::Mat1f& disparity_px, cv::Rect pixels, cv::Point middle_pixel) {
  const int stride = std::max(1, pixels.width / 2);
  float middle = disparity_px(middle_pixel);
  float sum = 0;
  int count = 0;
  for (int y = pixels.y; y < pixels.y + pixels.height; y += stride) {
    for (int x = pixels.x; x < pixels.x + pixels.width; x += stride) {
      const float reading = disparity_px(y, x);
      if (middle == 0) middle = reading;
      if (reading == 0 || std::abs(reading - middle) > 1) continue;
      sum += reading;
      ++count;
    }
  }
  return count > 0 ? sum / ToFloat(count) : 0;
}

}  // namespace

Surfaces::Surfaces(const Grid& grid, const cv::Mat1b& ignore)
    : grid_(grid),
      ignored_cells_(grid.cells(), 0),
      surfaces_(grid.CellCount()),
      standing_depth_m_(grid.cells(), kFarAway),
      row_height_m_(static_cast<size_t>(grid.cells().height)) {
  for (int y = 0; y < ignore.rows; ++y) {
    for (int x = 0; x < ignore.cols; ++x) ignored_cells_(grid.CellOf({x, y})) |= ignore(y, x);
  }
}

void Surfaces::Classify(const GroundCamera& view, const cv::Mat1f& disparity_px, cv::Point cell) {
  Surface& surface = At(cell);
  const float ground_px = view.GroundDisparity(grid_.CentreOf(cell));
  const float seen_px = disparity_px.empty()
                            ? std::max(ground_px, 0.0F)
                            : CellDisparity(disparity_px, grid_.PixelsOf(cell), grid_.MiddleOf(cell));
  const float tolerance_px = std::max(kGeometry.ground_noise_px,
                                      ground_px * kGeometry.ground_roughness_m / view.ground().distance_m);
  if (seen_px < kGeometry.least_disparity_px) {
    surface.kind = ground_px <= 0 ? SurfaceKind::kSky : SurfaceKind::kUnknown;
    surface.disparity_px = 0;
  } else {
    const bool on_ground =
        std::abs(seen_px - ground_px) < tolerance_px && ground_px > kGeometry.least_disparity_px;
    surface.kind = on_ground ? SurfaceKind::kGround : SurfaceKind::kStanding;
    surface.disparity_px = on_ground ? ground_px : seen_px;
  }
}

void Surfaces::CloseHoles(const GroundCamera& view, const Background& background, int row) {
  const int width = grid_.cells().width;
  std::vector<cv::Vec3b> colours;
  std::vector<float> standing_px;
  for (cv::Point cell(0, row); cell.x < width; ++cell.x) {
    const Surface& surface = At(cell);
    colours.emplace_back(cv::Vec3f(background.Levels(grid_.MiddleOf(cell)).data()));
    standing_px.push_back(surface.kind == SurfaceKind::kGround ? 0
                          : surface.disparity_px > 0           ? surface.disparity_px
                                                               : kHole);
  }
  const bool may_be_sky =
      view.GroundDisparity(grid_.CentreOf({width / 2, row})) < kGeometry.least_disparity_px;
  FillHoles(colours, may_be_sky ? kGeometry.widest_hole_cells : width - 1, standing_px);
  for (cv::Point cell(0, row); cell.x < width; ++cell.x) {
    Surface& surface = At(cell);
    const float ground_px = view.GroundDisparity(grid_.CentreOf(cell));
    const float filled_px = std::max(ground_px, standing_px[static_cast<size_t>(cell.x)]);
    if (surface.disparity_px > 0 || filled_px < kGeometry.least_disparity_px) continue;
    surface.kind = filled_px == ground_px ? SurfaceKind::kGround : SurfaceKind::kStanding;
    surface.disparity_px = filled_px;
  }
}

float Surfaces::SlopeAlong(cv::Point cell, cv::Point direction) const {
  // A least-squares line through the neighbours, as far each way as the surface goes on.
  constexpr int kReachCells = 7;
  float count = 1;
  float sum_place = 0;
  float sum_square = 0;
  float sum_value = 0;
  float sum_product = 0;
  const float centre_px = (*this)(cell).disparity_px;
  for (const int side : {-1, 1}) {
    float last_px = centre_px;
    for (int place = side; std::abs(place) <= kReachCells && grid_.HasCell(cell + place * direction);
         place += side) {
      const Surface& neighbour = (*this)(cell + place * direction);
      if (neighbour.kind != SurfaceKind::kStanding ||
          std::abs(neighbour.disparity_px - last_px) > 0.3F + 0.02F * last_px)
        break;
      last_px = neighbour.disparity_px;
      count += 1;
      sum_place += ToFloat(place);
      sum_square += ToFloat(place * place);
      sum_value += last_px - centre_px;
      sum_product += ToFloat(place) * (last_px - centre_px);
    }
  }
  if (count < 3) return 0;
  return (count * sum_product - sum_place * sum_value) / (count * sum_square - Square(sum_place)) /
         ToFloat(grid_.step());
}

float Surfaces::Orient(const GroundCamera& view, cv::Point cell) {
  Surface& surface = At(cell);
  if (ignored_cells_(cell) != 0) surface.kind = SurfaceKind::kIgnored;
  surface.normal = Eigen::Vector3f::UnitZ() * ToFloat(surface.kind == SurfaceKind::kGround);
  standing_depth_m_(cell) = kFarAway;
  if (surface.kind != SurfaceKind::kStanding) return 0;
  const cv::Point2f centre = grid_.CentreOf(cell);
  surface.normal =
      view.NormalAt(centre, surface.disparity_px, {SlopeAlong(cell, {1, 0}), SlopeAlong(cell, {0, 1})});
  standing_depth_m_(cell) = view.depth_disparity() / surface.disparity_px;
  return view.PointAt(centre, surface.disparity_px).z();
}

void Surfaces::Survey(const std::optional<GroundCamera>& view, const Background& background, float share) {
  const cv::Range rows = survey_sweep_.Next(grid_.cells().height, share);
  for (int row = rows.start; row < rows.end; ++row) {
    const SurfaceKind guess = 2 * row >= grid_.cells().height ? SurfaceKind::kGround : SurfaceKind::kUnknown;
    for (cv::Point cell(0, row); cell.x < grid_.cells().width; ++cell.x) {
      if (view) {
        Classify(*view, background.disparity_px(), cell);
      } else {
        At(cell).kind = ignored_cells_(cell) != 0 ? SurfaceKind::kIgnored : guess;
      }
    }
    if (view && background.has_depth()) CloseHoles(*view, background, row);
  }
  for (int row = rows.start; view && row < rows.end; ++row) {
    float& height_m = row_height_m_[static_cast<size_t>(row)] = 0;
    for (int column = 0; column < grid_.cells().width; ++column)
      height_m = std::max(height_m, Orient(*view, {column, row}));
  }
  height_m_ = *std::max_element(row_height_m_.begin(), row_height_m_.end());
}

void Surfaces::Resurvey(const GroundCamera& view, const cv::Mat1f& disparity_px,
                        std::span<const cv::Point> cells) {
  for (const cv::Point cell : cells) Classify(view, disparity_px, cell);
  for (const cv::Point cell : cells) {
    Orient(view, cell);
    At(cell).sun_hidden = false;
  }
}

void Surfaces::TraceSun(const GroundCamera& view, const Eigen::Vector3f& sun_in_ground, float share) {
  if (sun_in_ground.dot(traced_sun_) < std::cos(Radians(kGeometry.sun_jump_deg))) share = 1;
  traced_sun_ =
      share >= 1 ? sun_in_ground : Eigen::Vector3f((traced_sun_ + share * sun_in_ground).normalized());
  const cv::Range rows = sun_sweep_.Next(grid_.cells().height, share);
  for (int row = rows.start; row < rows.end; ++row) {
    for (cv::Point cell(0, row); cell.x < grid_.cells().width; ++cell.x) {
      Surface& surface = At(cell);
      // A sun that has set leaves no place in deeper shade than another.
      const bool has_set = sun_in_ground.z() < kLeastSunUp;
      surface.sun_hidden = !has_set && surface.normal.dot(sun_in_ground) < 0;
      if (has_set || surface.sun_hidden || surface.normal.isZero()) continue;
      Eigen::Vector3f point = view.PointAt(grid_.CentreOf(cell), surface.disparity_px);
      if (surface.kind == SurfaceKind::kStanding) {
        // Lifted clear of the noise of its own surface.
        point += surface.normal * (0.1F + 0.3F * view.depth_disparity() / Square(surface.disparity_px));
      }
      surface.sun_hidden = FirstHit(view, point, sun_in_ground).has_value();
    }
  }
}

std::optional<cv::Point> Surfaces::FirstHit(const GroundCamera& view, const Eigen::Vector3f& from,
                                            const Eigen::Vector3f& direction) const {
  const Eigen::Array3f to_cells(1 / ToFloat(grid_.step()), 1 / ToFloat(grid_.step()), 1);
  const ProjectedRay ray{view.Homogeneous(from - view.eye()).array() * to_cells,
                         view.Homogeneous(direction).array() * to_cells};
  const float length_m =
      std::min(kGeometry.longest_ray_m, (height_m_ - from.z()) / std::max(direction.z(), 1e-3F));
  const cv::Size2f cells(grid_.cells());
  const auto cell_at = [&](const Eigen::Vector3f& point) -> std::optional<cv::Point> {
    const float x = point.x() / point.z();
    const float y = point.y() / point.z();
    if (!(point.z() >= 0.3F && std::abs(x / cells.width - 0.5F) <= 0.5F + kGeometry.continued_widths &&
          y >= 0 && y < cells.height))
      return std::nullopt;
    return cv::Point(static_cast<int>(std::clamp(x, 0.0F, cells.width - 1)), static_cast<int>(y));
  };
  return MarchRay(
      ray, {kGeometry.first_step_m, kGeometry.step_growth, length_m}, cell_at,
      [&](cv::Point cell) { return standing_depth_m_(cell); },
      [&](cv::Point /*cell*/, float distance_m, float step_m) {
        return std::max(0.5F, 0.5F * (from.z() + distance_m * direction.z())) +
               step_m * std::abs(ray.per_metre.z());
      });
}

}  // namespace gnomon
