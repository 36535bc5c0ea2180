#pragma once

namespace gnomon {

/// Frames a second: from one picture a day to a high-speed camera.
inline constexpr double kMinFps = 1e-5;
inline constexpr double kMaxFps = 1000;

/// On a source's own clock: over a century, and safely short of the 9.2e9 at which nanoseconds overflow.
inline constexpr double kMaxElapsedSeconds = 4e9;

/// In pixels. Less is most likely in millimetres.
inline constexpr double kMinFocalLength = 20;
inline constexpr double kMaxFocalLength = 1e6;

/// In metres. More is most likely in centimetres or millimetres.
inline constexpr double kMinBaseline = 0.005;
inline constexpr double kMaxBaseline = 4;

}  // namespace gnomon
