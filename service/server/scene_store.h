#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "estimation/estimator.h"

namespace gnomon {

/// The file that keeps one camera's learned scene over a restart. Trouble with it is logged and never thrown:
/// the daemon can always learn anew.
class SceneStore {
 public:
  SceneStore(std::filesystem::path file, Rig rig) : file_(std::move(file)), rig_(std::move(rig)) {}

  /// A file that is damaged, or was made with another rig, is set aside.
  std::optional<LearnedScene> Load() const;

  /// Replaces the file atomically: a crash or a power cut leaves the old one or the new one.
  void Save(const LearnedScene& scene) const;

  /// Renames the file to NAME.set-aside, in place of an earlier one.
  void SetAside(const std::string& reason) const;

  void Remove() const;

 private:
  std::filesystem::path file_;
  Rig rig_;
};

/// A file name for each camera that shares a folder. It shows nothing of a stream's address.
std::string SceneFileName(const std::string& camera_identity);

}  // namespace gnomon
