#include "base/log.h"

#include <spdlog/spdlog.h>

namespace gnomon {

void LogWarning(const std::string& message) { spdlog::warn(message); }

}  // namespace gnomon
