#pragma once

#include <string>

namespace gnomon {

/// Logs through spdlog's default logger, whose header is slow to compile.
void LogWarning(const std::string& message);

}  // namespace gnomon
