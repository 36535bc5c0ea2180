#include "estimation/sun/shadow_tips.h"

#include <numeric>
#include <opencv2/imgproc.hpp>

namespace gnomon {
namespace {

struct Figure {
  std::vector<cv::Point> body;  ///< Row by row, from the top.
  std::vector<cv::Point> shadow;
};

std::optional<Eigen::Vector2f> GroundAt(const GroundCamera& view, cv::Point2f pixel) {
  const float disparity_px = view.GroundDisparity(pixel);
  return disparity_px > 0 ? std::optional<Eigen::Vector2f>(view.PointAt(pixel, disparity_px).head<2>())
                          : std::nullopt;
}

cv::Point2f MeanOf(std::span<const cv::Point> pixels) {
  cv::Point2f sum;
  for (const cv::Point pixel : pixels) sum += cv::Point2f(pixel);
  return sum / ToFloat(pixels.size());
}

std::optional<SkyAngles> SunBy(const Figure& figure, cv::Size picture, const GroundCamera& view) {
  if (std::min(figure.body.size(), figure.shadow.size()) < kSun.fewest_figure_pixels) return std::nullopt;
  const cv::Rect body = cv::boundingRect(figure.body);
  const cv::Rect whole = body | cv::boundingRect(figure.shadow);
  const cv::Rect inner(2, 2, picture.width - 4, picture.height - 4);
  if ((whole & inner) != whole || ToFloat(body.height) < kSun.least_slenderness * ToFloat(body.width))
    return std::nullopt;

  // The legs' middle, at the height of the lowest pixels.
  const std::span<const cv::Point> pixels = figure.body;
  std::optional<Eigen::Vector2f> foot = GroundAt(
      view, {MeanOf(pixels.last(pixels.size() / 4)).x, MeanOf(pixels.last(pixels.size() / 25 + 1)).y});
  if (!foot) return std::nullopt;
  const Eigen::Vector3f to_head = view.Ray({MeanOf(pixels.first(pixels.size() / 25 + 1)).x, ToFloat(body.y)});
  const auto height_at = [&](float range_m) {
    return view.eye().z() + to_head.z() * range_m / to_head.head<2>().norm();
  };
  *foot += kSun.toe_to_middle * height_at(foot->norm()) * foot->normalized();
  const float height_m = height_at(foot->norm());

  std::vector<Eigen::Vector2f> offsets;
  for (const cv::Point pixel : figure.shadow) {
    const std::optional<Eigen::Vector2f> point = GroundAt(view, pixel);
    if (!point) return std::nullopt;
    offsets.emplace_back(*point - *foot);
  }
  const auto far_part = offsets.begin() + std::ssize(offsets) / 25 + 1;
  std::ranges::nth_element(offsets, far_part, std::greater(),
                           [](const Eigen::Vector2f& offset) { return offset.squaredNorm(); });
  const Eigen::Vector2f tip =
      std::accumulate(offsets.begin(), far_part, Eigen::Vector2f(0, 0)) / ToFloat(far_part - offsets.begin());
  // A shadow that is bent falls on a wall, or is somebody else's.
  const Eigen::Vector2f across = Eigen::Vector2f(-tip.y(), tip.x()).normalized();
  const auto strays = [&](const Eigen::Vector2f& offset) {
    return std::abs(offset.dot(across)) > kSun.widest_figure * height_m;
  };
  if (!(height_m > 0) || 10 * std::ranges::count_if(offsets, strays) > std::ssize(offsets))
    return std::nullopt;
  return AnglesOf(Eigen::Vector3f(-tip.x(), -tip.y(), height_m).normalized());
}

}  // namespace

std::vector<SkyAngles> SunByShadowTips(const Grid& grid, const Labelling& labelling,
                                       const GroundCamera& view) {
  std::vector<Figure> figures(static_cast<size_t>(labelling.group_count));
  const auto figure_at = [&](cv::Point pixel) -> Figure& {
    return figures[static_cast<size_t>(labelling.groups(grid.CellOf(pixel)))];
  };
  for (const cv::Point pixel : labelling.movers) figure_at(pixel).body.push_back(pixel);
  for (const cv::Point pixel : labelling.shadows) figure_at(pixel).shadow.push_back(pixel);
  std::vector<SkyAngles> directions;
  for (const Figure& figure : figures) {
    if (const std::optional<SkyAngles> sun = SunBy(figure, grid.picture(), view)) directions.push_back(*sun);
  }
  return directions;
}

}  // namespace gnomon
