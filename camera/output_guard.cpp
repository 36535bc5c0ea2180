#include "camera/output_guard.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/picture_file.h"
#include "base/text.h"
#include "camera/recording/layout.h"
#include "camera/recording/picture_folder.h"
#include "camera/rig_file.h"

namespace gnomon {
namespace {

namespace fs = std::filesystem;

std::optional<std::pair<dev_t, ino_t>> InodeOf(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

bool AreOneFile(const fs::path& a, const fs::path& b) { return InodeOf(a) && InodeOf(a) == InodeOf(b); }

bool IsNamedAsFrame(const fs::path& file) {
  return file.extension() == ".png" && ParseNumber(file.stem().string());
}

// A folder named left alone makes no recording: it may be an earlier output.
bool IsRecording(const fs::path& folder) {
  const auto has = [&](const char* part) { return InodeOf(folder / part).has_value(); };
  return has(recording_layout::kLeft) && std::ranges::count_if(recording_layout::kParts, has) > 1;
}

std::vector<fs::path> FilesOfRig(const fs::path& rig_file) {
  try {
    if (!fs::is_regular_file(rig_file)) return {};  // A pipe can be read only once.
    return ReadRigFile(rig_file).named_files;
  } catch (const std::runtime_error&) {
    return {};  // Whoever needs the rig reports this.
  }
}

bool IsPartOfRecording(const fs::path& file) {
  const fs::path folder = file.parent_path();
  const auto is_among = [](const fs::path& path, const auto& names) {
    return std::ranges::count(names, path.filename().string()) > 0 && IsRecording(path.parent_path());
  };
  if (is_among(file, recording_layout::kParts) || is_among(folder, recording_layout::kPictureFolders))
    return true;
  return InodeOf(file) && IsRecording(folder) &&
         std::ranges::any_of(FilesOfRig(folder / recording_layout::kRig),
                             [&](const fs::path& named) { return AreOneFile(named, file); });
}

}  // namespace

void OutputGuard::Protect(const fs::path& input) {
  std::error_code error;
  if (IsPicturePattern(input)) {
    const PictureFolder pictures(input);
    for (size_t index = 0; index < pictures.names.size(); ++index) Protect(pictures.File(index));
  } else if (fs::is_directory(input, error)) {
    input_folders_.push_back(input);
    for (const fs::directory_entry& entry : fs::directory_iterator(input, error)) {
      if (entry.is_symlink(error) && entry.is_regular_file(error)) Protect(entry);
    }
  } else if (const auto inode = InodeOf(input); inode && fs::is_regular_file(input, error)) {
    input_files_.insert(*inode);
  }
}

void OutputGuard::ProtectSource(const std::string& source, const std::optional<fs::path>& rig_file) {
  const fs::path path = source;
  if (!source.empty()) {
    if (!InodeOf(path / recording_layout::kLeft)) Protect(path);
    for (const char* part : recording_layout::kParts) Protect(path / part);
  }
  const fs::path rig = rig_file.value_or(source.empty() ? "" : path / recording_layout::kRig);
  Protect(rig);
  for (const fs::path& named : FilesOfRig(rig)) Protect(named);
}

void OutputGuard::AdmitFile(const fs::path& file) {
  const fs::path folder = file.parent_path();
  if (!folder.empty() && !fs::is_directory(folder)) {
    Fail("cannot write {}: there is no folder {}", file.string(), folder.string());
  }
  if (fs::is_directory(file)) Fail("cannot write {}: it is a folder", file.string());
  RefuseIfProtected(file);
  Claim(file);
}

void OutputGuard::AdmitPicture(const fs::path& file) {
  if (!IsPictureName(file)) Fail("cannot write {}: a picture's name ends in .png or .jpg", file.string());
  AdmitFile(file);
}

// A playlist names its videos only to FFmpeg, so they cannot be protected one by one.
void OutputGuard::AdmitText(const fs::path& file) {
  AdmitFile(file);
  if (!fs::is_regular_file(file)) return;
  std::array<char, 4096> start{};
  const std::streamsize count = std::ifstream(file).read(start.data(), start.size()).gcount();
  if (std::count(start.begin(), start.begin() + count, '\0') > 0) {
    Fail("cannot write {}: it holds something other than text; remove it or name another file",
         file.string());
  }
}

void OutputGuard::AdmitNewFile(const fs::path& file) {
  if (fs::exists(fs::symlink_status(file))) {
    Fail("{} exists already, and is not overwritten; remove it or name another file", file.string());
  }
  AdmitFile(file);
}

void OutputGuard::AdmitFolder(const fs::path& folder) {
  RefuseIfProtected(folder / FrameFileName(0));
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (IsNamedAsFrame(entry)) RefuseIfProtected(entry);
  }
  Claim(folder);
}

void OutputGuard::Claim(const fs::path& output) {
  const fs::path place = DestinationOf(output);
  if (!outputs_.insert(place).second || (IsNamedAsFrame(place) && outputs_.contains(place.parent_path())))
    Fail("{} is named for two outputs; give each its own", output.string());
}

void OutputGuard::RefuseIfProtected(const fs::path& file) const {
  const auto refuse = [&](std::string_view cause) {
    Fail("cannot write {}: {}; name another place", file.string(), cause);
  };
  const fs::path resolved = DestinationOf(file);
  // A recording's part may itself be a link, which leads out of the recording.
  if (IsPartOfRecording(resolved) || IsPartOfRecording(fs::absolute(file).lexically_normal())) {
    refuse("it would change a recording");
  }
  if (const auto inode = InodeOf(file); inode && input_files_.contains(*inode)) refuse("it is an input");
  const auto holds_it = [&](const fs::path& folder) { return AreOneFile(folder, resolved.parent_path()); };
  if (IsPictureName(resolved) && std::ranges::any_of(input_folders_, holds_it)) {
    refuse("the pictures of that folder are an input");
  }
}

}  // namespace gnomon
