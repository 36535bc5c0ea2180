#pragma once

#include <string>

#include "camera/rig.h"

namespace gnomon {

struct SunCommand {
  Site site;
  std::string time;  ///< ISO 8601 with a zone. Empty: now.
  bool json = false;
};

/// Prints where the sun stands.
void RunSun(const SunCommand& command);

}  // namespace gnomon
