#include "camera/video/ffmpeg.h"

#include "base/fail.h"

namespace gnomon {

void FfmpegDeleter::operator()(AVFormatContext* format) const {
  if (format->iformat != nullptr) {
    avformat_close_input(&format);
  } else {
    avio_closep(&format->pb);
    avformat_free_context(format);
  }
}

int CheckFfmpeg(int result, std::string_view what) {
  if (result >= 0) return result;
  if (result == AVERROR_EXIT) Fail("{}: no answer in time", what);
  char cause[AV_ERROR_MAX_STRING_SIZE] = {};
  av_strerror(result, cause, sizeof cause);
  if (result == AVERROR_HTTP_UNAUTHORIZED || result == AVERROR_HTTP_FORBIDDEN) {
    throw LoginRefused(fmt::format("{}: {}", what, static_cast<const char*>(cause)));
  }
  Fail("{}: {}", what, static_cast<const char*>(cause));
}

}  // namespace gnomon

extern "C" const gnomon::VideoModule* GnomonVideoModule() {
  // FFmpeg's messages quote addresses, passwords and all.
  av_log_set_level(AV_LOG_QUIET);
  av_log_set_callback([](void*, int, const char*, va_list) {});
  avformat_network_init();
  static constexpr gnomon::VideoModule kModule{gnomon::OpenFfmpegDecoder, gnomon::OpenFfmpegEncoder,
                                               gnomon::CheckFfmpegOutput};
  return &kModule;
}
