#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "camera/calibration/checkerboard.h"
#include "service/cli/camera/curve_command.h"

namespace gnomon {

struct CalibrateCommand {
  std::vector<std::string> pictures;
  bool side_by_side = false;
  bool from_scene = false;  ///< Solves the camera from the one clip or photo in `pictures`.
  std::optional<std::filesystem::path> rig_file;
  Checkerboard board;  ///< Without one, it measures the tone curve.
  CurveCommand curve;
  std::filesystem::path output;
};

void RunCalibrate(const CalibrateCommand& command);

}  // namespace gnomon
