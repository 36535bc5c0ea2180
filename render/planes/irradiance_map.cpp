#include "render/planes/irradiance_map.h"

#include <algorithm>

namespace gnomon::render {
namespace {

/// Light times its direction, channels by axes; times a normal, it is irradiance. Four rows suit SIMD.
using LightMoment = Eigen::Matrix<float, 4, 3>;

/// For each row, running sums of the pixels' moments over two turns, from half a turn before the first
/// column.
std::vector<std::vector<LightMoment>> RunningMoments(const SphereMap& map) {
  std::vector<std::vector<LightMoment>> rows;
  SphereGrid(map.size()).ForEach([&](cv::Point pixel, const Eigen::Vector3f& direction, float solid_angle) {
    if (pixel.x == 0) rows.emplace_back(2 * map.cols + 1, LightMoment::Zero());
    const Eigen::Vector4f light(map(pixel)[0], map(pixel)[1], map(pixel)[2], 0);
    for (int turn = 0; turn < 2; ++turn) {
      const int column = (pixel.x + map.cols / 2) % map.cols + turn * map.cols;
      rows.back()[static_cast<std::size_t>(column) + 1] = solid_angle * light * direction.transpose();
    }
  });
  for (std::vector<LightMoment>& row : rows) {
    for (std::size_t i = 1; i < row.size(); ++i) row[i] += row[i - 1];
  }
  return rows;
}

/// A surface sees one unbroken run of each row. This is how many pixels it has on either side of the normal.
std::size_t HalfRun(float normal_from_zenith, float row_from_zenith, int columns) {
  const float upright = std::cos(normal_from_zenith) * std::cos(row_from_zenith);
  const float level = std::max(std::sin(normal_from_zenith) * std::sin(row_from_zenith), 1e-9F);
  const float half_angle = std::acos(std::clamp(-upright / level, -1.0F, 1.0F));
  return static_cast<std::size_t>(
      std::min(cvRound(half_angle / (2 * kPi) * static_cast<float>(columns)), columns / 2));
}

}  // namespace

cv::Mat3f IrradianceMap(const SphereMap& surroundings) {
  const std::vector<std::vector<LightMoment>> rows = RunningMoments(surroundings);
  const auto columns = static_cast<std::size_t>(surroundings.cols);
  const float row_step = kPi / static_cast<float>(surroundings.rows);
  std::vector<Eigen::Vector2f> outwards;
  for (std::size_t column = 0; column <= columns; ++column) {
    const float azimuth = SphereGrid::AzimuthAt(static_cast<float>(column), surroundings.cols);
    outwards.emplace_back(std::sin(azimuth), std::cos(azimuth));
  }

  cv::Mat3f map(surroundings.size() + cv::Size(1, 1));
  for (int ring = 0; ring < map.rows; ++ring) {
    const float from_zenith = row_step * static_cast<float>(ring);
    std::vector<LightMoment> seen(columns + 1, LightMoment::Zero());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::size_t half =
          HalfRun(from_zenith, row_step * (static_cast<float>(row) + 0.5F), surroundings.cols);
      const LightMoment* sums = rows[row].data() + columns / 2;
      for (std::size_t column = 0; column <= columns && half > 0; ++column) {
        seen[column] += *(sums + column + half) - *(sums + column - half);
      }
    }
    const Eigen::Vector2f lean(std::sin(from_zenith), std::cos(from_zenith));
    for (std::size_t column = 0; column <= columns; ++column) {
      const Eigen::Vector3f normal(lean[0] * outwards[column].x(), lean[0] * outwards[column].y(), lean[1]);
      map[ring][column] = PixelOf((seen[column] * normal).head<3>().array().max(0));
    }
  }
  return map;
}

}  // namespace gnomon::render
