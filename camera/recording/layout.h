#pragma once

// The names inside a recording's folder.

namespace gnomon::recording_layout {

inline constexpr const char* kRig = "rig.yaml";
inline constexpr const char* kLeft = "left";
inline constexpr const char* kRight = "right";
inline constexpr const char* kDisparity = "disparity";
inline constexpr const char* kTimestamps = "timestamps.txt";

/// Seconds on a clock that never steps, one a line. It lets the timestamps step, or be absent.
inline constexpr const char* kElapsed = "elapsed.txt";

/// Present until the recorder has finished. Such a recording ends with the last frame that has all its parts.
inline constexpr const char* kUnfinished = "unfinished";

/// What the recorder calls the rig's `scene.ignore`.
inline constexpr const char* kIgnoreMask = "ignore.png";

inline constexpr const char* kPictureFolders[] = {kLeft, kRight, kDisparity};
inline constexpr const char* kParts[] = {kRig,        kLeft,    kRight,      kDisparity,
                                         kTimestamps, kElapsed, kIgnoreMask, kUnfinished};

}  // namespace gnomon::recording_layout
