#pragma once

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "estimation/daylight/light.h"

namespace gnomon::render {

/// Linear red, green and blue radiance by direction, equirectangular: the zenith is the top row, east the
/// middle column, and south to the right of it.
using SphereMap = cv::Mat3f;

/// The size of the maps from which the dome gets its weights.
inline const cv::Size kSurroundingsSize(64, 32);

/// The directions and solid angles of a sphere map's pixels.
class SphereGrid {
 public:
  explicit SphereGrid(cv::Size size) : solid_angle_(2 * kPi * kPi / static_cast<float>(size.area())) {
    for (int column = 0; column < size.width; ++column) {
      const float azimuth = AzimuthAt(static_cast<float>(column) + 0.5F, size.width);
      columns_.emplace_back(std::sin(azimuth), std::cos(azimuth));
    }
    for (int row = 0; row < size.height; ++row) {
      const float from_zenith = kPi * (static_cast<float>(row) + 0.5F) / static_cast<float>(size.height);
      rows_.emplace_back(std::sin(from_zenith), std::cos(from_zenith));
    }
  }

  /// In radians, `columns` from the left edge of a map.
  static float AzimuthAt(float columns, int width) {
    return 2 * kPi * (columns / static_cast<float>(width) - 0.25F);
  }

  /// Calls `visit(pixel, direction, solid_angle)` for each pixel.
  void ForEach(const auto& visit) const {
    cv::Point pixel;
    for (const Eigen::Vector2f& row : rows_) {
      pixel.x = 0;
      for (const Eigen::Vector2f& column : columns_) {
        visit(pixel, Eigen::Vector3f(row[0] * column[0], row[0] * column[1], row[1]), solid_angle_ * row[0]);
        ++pixel.x;
      }
      ++pixel.y;
    }
  }

 private:
  float solid_angle_;                     ///< Of a pixel on the horizon.
  std::vector<Eigen::Vector2f> columns_;  ///< Sines and cosines.
  std::vector<Eigen::Vector2f> rows_;
};

inline Rgb RgbOf(const cv::Vec3f& pixel) { return {pixel[0], pixel[1], pixel[2]}; }
inline cv::Vec3f PixelOf(const Rgb& colour) { return {colour[0], colour[1], colour[2]}; }

/// The irradiance that a map gives a level surface.
inline Rgb LevelIrradiance(const SphereMap& map) {
  Eigen::Array3d sum = Eigen::Array3d::Zero();
  SphereGrid(map.size()).ForEach([&](cv::Point pixel, const Eigen::Vector3f& direction, float solid_angle) {
    if (direction.z() > 0) sum += (RgbOf(map(pixel)) * direction.z() * solid_angle).cast<double>();
  });
  return sum.cast<float>();
}

}  // namespace gnomon::render
