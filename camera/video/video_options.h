#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "camera/raw_picture.h"

namespace gnomon {

enum class VideoCodec { kH264, kHevc, kProres, kFfv1, kVp9 };
enum class VideoQuality { kLow, kMedium, kHigh, kLossless };

/// The video file that the pictures to be written were made from.
struct OriginalVideo {
  std::string file;
  /// Whether those pictures are its frames, at most turned upright and scaled. The layers are then applied to
  /// its own frames, in their own format. Otherwise only its sound, times and timecode are taken.
  bool is_aligned = true;
  YuvOverride yuv = {};
  bool follows_hdr_tags = true;  ///< False where a rig states an ordinary curve in their place.
  /// For a log curve: the working picture's value, 0..1, for evenly spaced signals.
  std::vector<float> working_of_signal = {};
};

struct VideoOptions {
  /// Default: the original's if the container takes it, else H.264, or VP9 in WebM.
  std::optional<VideoCodec> codec = {};
  VideoQuality quality = VideoQuality::kHigh;
  bool has_alpha = false;
  bool is_paced = false;  ///< Each frame waits for its time.
  std::optional<OriginalVideo> original = {};
  /// Is told, on any thread, of what cannot be kept, and of a receiver that comes or goes.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

}  // namespace gnomon
