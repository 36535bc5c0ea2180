#include "camera/video/ffmpeg_original.h"

#include <span>

#include "base/fail.h"
#include "base/picture_size.h"

namespace gnomon {
namespace {

constexpr std::string_view kCannotReread = "cannot read the original again";

}  // namespace

std::int64_t OriginalReader::Timeline::Place(std::int64_t time, std::int64_t duration) {
  if (time != AV_NOPTS_VALUE && last && time + shift <= *last) shift = next - time;
  last = time == AV_NOPTS_VALUE ? next : time + shift;
  next = *last + std::max<std::int64_t>(duration, 1);
  return *last;
}

OriginalReader::OriginalReader(const std::string& file) : input_("file:" + file, {}, nullptr) {
  const AVCodec* codec = nullptr;
  stream_ = input_->streams[CheckFfmpeg(
      av_find_best_stream(input_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0), kCannotReread)];
  decoder_.reset(avcodec_alloc_context3(codec));
  CheckFfmpeg(avcodec_parameters_to_context(decoder_.get(), stream_->codecpar), kCannotReread);
  decoder_->max_pixels = kMaxPicturePixels;
  decoder_->pkt_timebase = stream_->time_base;
  CheckFfmpeg(avcodec_open2(decoder_.get(), codec, nullptr), kCannotReread);
  const AVRational rate = av_guess_frame_rate(input_.get(), stream_, nullptr);
  if (rate.num > 0) rate_ = rate;
  for (const AVStream* stream : std::span(input_->streams, input_->nb_streams)) {
    if (input_->start_time != AV_NOPTS_VALUE)
      timelines_[stream->index].shift = -av_rescale_q(input_->start_time, AV_TIME_BASE_Q, stream->time_base);
  }
  Advance();
  if (!has_frame_) Fail("{}", kCannotReread);
}

std::optional<bool> OriginalReader::ReadPacket() {
  constexpr int kMostErrorsInARow = 100;
  av_packet_unref(packet_.get());
  int result = AVERROR_INVALIDDATA;
  for (int tries = 0; result == AVERROR_INVALIDDATA && tries < kMostErrorsInARow; ++tries)
    result = input_.Read(*packet_, nullptr);
  if (result < 0) return std::nullopt;
  if (input_->streams[packet_->stream_index]->codecpar->codec_type != AVMEDIA_TYPE_AUDIO)
    return packet_->stream_index == stream_->index && packet_->size > 0;
  packet_->pts = packet_->dts = timelines_[packet_->stream_index].Place(packet_->pts, packet_->duration);
  sound_.emplace_back(av_packet_clone(packet_.get()));
  return false;
}

void OriginalReader::Advance() {
  for (int result = 0; (result = avcodec_receive_frame(decoder_.get(), frame_.get())) < 0;) {
    has_frame_ = false;
    if (result == AVERROR_EOF) return;
    const std::optional<bool> is_video = ReadPacket();
    if (!is_video && avcodec_send_packet(decoder_.get(), nullptr) < 0) return;
    if (is_video.value_or(false)) avcodec_send_packet(decoder_.get(), packet_.get());  // Damage is concealed.
  }
  has_frame_ = true;
  frame_->pts = timelines_[stream_->index].Place(frame_->best_effort_timestamp,
                                                 av_rescale_q(1, av_inv_q(rate_), stream_->time_base));
}

void OriginalReader::Describe(AVFormatContext& layout, const VideoOptions& options) {
  AVStream& video = *layout.streams[0];
  av_dict_copy(&layout.metadata, input_->metadata, 0);
  for (const char* key : {"encoder", "major_brand", "minor_version", "compatible_brands", "duration"})
    av_dict_set(&layout.metadata, key, nullptr, 0);
  const bool has_one_track = std::string_view(layout.oformat->name) == "flv";
  for (const AVStream* stream : std::span(input_->streams, input_->nb_streams)) {
    if (const AVDictionaryEntry* timecode = av_dict_get(stream->metadata, "timecode", nullptr, 0))
      av_dict_set(&layout.metadata, "timecode", timecode->value, AV_DICT_DONT_OVERWRITE);
    const AVMediaType type = stream->codecpar->codec_type;
    if (type == AVMEDIA_TYPE_AUDIO && stream->codecpar->sample_rate > 0 &&
        (!has_one_track || tracks_.empty())) {
      tracks_.try_emplace(stream->index, *stream, layout, options);
    } else if (type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE) {
      options.warn(fmt::format("the original's {} stream {} is left out", av_get_media_type_string(type),
                               stream->index));
    }
  }
  if (const AVDictionaryEntry* timecode = av_dict_get(layout.metadata, "timecode", nullptr, 0))
    av_dict_set(&video.metadata, "timecode", timecode->value, 0);
}

double OriginalReader::SecondsOf(const AVPacket& packet) const {
  return static_cast<double>(packet.pts) * av_q2d(input_->streams[packet.stream_index]->time_base);
}

void OriginalReader::WriteSound(PacketSink& sink) {
  const double until_s =
      has_frame_ ? static_cast<double>(frame_->pts) * av_q2d(stream_->time_base) : HUGE_VAL;
  std::erase_if(sound_, [&](const FfmpegPointer<AVPacket>& packet) {
    if (SecondsOf(*packet) >= until_s) return false;
    if (const auto track = tracks_.find(packet->stream_index); track != tracks_.end())
      track->second.Write(packet.get(), sink);
    return true;
  });
}

void OriginalReader::FinishSound(PacketSink& sink) {
  // A file may store its sound some seconds behind its pictures.
  constexpr int kMostFramesBehind = 200;
  for (int frames = 0; frames < kMostFramesBehind && !tracks_.empty();) {
    const std::optional<bool> is_video = ReadPacket();
    if (!is_video) break;
    frames += *is_video ? 1 : 0;
  }
  WriteSound(sink);
  for (auto& [index, track] : tracks_) track.Write(nullptr, sink);
}

}  // namespace gnomon
