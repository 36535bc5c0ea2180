#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "camera/video/layers.h"
#include "camera/video/stream_trust.h"
#include "camera/video/video_options.h"

// FFmpeg loads over a hundred libraries, which would slow the start of every command. It is therefore linked
// into a module alone, behind these interfaces, and that is loaded when a video is first opened.
// Errors are std::runtime_error, and never repeat the address, which may hold a password.

namespace gnomon {

/// Asked while waiting for input; true ends the wait with an error.
using Interruption = std::function<bool()>;

/// A server has not accepted the user and password.
struct LoginRefused : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct VideoFrame {
  RawPicture picture;
  std::optional<std::chrono::nanoseconds> time;  ///< On the video's own clock.
  bool damaged = false;                          ///< Or predicted from one that is. Then there is no picture.
};

struct VideoFacts {
  std::optional<double> fps;
  std::optional<std::int64_t> frame_count;
  bool has_duration = false;
  bool is_segmented = false;  ///< HLS or DASH.
};

class VideoDecoder {
 public:
  virtual ~VideoDecoder() = default;
  virtual VideoFacts facts() const = 0;

  /// Nothing at the video's end. Throws if it cannot be read.
  virtual std::optional<VideoFrame> Next(const Interruption& interrupted) = 0;

  /// Whether the end came sooner than the file said.
  virtual bool WasCutShort() const = 0;
};

class VideoEncoder {
 public:
  virtual ~VideoEncoder() = default;
  virtual void Write(const cv::Mat& picture, const Layers& layers) = 0;
  virtual void Finish() = 0;

  /// Whether the reader of standard output has gone.
  virtual bool IsUnread() const = 0;

  /// MP4 and MOV are written in fragments, which not every editor takes.
  virtual bool IsFragmented() const = 0;

  /// Copies the finished file's frames into a plain one of its kind.
  virtual void CopyUnfragmented(const std::string& address) = 0;
};

struct VideoModule {
  /// A file's address starts with "file:".
  std::unique_ptr<VideoDecoder> (*open_decoder)(const std::string& address, const StreamTrust& trust,
                                                const YuvOverride& yuv, const Interruption& interrupted);
  std::unique_ptr<VideoEncoder> (*open_encoder)(const std::string& address, cv::Size size, double fps,
                                                const VideoOptions& options);
  /// Throws if that kind of output cannot take these options.
  void (*check_output)(const std::string& address, const VideoOptions& options);
};

/// Finds the module in lib/gnomon, beside the folder of the running program.
const VideoModule& LoadVideoModule();

}  // namespace gnomon
