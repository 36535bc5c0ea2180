#include "camera/video/ffmpeg_sound.h"

#include "base/fail.h"

namespace gnomon {
namespace {

constexpr std::string_view kCannotConvert =
    "cannot convert the sound for it (.mov and .mkv can hold most kinds)";
constexpr int kSampleRate = 48'000;
constexpr std::int64_t kBitsAChannel = 128'000;

}  // namespace

SoundTrack::SoundTrack(const AVStream& from, AVFormatContext& layout, const VideoOptions& options)
    : index_(static_cast<int>(layout.nb_streams)) {
  AVStream& stream = *avformat_new_stream(&layout, nullptr);
  av_dict_copy(&stream.metadata, from.metadata, 0);
  stream.disposition = from.disposition;
  // FLV takes other codecs only at some rates.
  const AVCodecID codec = from.codecpar->codec_id;
  if (Holds(*layout.oformat, codec) &&
      (codec == AV_CODEC_ID_AAC || std::string_view(layout.oformat->name) != "flv")) {
    CheckFfmpeg(avcodec_parameters_copy(stream.codecpar, from.codecpar), kCannotWrite);
    stream.codecpar->codec_tag = 0;
    stream.time_base = from.time_base;
    return;
  }
  OpenEncoder(from, *layout.oformat);
  CheckFfmpeg(avcodec_parameters_from_context(stream.codecpar, encoder_.get()), kCannotConvert);
  stream.time_base = encoder_->time_base;
  options.warn(fmt::format("it cannot hold {} sound, which therefore becomes {}", avcodec_get_name(codec),
                           avcodec_get_name(encoder_->codec_id)));
}

void SoundTrack::OpenEncoder(const AVStream& from, const AVOutputFormat& container) {
  const AVCodec* reader = avcodec_find_decoder(from.codecpar->codec_id);
  const AVCodec* writer =
      avcodec_find_encoder(Holds(container, AV_CODEC_ID_AAC) ? AV_CODEC_ID_AAC : AV_CODEC_ID_OPUS);
  if (reader == nullptr || writer == nullptr) Fail("{}", kCannotConvert);
  decoder_.reset(avcodec_alloc_context3(reader));
  CheckFfmpeg(avcodec_parameters_to_context(decoder_.get(), from.codecpar), kCannotConvert);
  decoder_->pkt_timebase = from.time_base;
  CheckFfmpeg(avcodec_open2(decoder_.get(), reader, nullptr), kCannotConvert);

  encoder_.reset(avcodec_alloc_context3(writer));
  av_channel_layout_default(&encoder_->ch_layout, decoder_->ch_layout.nb_channels);
  encoder_->sample_fmt = writer->sample_fmts[0];
  encoder_->sample_rate = kSampleRate;
  encoder_->time_base = {1, kSampleRate};
  encoder_->bit_rate = kBitsAChannel * encoder_->ch_layout.nb_channels;
  if ((container.flags & AVFMT_GLOBALHEADER) != 0) encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  CheckFfmpeg(avcodec_open2(encoder_.get(), writer, nullptr), kCannotConvert);

  SwrContext* resampler = nullptr;
  CheckFfmpeg(
      swr_alloc_set_opts2(&resampler, &encoder_->ch_layout, encoder_->sample_fmt, kSampleRate,
                          &encoder_->ch_layout, decoder_->sample_fmt, decoder_->sample_rate, 0, nullptr),
      kCannotConvert);
  resampler_.reset(resampler);
  CheckFfmpeg(swr_init(resampler), kCannotConvert);
}

void SoundTrack::EncodeWaitingSamples(int fewest, PacketSink& sink) {
  // The resampler holds a few samples back until it is given null.
  constexpr int kHeldSamples = 256;
  const bool is_last = fewest == 0;
  while (is_last || swr_get_delay(resampler_.get(), kSampleRate) >= fewest + kHeldSamples) {
    const FfmpegPointer<AVFrame> frame(av_frame_alloc());
    frame->format = encoder_->sample_fmt;
    frame->nb_samples = encoder_->frame_size;
    CheckFfmpeg(av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout), kCannotConvert);
    CheckFfmpeg(av_frame_get_buffer(frame.get(), 0), kCannotConvert);
    const std::uint8_t* nothing[AV_NUM_DATA_POINTERS * 8] = {};
    frame->nb_samples = CheckFfmpeg(swr_convert(resampler_.get(), frame->extended_data, frame->nb_samples,
                                                is_last ? nullptr : +nothing, 0),
                                    kCannotConvert);
    if (frame->nb_samples == 0) return;
    frame->pts = next_sample_.value_or(0);
    next_sample_ = frame->pts + frame->nb_samples;
    EncodeInto(sink, index_, *encoder_, frame.get(), frame->nb_samples);
    if (frame->nb_samples < encoder_->frame_size) return;
  }
}

void SoundTrack::Write(AVPacket* packet, PacketSink& sink) {
  if (!decoder_) {
    if (packet == nullptr) return;
    packet->stream_index = index_;
    return sink.Write(*packet);
  }
  if (avcodec_send_packet(decoder_.get(), packet) < 0 && packet != nullptr) return;  // It is damaged.
  const FfmpegPointer<AVFrame> frame(av_frame_alloc());
  while (avcodec_receive_frame(decoder_.get(), frame.get()) >= 0) {
    if (frame->ch_layout.nb_channels != encoder_->ch_layout.nb_channels)
      Fail("the sound's number of channels changes");
    if (!next_sample_ && frame->pts != AV_NOPTS_VALUE)
      next_sample_ = av_rescale_q(frame->pts, decoder_->pkt_timebase, encoder_->time_base);
    CheckFfmpeg(swr_convert(resampler_.get(), nullptr, 0,
                            const_cast<const std::uint8_t**>(frame->extended_data), frame->nb_samples),
                kCannotConvert);
    EncodeWaitingSamples(encoder_->frame_size, sink);
  }
  if (packet != nullptr) return;
  EncodeWaitingSamples(0, sink);
  EncodeInto(sink, index_, *encoder_, nullptr, 0);
}

}  // namespace gnomon
