#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "service/pipeline/sources.h"

namespace gnomon {

struct EstimateCommand {
  SourceName name;
  bool json = false;
  std::string masks_folder;           ///< Empty: no masks.
  std::string movers_folder;          ///< Empty: none.
  std::string csv_file;               ///< Empty: none.
  std::string plot_file;              ///< Empty: none.
  std::optional<std::int64_t> count;  ///< Stop after so many frames.
};

/// Prints an estimate for every frame, as fast as it can, until the source ends or a signal comes.
void RunEstimate(const EstimateCommand& command);

}  // namespace gnomon
