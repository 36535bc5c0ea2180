#pragma once

#include <filesystem>

#include "service/pipeline/sources.h"

namespace gnomon {

/// Solves a clip or a photo, and writes its rig with what was solved added to what was stated.
void RunSceneCommand(const SourceName& name, const std::filesystem::path& output);

}  // namespace gnomon
