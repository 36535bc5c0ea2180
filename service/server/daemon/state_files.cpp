#include "service/server/daemon/state_files.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <cstdlib>

#include "camera/source_name.h"
#include "service/server/scene_store.h"

namespace gnomon {
namespace {

std::filesystem::path DefaultStateFolder() {
  if (const char* systemd = std::getenv("STATE_DIRECTORY")) return systemd;
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state == '/') {
    return std::filesystem::path(state) / "gnomon";
  }
  const char* home = std::getenv("HOME");
  return home == nullptr ? std::filesystem::path() : std::filesystem::path(home) / ".local/state/gnomon";
}

std::filesystem::path StateFolder(const DaemonConfig& config) {
  return config.state_folder.empty() ? DefaultStateFolder() : std::filesystem::path(config.state_folder);
}

// The file itself is replaced at each save, so its name stands for one byte of its folder, and that is
// locked. A folder takes only shared locks: the name is ours if nobody else has one.
std::optional<SceneFileClaim> TryToClaim(const std::filesystem::path& file) {
  FileDescriptor folder(open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct flock byte {};
  byte.l_type = F_RDLCK;
  byte.l_start = std::stol(file.stem(), nullptr, 16);
  byte.l_len = 1;
  fcntl(folder.get(), F_OFD_SETLK, &byte);
  byte.l_type = F_WRLCK;
  if (fcntl(folder.get(), F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK) return std::nullopt;
  return SceneFileClaim{file, std::move(folder)};
}

}  // namespace

SceneFileClaim ClaimSceneFile(const DaemonConfig& config) {
  if (!config.saves_state) return {};
  const std::filesystem::path folder = StateFolder(config);
  if (folder.empty()) {
    spdlog::warn("the scene is not saved, since there is no home folder: give --state-folder");
    return {};
  }
  std::error_code error;  // Saving reports a folder that cannot be made.
  std::filesystem::create_directories(folder, error);
  const auto file_of = [&](const std::string& camera) {
    const std::optional<std::filesystem::path>& rig = config.name.rig_file;
    return folder /
           SceneFileName(camera + "\n" + (rig ? std::filesystem::weakly_canonical(*rig).string() : ""));
  };
  const std::string camera = SourceIdentity(config.name.source);
  // Cameras that nothing else tells apart, such as two that are pushed, go by their daemon's address.
  const std::filesystem::path by_address = file_of(camera + "\n" + config.rpc.address);
  std::optional<SceneFileClaim> claim;
  if (std::filesystem::exists(by_address, error)) claim = TryToClaim(by_address);
  if (!claim) claim = TryToClaim(file_of(camera));
  if (!claim) claim = TryToClaim(by_address);
  if (!claim) {
    spdlog::warn(
        "the scene is not saved, since other daemons have this source and address: give --state-folder");
    return {};
  }
  const std::filesystem::path former = file_of(FormerSourceIdentity(config.name.source));
  if (claim->file && !std::filesystem::exists(*claim->file, error) && TryToClaim(former)) {
    std::filesystem::rename(former, *claim->file, error);
  }
  return std::move(*claim);
}

std::filesystem::path LoginFileFor(const DaemonConfig& config) {
  // systemd restarts the daemon whether or not it saves scenes.
  const bool has_state = config.saves_state || std::getenv("STATE_DIRECTORY") != nullptr;
  const std::filesystem::path folder = StateFolder(config);
  if (!has_state || folder.empty()) return {};
  return (folder / SceneFileName(SourceIdentity(config.name.source))).replace_extension(".refused");
}

}  // namespace gnomon
