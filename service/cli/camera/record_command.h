#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "service/cli/input.h"

namespace gnomon {

struct RecordCommand {
  Input input;
  std::filesystem::path folder;
  std::optional<std::int64_t> count;
  std::optional<double> duration_s;
};

/// Records until a limit, the source's end, SIGINT or SIGTERM.
void RunRecord(const RecordCommand& command);

}  // namespace gnomon
