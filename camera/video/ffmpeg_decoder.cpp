#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "base/fail.h"
#include "base/picture_size.h"
#include "camera/limits.h"
#include "camera/video/ffmpeg.h"

namespace gnomon {
namespace {

// Quarter turns clockwise that a player would apply: phones store their videos lying down.
int QuarterTurns(const AVStream& stream) {
  const auto* matrix = reinterpret_cast<const std::int32_t*>(
      av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
  const double degrees = matrix != nullptr ? av_display_rotation_get(matrix) : 0;
  return std::isfinite(degrees) ? static_cast<int>(std::lround(-degrees / 90) & 3) : 0;
}

// The planar 8-bit formats that become YUYV by merely moving bytes, under their limited-range names.
std::optional<AVPixelFormat> PlainYuvFormat(int format) {
  if (format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_YUVJ420P) return AV_PIX_FMT_YUV420P;
  if (format == AV_PIX_FMT_YUV422P || format == AV_PIX_FMT_YUVJ422P) return AV_PIX_FMT_YUV422P;
  return std::nullopt;
}

class FfmpegDecoder final : public VideoDecoder {
 public:
  FfmpegDecoder(const std::string& address, const Interruption& interrupted)
      : is_file_(address.starts_with("file:")) {
    interrupted_ = interrupted;
    OpenInput(address);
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
    codec_->thread_count = 0;
    CheckFfmpeg(avcodec_open2(codec_.get(), decoder, nullptr), "cannot decode its video");
    interrupted_ = nullptr;
  }

  // Saying goodbye to a server that has stalled must not take long.
  ~FfmpegDecoder() override {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    interrupted_ = [deadline] { return std::chrono::steady_clock::now() > deadline; };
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
    interrupted_ = interrupted;
    for (;;) {
      int result = avcodec_receive_frame(codec_.get(), frame_.get());
      if (result == AVERROR_EOF) {
        CheckComplete();
        return std::nullopt;
      }
      if (result >= 0 && frame_->decode_error_flags == 0 && (frame_->flags & AV_FRAME_FLAG_CORRUPT) == 0) {
        has_started_ = true;
        return VideoFrame{Convert(), FrameTime()};
      }
      if (result == AVERROR(EAGAIN) && FeedDecoder()) continue;
      // A stream that is joined between two key frames starts with what cannot be decoded.
      if (has_started_) return VideoFrame{.picture = {}, .time = {}, .damaged = true};
    }
  }

 private:
  // FFmpeg reports a wait that was ended as bad data, or as the end.
  void CheckInterruption() const {
    if (interrupted_ && interrupted_()) Fail("no answer in time");
  }

  void OpenInput(const std::string& address) {
    AVFormatContext* input = avformat_alloc_context();
    input->interrupt_callback.opaque = this;
    input->interrupt_callback.callback = [](void* self) {
      const Interruption& interrupted = static_cast<FfmpegDecoder*>(self)->interrupted_;
      return interrupted && interrupted() ? 1 : 0;
    };
    AVDictionary* options = nullptr;
    if (!is_file_) {
      av_dict_set(&options, "rtsp_flags", "prefer_tcp", 0);  // UDP loses packets of large frames.
      av_dict_set(&options, "tls_verify", "1", 0);
      input->max_analyze_duration = AV_TIME_BASE / 5;
    }
    const int result = avformat_open_input(&input, address.c_str(), nullptr, &options);
    av_dict_free(&options);
    if (result < 0) CheckInterruption();
    if (result == AVERROR_INVALIDDATA) Fail("not a video, or a damaged one");
    CheckFfmpeg(result, "cannot open it");
    input_.reset(input);

    // Probing decodes a frame, so it must know the limit as well.
    std::vector<AVDictionary*> limits(input->nb_streams);
    for (AVDictionary*& limit : limits) av_dict_set_int(&limit, "max_pixels", kMaxPicturePixels, 0);
    const int probed = avformat_find_stream_info(input, limits.data());
    for (AVDictionary*& limit : limits) av_dict_free(&limit);
    CheckFfmpeg(probed, "cannot read it");
  }

  // Returns false if the packet is damaged.
  bool FeedDecoder() {
    av_packet_unref(packet_.get());
    const int result = av_read_frame(input_.get(), packet_.get());
    if (result < 0) CheckInterruption();
    if (result == AVERROR_EOF) return avcodec_send_packet(codec_.get(), nullptr) >= 0;
    CheckFfmpeg(result, "cannot read it");
    if (packet_->pts != AV_NOPTS_VALUE) {
      const double unit = av_q2d(input_->streams[packet_->stream_index]->time_base);
      end_s_ = std::max(end_s_.value_or(0),
                        (static_cast<double>(packet_->pts) + static_cast<double>(packet_->duration)) * unit);
    }
    if (packet_->stream_index != stream_->index || packet_->size == 0) return true;
    return (packet_->flags & AV_PKT_FLAG_CORRUPT) == 0 &&
           avcodec_send_packet(codec_.get(), packet_.get()) >= 0;
  }

  // Some containers end without complaint where the file was cut.
  void CheckComplete() const {
    if (input_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM || !end_s_) return;
    const double promised_s = static_cast<double>(input_->duration) / AV_TIME_BASE;
    // Containers round their duration, and may not count their last frames.
    constexpr double kSlackS = 0.25;
    constexpr double kSlackFrames = 2;
    const double slack_s = kSlackS + kSlackFrames / facts().fps.value_or(1);
    if (*end_s_ < promised_s - slack_s)
      Fail("it is cut short: it ends after {:.1f} s of {:.1f} s", *end_s_, promised_s);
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

  RawPicture Convert() {
    const AVFrame& frame = *frame_;
    CheckPictureSize(frame.width, frame.height);
    if (frame.color_trc == AVCOL_TRC_SMPTE2084 || frame.color_trc == AVCOL_TRC_ARIB_STD_B67) {
      Fail("it is HDR video (PQ or HLG), whose response is not supported; record or convert it as SDR");
    }
    RawPicture picture;
    picture.yuv = {.full_range = frame.color_range == AVCOL_RANGE_JPEG,
                   .bt709 = frame.colorspace == AVCOL_SPC_BT709};
    const int turns = QuarterTurns(*stream_);
    const std::optional<AVPixelFormat> plain = PlainYuvFormat(frame.format);
    // YUYV is turned into colour later, in one pass with rectifying.
    const bool as_yuyv = plain && turns == 0 && frame.width % 16 == 0 && frame.height % 2 == 0 &&
                         frame.colorspace != AVCOL_SPC_BT2020_NCL;
    scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, frame.height,
                                       plain.value_or(static_cast<AVPixelFormat>(frame.format)), frame.width,
                                       frame.height, as_yuyv ? AV_PIX_FMT_YUYV422 : AV_PIX_FMT_BGR24,
                                       as_yuyv ? SWS_POINT : kScalerFlags, nullptr, nullptr, nullptr));
    if (!scaler_) Fail("its pixel format is not supported");
    if (!as_yuyv) {
      const int* matrix = sws_getCoefficients(frame.colorspace);
      sws_setColorspaceDetails(scaler_.get(), matrix, picture.yuv.full_range ? 1 : 0, matrix, 1, 0, 1 << 16,
                               1 << 16);
    }
    // The scaler may write a little past the last row.
    picture.pixels =
        cv::Mat(frame.height + 1, frame.width, as_yuyv ? CV_8UC2 : CV_8UC3).rowRange(0, frame.height);
    std::uint8_t* const planes[4] = {picture.pixels.data};
    const int strides[4] = {static_cast<int>(picture.pixels.step)};
    CheckFfmpeg(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes, strides),
                "cannot convert a frame");
    if (turns != 0) cv::rotate(picture.pixels.clone(), picture.pixels, cv::ROTATE_90_CLOCKWISE + turns - 1);
    return picture;
  }

  const bool is_file_;
  Interruption interrupted_;
  FfmpegPointer<AVFormatContext> input_;
  AVStream* stream_ = nullptr;
  FfmpegPointer<AVCodecContext> codec_;
  FfmpegPointer<AVPacket> packet_{av_packet_alloc()};
  FfmpegPointer<AVFrame> frame_{av_frame_alloc()};
  FfmpegPointer<SwsContext> scaler_;
  bool has_started_ = false;
  std::optional<double> end_s_;
};

}  // namespace

std::unique_ptr<VideoDecoder> OpenFfmpegDecoder(const std::string& address, const Interruption& interrupted) {
  return std::make_unique<FfmpegDecoder>(address, interrupted);
}

}  // namespace gnomon
