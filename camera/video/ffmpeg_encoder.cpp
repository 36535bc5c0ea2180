#include <opencv2/core.hpp>

#include "base/fail.h"
#include "base/picture_size.h"
#include "camera/video/ffmpeg_input.h"

namespace gnomon {
namespace {

constexpr std::string_view kCannotWrite = "cannot write it";

const AVCodec* ChooseEncoder(const AVOutputFormat& container) {
  const bool takes_h264 = avformat_query_codec(&container, AV_CODEC_ID_H264, FF_COMPLIANCE_NORMAL) == 1 ||
                          std::string_view(container.name) == "mpegts";  // Which does not say.
  const AVCodec* encoder = avcodec_find_encoder(takes_h264 ? AV_CODEC_ID_H264 : AV_CODEC_ID_VP9);
  if (encoder == nullptr || encoder->pix_fmts == nullptr ||
      (!takes_h264 && container.video_codec != encoder->id)) {
    Fail("no encoder for such a file; try .mp4 or .mkv");
  }
  return encoder;
}

class FfmpegEncoder final : public VideoEncoder {
 public:
  FfmpegEncoder(const std::string& address, cv::Size size, double fps) {
    AVFormatContext* output = nullptr;
    avformat_alloc_output_context2(&output, nullptr, nullptr, address.c_str());
    output_.reset(output);
    if (!output_ || (output->oformat->flags & AVFMT_NOFILE) != 0)
      Fail("not the name of a video file; try .mp4 or .mkv");
    OpenCodec(size, fps);

    stream_ = avformat_new_stream(output, nullptr);
    CheckFfmpeg(avcodec_parameters_from_context(stream_->codecpar, codec_.get()), kCannotWrite);
    stream_->time_base = codec_->time_base;
    stream_->avg_frame_rate = codec_->framerate;
    CheckFfmpeg(avio_open(&output->pb, address.c_str(), AVIO_FLAG_WRITE), kCannotWrite);
    // In pieces of a second that need no index at the end, so that a file that is never finished plays.
    output->flush_packets = 1;
    FfmpegOptions options;
    options.Set("movflags", "+delay_moov+default_base_moof");
    options.Set("frag_duration", "1000000");
    options.Set("cluster_time_limit", "1000");
    CheckFfmpeg(avformat_write_header(output, options.address()), kCannotWrite);

    frame_->format = codec_->pix_fmt;
    frame_->width = size.width;
    frame_->height = size.height;
    frame_->pts = 0;
    CheckFfmpeg(av_frame_get_buffer(frame_.get(), 0), kCannotWrite);
    scaler_.reset(sws_getContext(size.width, size.height, AV_PIX_FMT_BGR24, size.width, size.height,
                                 codec_->pix_fmt, kScalerFlags, nullptr, nullptr, nullptr));
    if (!scaler_) Fail("no conversion for such a file; try .mp4 or .mkv");
    const int* matrix = sws_getCoefficients(SWS_CS_ITU709);
    sws_setColorspaceDetails(scaler_.get(), matrix, 1, matrix, 0, 0, 1 << 16, 1 << 16);
  }

  void Write(const cv::Mat3b& picture) override {
    const cv::Size size(frame_->width, frame_->height);
    if (picture.size() != size)
      Fail("the picture's size changed from {} to {}", SizeText(size), SizeText(picture.size()));
    CheckFfmpeg(av_frame_make_writable(frame_.get()), kCannotWrite);
    const std::uint8_t* const planes[4] = {picture.data};
    const int strides[4] = {static_cast<int>(picture.step)};
    CheckFfmpeg(sws_scale(scaler_.get(), planes, strides, 0, size.height, frame_->data, frame_->linesize),
                kCannotWrite);
    Encode(frame_.get());
    ++frame_->pts;
  }

  void Finish() override {
    Encode(nullptr);
    CheckFfmpeg(av_write_trailer(output_.get()), kCannotWrite);
    CheckFfmpeg(avio_closep(&output_->pb), kCannotWrite);
  }

  bool IsFragmented() const override {
    const AVClass* options = output_->oformat->priv_class;
    return options != nullptr &&
           av_opt_find(&options, "movflags", nullptr, 0, AV_OPT_SEARCH_FAKE_OBJ) != nullptr;
  }

  void CopyUnfragmented(const std::string& address) override {
    FfmpegInput input(output_->url, {}, nullptr);
    const AVStream& original = *input->streams[0];
    AVFormatContext* copy = nullptr;
    CheckFfmpeg(avformat_alloc_output_context2(&copy, output_->oformat, nullptr, address.c_str()),
                kCannotWrite);
    const FfmpegPointer<AVFormatContext> owner(copy);
    AVStream* stream = avformat_new_stream(copy, nullptr);
    CheckFfmpeg(avcodec_parameters_copy(stream->codecpar, original.codecpar), kCannotWrite);
    stream->time_base = original.time_base;
    CheckFfmpeg(avio_open(&copy->pb, address.c_str(), AVIO_FLAG_WRITE), kCannotWrite);
    CheckFfmpeg(avformat_write_header(copy, nullptr), kCannotWrite);
    for (int result = 0; (result = input.Read(*packet_, nullptr)) != AVERROR_EOF;) {
      CheckFfmpeg(result, "cannot read it");
      av_packet_rescale_ts(packet_.get(), original.time_base, stream->time_base);
      packet_->duration = av_rescale_q(1, codec_->time_base, stream->time_base);
      CheckFfmpeg(av_interleaved_write_frame(copy, packet_.get()), kCannotWrite);
    }
    CheckFfmpeg(av_write_trailer(copy), kCannotWrite);
    CheckFfmpeg(avio_closep(&copy->pb), kCannotWrite);
  }

 private:
  void OpenCodec(cv::Size size, double fps) {
    const AVCodec* encoder = ChooseEncoder(*output_->oformat);
    codec_.reset(avcodec_alloc_context3(encoder));
    codec_->width = size.width;
    codec_->height = size.height;
    codec_->framerate = av_d2q(fps, 65535);
    codec_->time_base = av_inv_q(codec_->framerate);
    // Every player takes 4:2:0, but it cannot hold an odd size.
    const AVPixelFormat wanted =
        size.width % 2 == 0 && size.height % 2 == 0 ? AV_PIX_FMT_YUV420P : AV_PIX_FMT_YUV444P;
    codec_->pix_fmt = avcodec_find_best_pix_fmt_of_list(encoder->pix_fmts, wanted, 0, nullptr);
    codec_->colorspace = AVCOL_SPC_BT709;
    codec_->color_range = AVCOL_RANGE_MPEG;
    codec_->bit_rate = 0;
    codec_->thread_count = 0;
    if ((output_->oformat->flags & AVFMT_GLOBALHEADER) != 0) codec_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    FfmpegOptions options;
    options.Set("crf", "16");  // Losses that the eye does not see.
    if (encoder->id == AV_CODEC_ID_H264) options.Set("preset", "veryfast");
    CheckFfmpeg(avcodec_open2(codec_.get(), encoder, options.address()), "cannot start its encoder");
  }

  void Encode(const AVFrame* frame) {
    CheckFfmpeg(avcodec_send_frame(codec_.get(), frame), kCannotWrite);
    for (;;) {
      const int result = avcodec_receive_packet(codec_.get(), packet_.get());
      if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return;
      CheckFfmpeg(result, kCannotWrite);
      packet_->duration = 1;
      av_packet_rescale_ts(packet_.get(), codec_->time_base, stream_->time_base);
      CheckFfmpeg(av_interleaved_write_frame(output_.get(), packet_.get()), kCannotWrite);
    }
  }

  FfmpegPointer<AVFormatContext> output_;
  AVStream* stream_ = nullptr;
  FfmpegPointer<AVCodecContext> codec_;
  FfmpegPointer<AVPacket> packet_{av_packet_alloc()};
  FfmpegPointer<AVFrame> frame_{av_frame_alloc()};
  FfmpegPointer<SwsContext> scaler_;
};

}  // namespace

std::unique_ptr<VideoEncoder> OpenFfmpegEncoder(const std::string& address, cv::Size size, double fps) {
  return std::make_unique<FfmpegEncoder>(address, size, fps);
}

}  // namespace gnomon
