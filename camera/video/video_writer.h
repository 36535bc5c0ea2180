#pragma once

#include <filesystem>
#include <memory>

#include "camera/video/layers.h"
#include "camera/video/video_options.h"

namespace gnomon {

class VideoEncoder;

/// Whether a target is "-", for standard output, or an srt:, rtmp: or udp: address, rather than a file.
bool IsLiveTarget(const std::string& target);

/// Writes a video file of the kind that its extension names, or sends a live stream: Matroska to standard
/// output, FLV over RTMP, and MPEG-TS over SRT and UDP. A file that is never finished plays up to its last
/// few seconds. Failures throw std::runtime_error with the target's name and the cause, but a lost receiver
/// is only logged.
class VideoWriter {
 public:
  /// With an original, the times are that file's and not `fps`.
  VideoWriter(const std::string& target, cv::Size size, double fps, VideoOptions options = {});

  /// Throws, without writing anything, if such a target cannot take these options.
  static void Check(const std::string& target, const VideoOptions& options);

  /// Finishes the file if Finish was not called, so that what was written can be played.
  ~VideoWriter();

  /// Blue, green and red of 8 bits or, for a video with alpha, those and alpha of 16. Where the frames of an
  /// aligned original are kept, `layers` are applied to the next of those instead.
  void Write(const cv::Mat& picture, const Layers& layers = {});
  void Finish();

  /// Whether the reader of standard output has gone.
  bool IsUnread() const;

 private:
  std::string target_;
  std::unique_ptr<VideoEncoder> encoder_;
};

}  // namespace gnomon
