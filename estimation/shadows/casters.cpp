#include "estimation/shadows/casters.h"

namespace gnomon {
namespace {

constexpr int kMostSamplesPerSide = 48;
constexpr size_t kMostBallsPerCaster = 64;
constexpr size_t kMostCasters = 24;

/// Chamfer distance to the nearest zero, in place. The border must be zero.
void MeasureInset(cv::Mat1f& inset) {
  constexpr float kDiagonal = 1.4F;
  for (const int way : {1, -1}) {
    for (int row = 1; row < inset.rows - 1; ++row) {
      const int y = way > 0 ? row : inset.rows - 1 - row;
      float* here = inset[y];
      const float* done = inset[y - way];
      for (int column = 1; column < inset.cols - 1; ++column) {
        const int x = way > 0 ? column : inset.cols - 1 - column;
        if (here[x] == 0) continue;
        here[x] = std::min(
            {here[x], std::min(here[x - way], done[x]) + 1, std::min(done[x - 1], done[x + 1]) + kDiagonal});
      }
    }
  }
}

bool IsOnRidge(const cv::Mat1f& inset, cv::Point sample) {
  const float highest = std::max({inset(sample.y, sample.x - 1), inset(sample.y, sample.x + 1),
                                  inset(sample.y - 1, sample.x), inset(sample.y + 1, sample.x)});
  return highest < inset(sample) + 0.7F;
}

}  // namespace

CasterBuilder::CasterBuilder(const Grid& grid)
    : grid_(grid),
      cells_(grid.CellCount()),
      inset_storage_(kMostSamplesPerSide + 3, kMostSamplesPerSide + 3) {}

void CasterBuilder::CountMoverCells(const Difference& difference, std::span<const cv::Point> movers) {
  std::ranges::fill(cells_, MoverCell());
  const Grid grid = grid_;
  for (const cv::Point pixel : movers) {
    // A chequer of the pixels gives the disparity well enough.
    MoverCell& cell = cells_[grid.IndexOf(grid.CellOf(pixel))];
    ++cell.pixels;
    if ((pixel.x + pixel.y) % 2 != 0 || difference.Depth(pixel) != DepthChange::kNearer) continue;
    ++cell.pixels_in_front;
    cell.disparity_sum += difference.disparity(pixel);
  }
}

float CasterBuilder::GroupDisparity(const CellGroups::Group& group) {
  values_.clear();
  for (cv::Point cell = group.box.tl(); cell.y < group.box.br().y; ++cell.y) {
    for (cell.x = group.box.x; cell.x < group.box.br().x; ++cell.x) {
      if (groups_.IdOf(cell) == group.id && CellAt(cell).pixels_in_front > 0)
        values_.push_back(CellAt(cell).DisparityPx());
    }
  }
  return values_.empty() ? 0 : Median(values_);
}

CasterBuilder::Outline CasterBuilder::Trace(const Difference& difference, const Labels& labels,
                                            const CellGroups::Group& group) {
  const cv::Rect pixels = grid_.PixelsOf(group.box);
  const int step = (std::max(pixels.width, pixels.height) + kMostSamplesPerSide - 1) / kMostSamplesPerSide;
  const cv::Size samples((pixels.width + step - 1) / step + 2, (pixels.height + step - 1) / step + 2);
  Outline outline{pixels.tl() - cv::Point(step, step), step, inset_storage_(cv::Rect({}, samples))};
  for (cv::Point sample; sample.y < samples.height; ++sample.y) {
    for (sample.x = 0; sample.x < samples.width; ++sample.x) {
      const cv::Point pixel = outline.PixelOf(sample);
      bool inside = pixels.contains(pixel) && groups_.IdOf(grid_.CellOf(pixel)) == group.id;
      // Clothes can match what is behind them, and a matcher fattens what is near: so both must agree.
      inside = inside && (labels.Has(pixel, kMover) || (difference.Depth(pixel) == DepthChange::kNearer &&
                                                        labels.CountAround<2>(pixel, kMover) > 10));
      outline.inset(sample) = inside ? kMostSamplesPerSide : 0;
    }
  }
  MeasureInset(outline.inset);
  return outline;
}

float CasterBuilder::DisparityAround(cv::Point pixel, int group_id, float fallback_px) const {
  const cv::Rect around =
      cv::Rect(grid_.CellOf(pixel) - cv::Point(1, 1), cv::Size(3, 3)) & cv::Rect({}, grid_.cells());
  float sum = 0;
  int count = 0;
  for (cv::Point cell = around.tl(); cell.y < around.br().y; ++cell.y) {
    for (cell.x = around.x; cell.x < around.br().x; ++cell.x) {
      if (groups_.IdOf(cell) != group_id || CellAt(cell).pixels_in_front == 0) continue;
      sum += CellAt(cell).DisparityPx() * ToFloat(CellAt(cell).pixels_in_front);
      count += CellAt(cell).pixels_in_front;
    }
  }
  return count > 0 ? sum / ToFloat(count) : fallback_px;
}

void CasterBuilder::FillWithBalls(const Difference& difference, const GroundCamera& view,
                                  const Outline& outline, int group_id, float disparity_px,
                                  std::vector<Ball>& balls) {
  ridge_.clear();
  for (cv::Point sample(0, 1); sample.y < outline.inset.rows - 1; ++sample.y) {
    for (sample.x = 1; sample.x < outline.inset.cols - 1; ++sample.x) {
      if (outline.inset(sample) > 0 && IsOnRidge(outline.inset, sample))
        ridge_.emplace_back(outline.inset(sample), sample);
    }
  }
  std::ranges::sort(ridge_, std::greater(), [](const auto& entry) {
    return std::tuple(entry.first, entry.second.y, entry.second.x);
  });

  const cv::Point2f middle = outline.PixelOf({outline.inset.cols / 2, outline.inset.rows / 2});
  const float range_m = view.PointAt(middle, disparity_px).y();
  placed_.clear();
  for (const auto& [inset, sample] : ridge_) {
    if (placed_.size() == kMostBallsPerCaster) break;
    const auto covers = [&, sample = sample](const auto& ball) {
      return ToFloat((ball.second - sample).dot(ball.second - sample)) <
             Square(std::max(1.5F, 0.8F * ball.first));
    };
    if (std::ranges::any_of(placed_, covers)) continue;
    placed_.emplace_back(inset, sample);

    // Disparity gives the relief where it is fine enough; else the mover is an upright board.
    const cv::Point pixel = outline.PixelOf(sample);
    const Eigen::Vector3f ray = view.Ray(pixel);
    const float upright_m = range_m / std::max(ray.y(), 0.1F);
    const float seen_m =
        view.depth_disparity() / DisparityAround(pixel, group_id, view.depth_disparity() / upright_m);
    const float uncertainty_m = kCaster.disparity_bias_px * Square(upright_m) / view.depth_disparity();
    const float relief_m = std::max(kCaster.relief_m, 0.5F * std::abs(seen_m - upright_m));
    const float depth_m =
        upright_m + (seen_m - upright_m) * Square(relief_m) / (Square(relief_m) + Square(uncertainty_m));
    // A sample lies half a step off the true ridge on average, which the half step to the edge makes up for.
    const float radius_m = (inset - 0.25F) * ToFloat(outline.step) * depth_m / view.focal_px();
    const float behind_front_m = radius_m < kCaster.widest_torso_m / 2
                                     ? std::min(0.8F * radius_m, kCaster.torso_depth_m / 2)
                                     : 0.8F * radius_m;
    balls.push_back({view.eye() + ray * depth_m + behind_front_m * ray.normalized(), radius_m,
                     difference.response.Radiance(LevelsOf(difference.picture(pixel)))});
  }
}

void CasterBuilder::Build(const Difference& difference, const Labels& labels,
                          std::span<const cv::Point> movers, const GroundCamera& view, Casters& casters) {
  casters.Clear();
  CountMoverCells(difference, movers);
  const auto same_depth = [&](cv::Point a, cv::Point b) {
    return CellAt(a).pixels_in_front == 0 || CellAt(b).pixels_in_front == 0 ||
           std::abs(CellAt(a).DisparityPx() - CellAt(b).DisparityPx()) <
               0.5F + 0.04F * CellAt(a).DisparityPx();
  };
  const int fewest_pixels = std::max(1, grid_.step() * grid_.step() / 8);
  for (const CellGroups::Group& group : groups_.Find(
           grid_.cells(), [&](cv::Point cell) { return CellAt(cell).pixels >= fewest_pixels; }, same_depth)) {
    if (group.cell_count < kCaster.fewest_cells) continue;
    const float disparity_px = GroupDisparity(group);
    if (disparity_px < 1) continue;
    const float depth_m = view.depth_disparity() / disparity_px;
    const cv::Rect pixels = grid_.PixelsOf(group.box);
    if (ToFloat(pixels.height) * depth_m / view.focal_px() < kCaster.least_height_m) continue;

    const size_t first = casters.balls.size();
    FillWithBalls(difference, view, Trace(difference, labels, group), group.id, disparity_px, casters.balls);
    if (casters.balls.size() == first) continue;
    casters.casters.push_back({first, casters.balls.size() - first,
                               view.Ray((pixels.tl() + pixels.br()) / 2).normalized(),
                               0.1F + kCaster.disparity_bias_px * Square(depth_m) / view.depth_disparity()});
    if (casters.casters.size() == kMostCasters) break;
  }
}

}  // namespace gnomon
