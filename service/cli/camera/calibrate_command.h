#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "camera/calibration/checkerboard.h"

namespace gnomon {

struct CalibrateCommand {
  std::vector<std::string> pictures;
  bool side_by_side = false;
  Checkerboard board;
  std::filesystem::path output;
};

void RunCalibrate(const CalibrateCommand& command);

}  // namespace gnomon
