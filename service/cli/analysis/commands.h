#pragma once

#include <filesystem>

#include "service/cli/analysis/engines.h"
#include "service/cli/input.h"

namespace gnomon::analysis {

struct InspectCommand {
  Input input;
  std::filesystem::path output = "inspection.png";
};

/// Writes the picture, and prints its name.
void RunInspect(const InspectCommand& command);

struct ExportCommand {
  Input input;
  /// Its extension gives the form: .hdr, .exr, .gltf, .json, .blend or .py. Empty prints the JSON.
  std::filesystem::path output;
  int width = 2048;                  ///< Of a panorama.
  Engine engine = Engine::kThreeJs;  ///< For JSON and panoramas.
  bool without_sun = false;          ///< Of a panorama.
};

void RunExport(const ExportCommand& command);

}  // namespace gnomon::analysis
