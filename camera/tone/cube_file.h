#pragma once

#include <filesystem>
#include <opencv2/core/matx.hpp>
#include <string>
#include <vector>

namespace gnomon {

/// A look-up table in the .cube format of Adobe and of DaVinci Resolve. Colours are red, green, blue.
struct Cube {
  struct Table {
    int side = 0;  ///< 0 if the file has no such table.
    cv::Vec3f lowest = cv::Vec3f::all(0);
    cv::Vec3f highest = cv::Vec3f::all(1);
    std::vector<cv::Vec3f> entries;
  };

  Table curves;   ///< One-dimensional; applied first.
  Table lattice;  ///< Three-dimensional; red counts fastest.

  cv::Vec3f Apply(cv::Vec3f signal) const;
};

/// Throws with the line and the cause.
Cube ReadCube(const std::filesystem::path& file);

/// A one-dimensional file with these values in each channel.
std::string CubeText(const std::vector<float>& curve);

/// Interpolates the `side`³ entries of a lattice at `place`, which counts entries along each axis.
cv::Vec3f InLattice(const std::vector<cv::Vec3f>& entries, int side, const cv::Vec3f& place);

}  // namespace gnomon
