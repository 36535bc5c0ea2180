#pragma once

#include <filesystem>
#include <optional>

#include "base/descriptor.h"
#include "service/server/daemon/config.h"

namespace gnomon {

/// A camera's file for its learned scene, which no other daemon uses for as long as this lives.
struct SceneFileClaim {
  std::optional<std::filesystem::path> file{};  ///< Absent if the scene is not saved.
  FileDescriptor lock{};
};

SceneFileClaim ClaimSceneFile(const DaemonConfig& config);

/// Where a refusal of the source's password is remembered; empty if nowhere.
std::filesystem::path LoginFileFor(const DaemonConfig& config);

}  // namespace gnomon
