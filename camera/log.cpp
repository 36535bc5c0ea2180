#include "camera/log.h"

#include <spdlog/spdlog.h>

namespace gnomon {

void LogCameraWarning(const std::string& message) { spdlog::warn(message); }

}  // namespace gnomon
