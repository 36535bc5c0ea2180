#pragma once

#include "camera/frame.h"
#include "camera/rig.h"

namespace gnomon {

struct SunCommand {
  Site site;
  UtcTime time = std::chrono::system_clock::now();
  bool json = false;
};

/// Prints where the sun stands.
void RunSun(const SunCommand& command);

}  // namespace gnomon
