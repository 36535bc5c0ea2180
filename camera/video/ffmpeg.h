#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/display.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <string_view>

#include "camera/video/codec.h"

// What the module's decoder and encoder share.

namespace gnomon {

struct FfmpegDeleter {
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVIOContext* connection) const { avio_close(connection); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(SwrContext* resampler) const { swr_free(&resampler); }
  void operator()(SwsContext* scaler) const { sws_freeContext(scaler); }
  void operator()(AVFormatContext* format) const;
};

template <typename Type>
using FfmpegPointer = std::unique_ptr<Type, FfmpegDeleter>;

/// Owns a dictionary of options.
class FfmpegOptions {
 public:
  FfmpegOptions() = default;
  FfmpegOptions(const FfmpegOptions&) = delete;
  FfmpegOptions& operator=(const FfmpegOptions&) = delete;
  ~FfmpegOptions() { av_dict_free(&options_); }

  void Set(const char* key, const char* value) { av_dict_set(&options_, key, value, 0); }
  AVDictionary** address() { return &options_; }

 private:
  AVDictionary* options_ = nullptr;
};

/// Throws "`what`: cause" if `result` is an error, and otherwise returns it.
int CheckFfmpeg(int result, std::string_view what);

/// Exact rounding: the faster default darkens by a level or two, which matters in a shadow.
inline constexpr int kScalerFlags = SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;

std::unique_ptr<VideoDecoder> OpenFfmpegDecoder(const std::string& address, const StreamTrust& trust,
                                                const YuvOverride& yuv, const Interruption& interrupted);
std::unique_ptr<VideoEncoder> OpenFfmpegEncoder(const std::string& address, cv::Size size, double fps,
                                                const VideoOptions& options);
void CheckFfmpegOutput(const std::string& address, const VideoOptions& options);

}  // namespace gnomon
