#include <csignal>
#include <opencv2/imgproc.hpp>
#include <span>
#include <thread>

#include "base/fail.h"
#include "base/picture_size.h"
#include "camera/video/ffmpeg_codecs.h"
#include "camera/video/ffmpeg_original.h"
#include "camera/video/ffmpeg_overlay.h"
#include "camera/video/ffmpeg_picture.h"

namespace gnomon {
namespace {

bool IsRgb(int format) {
  return (av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format))->flags &
          (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
}

FfmpegPointer<AVFrame> NewFrame(AVPixelFormat format, cv::Size size) {
  FfmpegPointer<AVFrame> frame(av_frame_alloc());
  frame->format = format;
  frame->width = size.width;
  frame->height = size.height;
  CheckFfmpeg(av_frame_get_buffer(frame.get(), 0), kCannotWrite);
  return frame;
}

FfmpegPointer<AVFormatContext> NewLayout(const AVOutputFormat& container) {
  AVFormatContext* layout = nullptr;
  CheckFfmpeg(avformat_alloc_output_context2(&layout, &container, nullptr, nullptr), kCannotWrite);
  return FfmpegPointer<AVFormatContext>(layout);
}

class FfmpegEncoder final : public VideoEncoder {
 public:
  FfmpegEncoder(const std::string& address, cv::Size size, double fps, VideoOptions options)
      : address_(address),
        size_(size),
        options_(std::move(options)),
        layout_(NewLayout(ContainerFor(address))) {
    if (options_.original) original_.emplace(options_.original->file);
    OpenCodec(fps);
    AVStream& stream = *avformat_new_stream(layout_.get(), nullptr);
    CheckFfmpeg(avcodec_parameters_from_context(stream.codecpar, codec_.get()), kCannotWrite);
    stream.time_base = codec_->time_base;
    stream.avg_frame_rate = codec_->framerate;
    // Apple's players take HEVC only under this name.
    if (codec_->codec_id == AV_CODEC_ID_HEVC && IsFragmented())
      stream.codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    if (original_) original_->Describe(*layout_, options_);
    if (KeepsFrames()) CopyDisplayData(original_->stream(), stream);
    if (!address.starts_with("file:")) std::signal(SIGPIPE, SIG_IGN);
    sink_ = IsReceiver(address) ? OpenSender(address, *layout_, options_.warn)
                                : OpenMuxer(address, *layout_, true);
  }

  void Write(const cv::Mat& picture, const Layers& layers) override {
    if (picture.size() != size_)
      Fail("the picture's size changed from {} to {}", SizeText(size_), SizeText(picture.size()));
    if (original_ && original_->frame() == nullptr) return;
    const FfmpegPointer<AVFrame> frame = KeepsFrames() ? Upright(*original_->frame()) : Converted(picture);
    frame->colorspace = codec_->colorspace;
    frame->color_range = codec_->color_range;
    frame->color_trc = codec_->color_trc;
    frame->color_primaries = codec_->color_primaries;
    if (KeepsFrames()) ApplyLayers(layers, size_, options_.original.value(), *frame);
    frame->pts = next_ticks_;
    if (original_) {
      frame->pts =
          std::max(av_rescale_q(original_->frame()->pts, original_->stream().time_base, codec_->time_base),
                   next_ticks_);
      original_->Advance();
    }
    next_ticks_ = frame->pts + 1;
    if (options_.is_paced) WaitUntilDue(frame->pts);
    EncodeInto(*sink_, 0, *codec_, frame.get(), FrameTicks(codec_->time_base));
    if (original_) original_->WriteSound(*sink_);
  }

  void Finish() override {
    EncodeInto(*sink_, 0, *codec_, nullptr, FrameTicks(codec_->time_base));
    if (original_) original_->FinishSound(*sink_);
    sink_->Finish();
  }

  bool IsUnread() const override { return sink_->IsUnread(); }

  bool IsFragmented() const override {
    const AVClass* options = layout_->oformat->priv_class;
    return options != nullptr &&
           av_opt_find(&options, "movflags", nullptr, 0, AV_OPT_SEARCH_FAKE_OBJ) != nullptr;
  }

  void CopyUnfragmented(const std::string& address) override {
    FfmpegInput input(address_, {}, nullptr);
    // The muxer may have rewritten the codecs' headers and the times.
    for (AVStream* stream : std::span(layout_->streams, layout_->nb_streams)) {
      if (static_cast<unsigned>(stream->index) >= input->nb_streams) Fail("a stream is missing");
      CheckFfmpeg(avcodec_parameters_copy(stream->codecpar, input->streams[stream->index]->codecpar),
                  kCannotWrite);
      stream->time_base = input->streams[stream->index]->time_base;
    }
    const std::unique_ptr<PacketSink> copy = OpenMuxer(address, *layout_, false);
    const FfmpegPointer<AVPacket> packet(av_packet_alloc());
    for (int result = 0; (result = input.Read(*packet, nullptr)) != AVERROR_EOF;
         av_packet_unref(packet.get())) {
      CheckFfmpeg(result, "cannot read it");
      if (packet->stream_index == 0) packet->duration = FrameTicks(layout_->streams[0]->time_base);
      if (static_cast<unsigned>(packet->stream_index) < layout_->nb_streams) copy->Write(*packet);
    }
    copy->Finish();
  }

 private:
  bool KeepsFrames() const { return options_.original && options_.original->is_aligned; }
  std::int64_t FrameTicks(AVRational time_base) const {
    return av_rescale_q(1, av_inv_q(codec_->framerate), time_base);
  }

  void OpenCodec(double fps) {
    const AVOutputFormat& container = *layout_->oformat;
    const bool is_live = !address_.starts_with("file:");
    const AVCodec& encoder =
        ChooseEncoder(container, options_,
                      KeepsFrames() && !is_live ? original_->stream().codecpar->codec_id : AV_CODEC_ID_NONE);
    codec_.reset(avcodec_alloc_context3(&encoder));
    codec_->width = size_.width;
    codec_->height = size_.height;
    codec_->framerate = original_ ? original_->rate() : av_d2q(fps, 65535);
    // AVI has no times but its frames' numbers.
    const bool keeps_times = original_ && std::string_view(container.name) != "avi";
    codec_->time_base = keeps_times ? original_->stream().time_base : av_inv_q(codec_->framerate);
    codec_->colorspace = AVCOL_SPC_BT709;
    codec_->color_range = AVCOL_RANGE_MPEG;
    AVPixelFormat wanted =
        options_.has_alpha ? AV_PIX_FMT_YUVA444P10 : AV_PIX_FMT_YUV420P;  // Which every player takes.
    if (KeepsFrames()) {
      DescribeAs(*original_->frame());
      const int format = original_->frame()->format;
      const bool is_for_players = (encoder.id == AV_CODEC_ID_H264 || encoder.id == AV_CODEC_ID_HEVC) &&
                                  encoder.id != original_->stream().codecpar->codec_id &&
                                  options_.quality != VideoQuality::kLossless;
      const bool is_deep = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format))->comp[0].depth > 8;
      if (std::string_view(container.name) != "flv")
        wanted = !is_for_players ? WithoutRange(format) : is_deep ? AV_PIX_FMT_YUV420P10 : wanted;
    }
    codec_->pix_fmt = ChoosePixelFormat(encoder, wanted, {codec_->width, codec_->height}, options_.has_alpha);
    if ((container.flags & AVFMT_GLOBALHEADER) != 0) codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    OpenAtQuality(*codec_, options_.quality, is_live);
  }

  void DescribeAs(AVFrame& frame) {
    AVStream& stream = original_->stream();
    const bool is_sideways = QuarterTurns(stream) % 2 != 0;
    codec_->width = is_sideways ? frame.height : frame.width;
    codec_->height = is_sideways ? frame.width : frame.height;
    const AVRational aspect = av_guess_sample_aspect_ratio(nullptr, &stream, &frame);
    if (aspect.num > 0) codec_->sample_aspect_ratio = is_sideways ? av_inv_q(aspect) : aspect;
    codec_->color_trc = frame.color_trc;
    codec_->color_primaries = frame.color_primaries;
    codec_->chroma_sample_location = frame.chroma_location;
    if (!IsRgb(frame.format)) {
      codec_->colorspace = frame.colorspace;
      codec_->color_range = frame.color_range;
    }
    if (frame.interlaced_frame == 0 || QuarterTurns(stream) != 0) return;
    codec_->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
    codec_->field_order = frame.top_field_first != 0 ? AV_FIELD_TT : AV_FIELD_BB;
  }

  /// The same layout under a name that does not make the scaler change the range.
  static AVPixelFormat WithoutRange(int format) {
    std::string name = av_get_pix_fmt_name(static_cast<AVPixelFormat>(format));
    if (name.starts_with("yuvj")) name.erase(3, 1);
    return av_get_pix_fmt(name.c_str());
  }

  /// In the encoder's format. Only RGB changes its matrix and range.
  FfmpegPointer<AVFrame> Scaled(const std::uint8_t* const* planes, const int* strides, cv::Size from,
                                AVPixelFormat format, cv::Size to) {
    FfmpegPointer<AVFrame> frame = NewFrame(codec_->pix_fmt, to);
    SwsContext* const before = scaler_.get();
    scaler_.reset(sws_getCachedContext(scaler_.release(), from.width, from.height, format, to.width,
                                       to.height, codec_->pix_fmt, kScalerFlags, nullptr, nullptr, nullptr));
    if (!scaler_) Fail("no conversion for such a file; try .mp4 or .mkv");
    const int* matrix = sws_getCoefficients(SWS_CS_ITU709);
    if (IsRgb(format) && scaler_.get() != before)
      sws_setColorspaceDetails(scaler_.get(), matrix, 1, matrix, 0, 0, 1 << 16, 1 << 16);
    CheckFfmpeg(sws_scale(scaler_.get(), planes, strides, 0, from.height, frame->data, frame->linesize),
                kCannotWrite);
    return frame;
  }

  FfmpegPointer<AVFrame> Converted(const cv::Mat& picture) {
    const std::uint8_t* const planes[4] = {picture.data};
    const int strides[4] = {static_cast<int>(picture.step)};
    return Scaled(+planes, +strides, size_, options_.has_alpha ? AV_PIX_FMT_BGRA64 : AV_PIX_FMT_BGR24, size_);
  }

  /// A copy of the original's frame, turned as a player would show it, since not every container can say so.
  FfmpegPointer<AVFrame> Upright(const AVFrame& stored) {
    const int turns = QuarterTurns(original_->stream());
    const cv::Size size(codec_->width, codec_->height);
    FfmpegPointer<AVFrame> frame =
        Scaled(+stored.data, +stored.linesize, {stored.width, stored.height}, WithoutRange(stored.format),
               turns % 2 == 0 ? size : cv::Size(size.height, size.width));
    if (turns == 0) {
      frame->interlaced_frame = stored.interlaced_frame;
      frame->top_field_first = stored.top_field_first;
      return frame;
    }
    FfmpegPointer<AVFrame> turned = NewFrame(codec_->pix_fmt, size);
    for (int plane = 0; plane < 3; ++plane) {
      cv::Mat samples;
      cv::rotate(PlaneOf(*frame, plane), samples, cv::ROTATE_90_CLOCKWISE + turns - 1);
      cv::resize(samples, PlaneOf(*turned, plane),
                 PlaneOf(*turned, plane).size());  // 4:2:2 lies the other way now.
    }
    return turned;
  }

  void WaitUntilDue(std::int64_t ticks) {
    constexpr std::chrono::milliseconds kMostToCatchUp{500};
    const std::chrono::nanoseconds time(av_rescale_q(ticks, codec_->time_base, {1, 1'000'000'000}));
    const auto now = std::chrono::steady_clock::now();
    start_ = start_ ? std::max(*start_, now - time - kMostToCatchUp) : now - time;
    std::this_thread::sleep_until(*start_ + time);
  }

  const std::string address_;
  const cv::Size size_;
  const VideoOptions options_;
  FfmpegPointer<AVFormatContext> layout_;
  std::optional<OriginalReader> original_;
  FfmpegPointer<AVCodecContext> codec_;
  FfmpegPointer<SwsContext> scaler_;
  std::unique_ptr<PacketSink> sink_;
  std::int64_t next_ticks_ = 0;
  std::optional<std::chrono::steady_clock::time_point> start_;
};

}  // namespace

std::unique_ptr<VideoEncoder> OpenFfmpegEncoder(const std::string& address, cv::Size size, double fps,
                                                const VideoOptions& options) {
  return std::make_unique<FfmpegEncoder>(address, size, fps, options);
}

void CheckFfmpegOutput(const std::string& address, const VideoOptions& options) {
  ChooseEncoder(ContainerFor(address), options, AV_CODEC_ID_NONE);
}

}  // namespace gnomon
