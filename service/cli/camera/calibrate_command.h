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
  Checkerboard board;  ///< Without one, it measures the tone curve.
  CurveCommand curve;
  std::filesystem::path output;
};

void RunCalibrate(const CalibrateCommand& command);

}  // namespace gnomon
