#include <algorithm>
#include <cmath>
#include <deque>

#include "base/fail.h"
#include "base/picture_size.h"
#include "camera/limits.h"
#include "camera/video/ffmpeg_input.h"
#include "camera/video/ffmpeg_picture.h"

namespace gnomon {
namespace {

using Packet = FfmpegPointer<AVPacket>;

bool IsKey(const AVPacket& packet) { return (packet.flags & AV_PKT_FLAG_KEY) != 0; }

class FfmpegDecoder final : public VideoDecoder {
 public:
  FfmpegDecoder(const std::string& address, const StreamTrust& trust, const YuvOverride& yuv,
                const Interruption& interrupted)
      : is_file_(address.starts_with("file:")), yuv_(yuv), input_(address, trust, interrupted) {
    const AVCodec* decoder = nullptr;
    const int index = av_find_best_stream(input_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, &decoder, 0);
    // FFmpeg would play a text file as a terminal's screen.
    if (index == AVERROR_STREAM_NOT_FOUND || (index >= 0 && decoder->id == AV_CODEC_ID_ANSI))
      Fail("it holds no video");
    stream_ = input_->streams[CheckFfmpeg(index, "cannot decode its video")];
    if (stream_->codecpar->width > 0) CheckPictureSize(stream_->codecpar->width, stream_->codecpar->height);

    codec_.reset(avcodec_alloc_context3(decoder));
    CheckFfmpeg(avcodec_parameters_to_context(codec_.get(), stream_->codecpar), "cannot decode its video");
    codec_->max_pixels = kMaxPicturePixels;
    codec_->err_recognition = AV_EF_EXPLODE | AV_EF_CRCCHECK;
    // Threads that each take a frame would add delay, and hide which frame is damaged.
    codec_->thread_type = FF_THREAD_SLICE;
    // With threads, the decoder of H.264 does not notice a slice that ends too soon.
    codec_->thread_count = decoder->id == AV_CODEC_ID_H264 ? 1 : 0;
    CheckFfmpeg(avcodec_open2(codec_.get(), decoder, nullptr), "cannot decode its video");
  }

  VideoFacts facts() const override {
    VideoFacts facts;
    const AVRational rate = stream_->avg_frame_rate.num > 0 ? stream_->avg_frame_rate : stream_->r_frame_rate;
    if (rate.den > 0 && av_q2d(rate) >= kMinFps && av_q2d(rate) <= kMaxFps) facts.fps = av_q2d(rate);
    if (stream_->nb_frames > 0) facts.frame_count = stream_->nb_frames;
    facts.has_duration = input_->duration > 0;
    const std::string_view format = input_->iformat->name;
    facts.is_segmented = format == "hls" || format == "dash";
    return facts;
  }

  std::optional<VideoFrame> Next(const Interruption& interrupted) override {
    // B-frames are shown before the frame that they are predicted from, so they wait to see that it is whole.
    constexpr size_t kUsualRunOfBFrames = 3;
    const auto is_due = [&] { return decoded_.size() > (codec_->has_b_frames > 0 ? kUsualRunOfBFrames : 0); };
    while (!is_due() && DecodeMore(interrupted)) {
    }
    if (decoded_.empty()) return std::nullopt;
    VideoFrame frame = std::move(decoded_.front());
    decoded_.pop_front();
    return frame;
  }

  // Some containers end without complaint where the file was cut.
  bool WasCutShort() const override {
    if (input_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM || !end_s_) return false;
    // Containers round their duration, and may not count their last frames.
    constexpr double kSlackS = 0.25;
    constexpr double kSlackFrames = 2;
    const double slack_s = kSlackS + kSlackFrames / facts().fps.value_or(1);
    return *end_s_ < static_cast<double>(input_->duration) / AV_TIME_BASE - slack_s;
  }

 private:
  // False at the end.
  bool DecodeMore(const Interruption& interrupted) {
    const int result = avcodec_receive_frame(codec_.get(), frame_.get());
    if (result == AVERROR(EAGAIN)) {
      FeedDecoder(interrupted);
    } else if (result >= 0 && frame_->decode_error_flags == 0 &&
               (frame_->flags & AV_FRAME_FLAG_CORRUPT) == 0) {
      has_started_ = true;
      held_frames_ = std::clamp(held_frames_ - 1, 0, codec_->has_b_frames);
      b_frames_in_a_row_ = frame_->pict_type == AV_PICTURE_TYPE_B ? b_frames_in_a_row_ + 1 : 0;
      decoded_.push_back({converter_.Convert(*stream_, *frame_, yuv_), FrameTime()});
    } else if (result != AVERROR_EOF) {
      AwaitKeyFrame();
    }
    return result != AVERROR_EOF;
  }

  // A stream that is joined between two key frames starts with what cannot be decoded, which is no damage.
  void Lose(size_t frames) {
    b_frames_in_a_row_ = 0;
    if (has_started_) decoded_.insert(decoded_.end(), frames, {.picture = {}, .time = {}, .damaged = true});
  }

  // Reads until `count` packets of the video wait in ahead_. False at the end.
  bool ReadAhead(size_t count, const Interruption& interrupted) {
    constexpr int kMostErrorsInARow = 100;
    for (int errors = 0; ahead_.size() < count;) {
      Packet packet(av_packet_alloc());
      const int result = input_.Read(*packet, interrupted);
      if (result == AVERROR_EOF || errors == kMostErrorsInARow) return false;
      if (result == AVERROR_INVALIDDATA && is_file_) {
        ++errors;
        continue;
      }
      CheckFfmpeg(result, "cannot read it");
      if (packet->pts != AV_NOPTS_VALUE) {
        const double unit = av_q2d(input_->streams[packet->stream_index]->time_base);
        end_s_ = std::max(end_s_.value_or(0),
                          (static_cast<double>(packet->pts) + static_cast<double>(packet->duration)) * unit);
      }
      if (packet->stream_index != stream_->index || packet->size == 0) continue;
      if (errors > 0 && !IsKey(*packet)) packet->flags |= AV_PKT_FLAG_CORRUPT;
      ahead_.push_back(std::move(packet));
    }
    return true;
  }

  // Where two transport streams were joined, the packet counter jumps as after a loss, and one of the last
  // two packets is flagged. But a key frame follows, on another clock.
  bool EndsAJoinedFile(const AVPacket& flagged, const Interruption& interrupted) {
    ReadAhead(2, interrupted);
    return std::ranges::any_of(ahead_, [&](const Packet& next) {
      if (!IsKey(*next) || next->dts == AV_NOPTS_VALUE || flagged.dts == AV_NOPTS_VALUE) return false;
      const double step_s =
          (static_cast<double>(next->dts) - static_cast<double>(flagged.dts)) * av_q2d(stream_->time_base);
      return step_s <= 0 || step_s > 1 + 2 / facts().fps.value_or(1);
    });
  }

  void FeedDecoder(const Interruption& interrupted) {
    if (!ReadAhead(1, interrupted)) {
      if (avcodec_send_packet(codec_.get(), nullptr) < 0) AwaitKeyFrame();
      return;
    }
    const Packet packet = std::move(ahead_.front());
    ahead_.pop_front();
    if (awaits_key_frame_ && !IsKey(*packet)) {
      Lose(1);
      return;
    }
    awaits_key_frame_ = false;
    ++held_frames_;
    const bool is_flagged =
        (packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && !EndsAJoinedFile(*packet, interrupted);
    if (is_flagged || avcodec_send_packet(codec_.get(), packet.get()) < 0) AwaitKeyFrame();
  }

  // The frames that are predicted from a damaged one decode without complaint, and show its damage.
  void AwaitKeyFrame() {
    avcodec_flush_buffers(codec_.get());
    const size_t tainted = std::min(b_frames_in_a_row_, decoded_.size());
    decoded_.resize(decoded_.size() - tainted);
    Lose(tainted + static_cast<size_t>(std::max(std::exchange(held_frames_, 0), 1)));
    awaits_key_frame_ = true;
  }

  std::optional<std::chrono::nanoseconds> FrameTime() const {
    // FFmpeg makes up 25 frames/s for a format without times, such as MJPEG over HTTP.
    if ((input_->iformat->flags & AVFMT_NOTIMESTAMPS) != 0) return std::nullopt;
    const std::int64_t ticks = frame_->best_effort_timestamp;
    if (ticks == AV_NOPTS_VALUE ||
        std::abs(static_cast<double>(ticks) * av_q2d(stream_->time_base)) > kMaxElapsedSeconds) {
      return std::nullopt;
    }
    return std::chrono::nanoseconds(av_rescale_q(ticks, stream_->time_base, {1, 1'000'000'000}));
  }

  const bool is_file_;
  const YuvOverride yuv_;
  FfmpegInput input_;
  AVStream* stream_ = nullptr;
  FfmpegPointer<AVCodecContext> codec_;
  std::deque<Packet> ahead_;
  FfmpegPointer<AVFrame> frame_{av_frame_alloc()};
  PictureConverter converter_;
  bool has_started_ = false;
  bool awaits_key_frame_ = false;
  int held_frames_ = 0;  // In the decoder.
  std::deque<VideoFrame> decoded_;
  size_t b_frames_in_a_row_ = 0;
  std::optional<double> end_s_;
};

}  // namespace

std::unique_ptr<VideoDecoder> OpenFfmpegDecoder(const std::string& address, const StreamTrust& trust,
                                                const YuvOverride& yuv, const Interruption& interrupted) {
  return std::make_unique<FfmpegDecoder>(address, trust, yuv, interrupted);
}

}  // namespace gnomon
