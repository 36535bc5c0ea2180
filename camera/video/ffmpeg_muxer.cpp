#include <cstring>
#include <span>
#include <vector>

#include "camera/video/ffmpeg_sink.h"

namespace gnomon {
namespace {

class Muxer final : public PacketSink {
 public:
  Muxer(const std::string& address, const AVFormatContext& layout, bool fragmented,
        const Interruption* interrupted)
      : is_pipe_(address.starts_with("pipe:")) {
    AVFormatContext* output = nullptr;
    CheckFfmpeg(avformat_alloc_output_context2(&output, layout.oformat, nullptr, address.c_str()),
                kCannotWrite);
    output_.reset(output);
    av_dict_copy(&output->metadata, layout.metadata, 0);
    for (const AVStream* from : std::span(layout.streams, layout.nb_streams)) {
      AVStream& stream = *avformat_new_stream(output, nullptr);
      CheckFfmpeg(avcodec_parameters_copy(stream.codecpar, from->codecpar), kCannotWrite);
      stream.time_base = time_bases_.emplace_back(from->time_base);
      stream.avg_frame_rate = from->avg_frame_rate;
      stream.sample_aspect_ratio = from->codecpar->sample_aspect_ratio;
      stream.disposition = from->disposition;
      av_dict_copy(&stream.metadata, from->metadata, 0);
      CopyDisplayData(*from, stream);
    }
    if (interrupted != nullptr) {
      output->interrupt_callback = {
          [](void* ask) { return (*static_cast<const Interruption*>(ask))() ? 1 : 0; },
          const_cast<Interruption*>(interrupted)};
    }
    FfmpegOptions transport;
    if (address.starts_with("udp:")) transport.Set("pkt_size", "1316");  // Seven packets of MPEG-TS.
    CheckFfmpeg(avio_open2(&output->pb, address.c_str(), AVIO_FLAG_WRITE, &output->interrupt_callback,
                           transport.address()),
                IsReceiver(address) ? "cannot connect" : kCannotWrite);
    FfmpegOptions options;
    if (fragmented) {
      output->flush_packets = 1;
      output->max_interleave_delta = AV_TIME_BASE;
      options.Set("movflags", "+delay_moov+default_base_moof");
      options.Set("frag_duration", "1000000");
      options.Set("cluster_time_limit", is_pipe_ ? "0" : "1000");
      options.Set("flvflags", "no_duration_filesize");
    }
    Check(avformat_write_header(output, options.address()));
  }

  void Write(AVPacket& packet) override {
    if (is_unread_) return av_packet_unref(&packet);
    av_packet_rescale_ts(&packet, time_bases_.at(static_cast<size_t>(packet.stream_index)),
                         output_->streams[packet.stream_index]->time_base);
    Check(av_interleaved_write_frame(output_.get(), &packet));
  }

  void Finish() override {
    if (!is_unread_) Check(av_write_trailer(output_.get()));
    if (!is_unread_) Check(avio_closep(&output_->pb));
  }

  bool IsUnread() const override { return is_unread_; }

 private:
  void Check(int result) {
    is_unread_ = is_pipe_ && result == AVERROR(EPIPE);
    if (!is_unread_) CheckFfmpeg(result, kCannotWrite);
  }

  const bool is_pipe_;
  bool is_unread_ = false;
  FfmpegPointer<AVFormatContext> output_;
  std::vector<AVRational> time_bases_;
};

}  // namespace

void CopyDisplayData(const AVStream& from, AVStream& to) {
  for (const AVPacketSideDataType type :
       {AV_PKT_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_SPHERICAL}) {
    size_t size = 0;
    if (const std::uint8_t* data = av_stream_get_side_data(&from, type, &size))
      std::memcpy(av_stream_new_side_data(&to, type, size), data, size);
  }
}

std::unique_ptr<PacketSink> OpenMuxer(const std::string& address, const AVFormatContext& layout,
                                      bool fragmented, const Interruption* interrupted) {
  return std::make_unique<Muxer>(address, layout, fragmented, interrupted);
}

}  // namespace gnomon
