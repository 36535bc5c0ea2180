#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "camera/source.h"

namespace gnomon {

inline constexpr const char* kDemoSourceName = "demo";
inline constexpr const char* kPushSourceName = "push";

/// A SOURCE as the user typed it.
struct SourceName {
  std::string source = kDemoSourceName;
  std::optional<std::filesystem::path> rig_file{};  ///< Gives or overrides its rig.
  std::filesystem::path login_file{};               ///< Remembers a stream's refused password over a restart.
};

/// Whether a SOURCE names a file or a folder.
bool IsPath(const std::string& source);

/// Opens `demo`, or anything that OpenSource() opens.
std::unique_ptr<FrameSource> OpenNamedSource(const SourceName& name);

/// Opens a source to be served: at its own pace, looped if it should be, and following its rig file. With
/// `rig_may_come`, that file need not exist yet.
std::unique_ptr<FrameSource> OpenForServing(const SourceName& name, bool loop, bool rig_may_come = false);

/// Delivers each frame of a source that is not live at the pace of its capture.
std::unique_ptr<FrameSource> Paced(std::unique_ptr<FrameSource> source);

/// Opens a source anew at each end. Index and elapsed time run on, while the calendar repeats. A
/// single picture is read only once, and its FrameCount() stays 1.
std::unique_ptr<FrameSource> Looped(std::unique_ptr<FrameSource> first_pass,
                                    std::function<std::unique_ptr<FrameSource>()> open_again);

}  // namespace gnomon
