#pragma once

#include <deque>
#include <map>

#include "camera/video/ffmpeg_input.h"
#include "camera/video/ffmpeg_sound.h"

namespace gnomon {

/// Reads a video file again for an output: its frames as they are stored, damaged ones too, and its sound.
class OriginalReader {
 public:
  explicit OriginalReader(const std::string& file);

  AVStream& stream() const { return *stream_; }

  /// The frame that is next, with its time from the file's start. Null at the end.
  AVFrame* frame() const { return has_frame_ ? frame_.get() : nullptr; }
  void Advance();

  /// Frames a second.
  AVRational rate() const { return rate_; }

  /// Gives `layout` the file's tags and timecode, and a stream for each sound track. Its video is stream 0.
  void Describe(AVFormatContext& layout, const VideoOptions& options);

  /// Writes the sound that comes before the next frame.
  void WriteSound(PacketSink& sink);
  void FinishSound(PacketSink& sink);

 private:
  /// Makes a stream's times start with the file, and go on rising where two files were joined.
  struct Timeline {
    std::int64_t shift = 0;
    std::optional<std::int64_t> last;
    std::int64_t next = 0;

    std::int64_t Place(std::int64_t time, std::int64_t duration);
  };

  /// Keeps a packet of sound, and returns whether it has read one of the video. Nothing at the end.
  std::optional<bool> ReadPacket();
  double SecondsOf(const AVPacket& packet) const;

  FfmpegInput input_;
  AVStream* stream_ = nullptr;
  FfmpegPointer<AVCodecContext> decoder_;
  FfmpegPointer<AVPacket> packet_{av_packet_alloc()};
  FfmpegPointer<AVFrame> frame_{av_frame_alloc()};
  bool has_frame_ = false;
  AVRational rate_{25, 1};
  std::map<int, Timeline> timelines_;  // By the index of their stream.
  std::map<int, SoundTrack> tracks_;
  std::deque<FfmpegPointer<AVPacket>> sound_;
};

}  // namespace gnomon
