#include "estimation/geometry/surfaces.h"

#include <limits>
#include <opencv2/core.hpp>

#include "estimation/daylight/light.h"

namespace gnomon {
namespace {

constexpr float kFarAway = std::numeric_limits<float>::infinity();

/// A surface is ground within this height of the plane, or this disparity where that is the looser.
constexpr float kGroundRoughnessM = 0.06F;
constexpr float kGroundNoisePx = 0.25F;
/// Less disparity than this says only that something is far.
constexpr float kLeastDisparityPx = 0.7F;
/// Above the horizon a wider hole is sky.
constexpr int kWidestHoleCells = 5;

constexpr float kFirstStepM = 0.12F;
constexpr float kStepGrowth = 1.2F;
constexpr float kLongestRayM = 50;
/// A wall that runs out of the picture at a side is taken to go on for this share of its width.
constexpr float kContinuedWidths = 0.6F;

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
  const float tolerance_px =
      std::max(kGroundNoisePx, ground_px * kGroundRoughnessM / view.ground().distance_m);
  if (seen_px < kLeastDisparityPx) {
    surface.kind = ground_px <= 0 ? SurfaceKind::kSky : SurfaceKind::kUnknown;
    surface.disparity_px = 0;
  } else {
    const bool on_ground = std::abs(seen_px - ground_px) < tolerance_px && ground_px > kLeastDisparityPx;
    surface.kind = on_ground ? SurfaceKind::kGround : SurfaceKind::kStanding;
    surface.disparity_px = on_ground ? ground_px : seen_px;
  }
}

void Surfaces::FillHoles(const GroundCamera& view, int row) {
  const int width = grid_.cells().width;
  for (int first = 0, end = 0; first < width; first = end + 1) {
    for (end = first; end < width && At({end, row}).disparity_px == 0;) ++end;
    if (end == first || end == width) continue;
    // A hole is mostly what the other eye cannot see, which belongs to the farther side.
    Surface source = At({end, row});
    if (first > 0 && At({first - 1, row}).disparity_px < source.disparity_px) source = At({first - 1, row});
    for (cv::Point cell(first, row); cell.x < end; ++cell.x) {
      Surface& surface = At(cell);
      if (surface.kind == SurfaceKind::kSky && end - first > kWidestHoleCells) continue;
      const float ground_px = view.GroundDisparity(grid_.CentreOf(cell));
      const bool on_ground = source.kind == SurfaceKind::kGround || ground_px > source.disparity_px;
      if (on_ground && ground_px < kLeastDisparityPx) continue;
      surface.kind = on_ground ? SurfaceKind::kGround : SurfaceKind::kStanding;
      surface.disparity_px = on_ground ? ground_px : source.disparity_px;
    }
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

void Surfaces::Survey(const std::optional<GroundCamera>& view, const cv::Mat1f& disparity_px, float share) {
  const cv::Range rows = survey_sweep_.Next(grid_.cells().height, share);
  for (int row = rows.start; row < rows.end; ++row) {
    const SurfaceKind guess = 2 * row >= grid_.cells().height ? SurfaceKind::kGround : SurfaceKind::kUnknown;
    for (cv::Point cell(0, row); cell.x < grid_.cells().width; ++cell.x) {
      if (view) {
        Classify(*view, disparity_px, cell);
      } else {
        At(cell).kind = ignored_cells_(cell) != 0 ? SurfaceKind::kIgnored : guess;
      }
    }
    if (view) FillHoles(*view, row);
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
  const Eigen::Array3f start = view.Homogeneous(from - view.eye()).array() * to_cells;
  const Eigen::Array3f along = view.Homogeneous(direction).array() * to_cells;
  const float end_m = std::min(kLongestRayM, (height_m_ - from.z()) / std::max(direction.z(), 1e-3F));
  const cv::Size2f cells(grid_.cells());
  for (float distance_m = 0, step_m = kFirstStepM; distance_m < end_m;) {
    distance_m += step_m;
    step_m = std::max(kFirstStepM, distance_m * (kStepGrowth - 1));
    const float depth_m = start.z() + distance_m * along.z();
    if (depth_m < 0.3F) break;
    const float x = (start.x() + distance_m * along.x()) / depth_m;
    const float y = (start.y() + distance_m * along.y()) / depth_m;
    if (std::abs(x / cells.width - 0.5F) > 0.5F + kContinuedWidths || y < 0 || y >= cells.height) break;
    const cv::Point cell(static_cast<int>(std::clamp(x, 0.0F, cells.width - 1)), static_cast<int>(y));
    const float behind_m = depth_m - standing_depth_m_(cell);
    if (behind_m <= 0) continue;
    const float thickness_m = std::max(0.5F, 0.5F * (from.z() + distance_m * direction.z()));
    if (behind_m < thickness_m + step_m * std::abs(along.z())) return cell;
  }
  return std::nullopt;
}

}  // namespace gnomon
