#pragma once

#include <filesystem>
#include <opencv2/core/types.hpp>
#include <optional>
#include <vector>

namespace gnomon {

struct CurveCommand {
  std::vector<double> exposures;  ///< Of a bracket's pictures. Empty: by their EXIF.
  std::optional<std::pair<cv::Point, cv::Point>> grey_scale;  ///< Absent for a bracket.
  /// By default those of a ColorChecker's bottom row, from their optical densities.
  std::vector<double> albedos = {0.891, 0.589, 0.363, 0.2, 0.089, 0.032};
};

/// Measures a tone curve, and writes it as a .cube file.
void RunCurveCommand(const CurveCommand& command, const std::vector<std::filesystem::path>& pictures,
                     const std::filesystem::path& output);

}  // namespace gnomon
