#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>

namespace gnomon {

class VideoEncoder;

/// Writes a video file of the kind that its extension names: H.264 in .mp4, .mov, .mkv, .avi or .ts, and VP9
/// in .webm. A file that is never finished plays up to its last few seconds. Failures throw
/// std::runtime_error with the file's name and the cause.
class VideoWriter {
 public:
  VideoWriter(const std::filesystem::path& file, cv::Size size, double fps);

  /// Finishes the file if Finish was not called, so that what was written can be played.
  ~VideoWriter();

  /// Blue, green, red.
  void Write(const cv::Mat3b& picture);
  void Finish();

 private:
  std::filesystem::path file_;
  std::unique_ptr<VideoEncoder> encoder_;
};

}  // namespace gnomon
