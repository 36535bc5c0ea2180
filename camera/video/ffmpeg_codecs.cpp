#include "camera/video/ffmpeg_codecs.h"

#include <array>

#include "base/fail.h"
#include "camera/video/ffmpeg_sink.h"

namespace gnomon {
namespace {

struct CodecChoice {
  AVCodecID id;
  const char* encoder;
  const char* quality_option;
  std::array<const char*, 4> qualities;  ///< By VideoQuality; null where it has none.
  bool has_alpha;
};

/// By VideoCodec. At high quality the eye does not see the losses.
constexpr std::array<CodecChoice, 5> kCodecs = {{
    {AV_CODEC_ID_H264, "libx264", "crf", {"26", "21", "16", "0"}, false},
    {AV_CODEC_ID_HEVC, "libx265", "crf", {"28", "23", "18", "0"}, false},
    {AV_CODEC_ID_PRORES, "prores_aw", "profile", {"1", "2", "3", nullptr}, true},
    {AV_CODEC_ID_FFV1, "ffv1", "level", {"3", "3", "3", "3"}, true},
    {AV_CODEC_ID_VP9, "libvpx-vp9", "crf", {"36", "26", "16", "0"}, true},
}};

/// Why the container cannot have this codec with these options; null if it can.
const char* ObjectionTo(const CodecChoice& codec, const AVOutputFormat& container,
                        const VideoOptions& options) {
  if (!Holds(container, codec.id) && container.video_codec != codec.id)
    return "this kind of output cannot hold";
  if (codec.qualities[static_cast<size_t>(options.quality)] == nullptr) return "there is no lossless";
  const bool is_matroska =
      std::string_view(container.name) == "matroska" || std::string_view(container.name) == "webm";
  if (options.has_alpha && (!codec.has_alpha || (codec.id == AV_CODEC_ID_VP9 && !is_matroska)))
    return "there is no alpha in";
  return avcodec_find_encoder_by_name(codec.encoder) == nullptr ? "this FFmpeg cannot encode" : nullptr;
}

}  // namespace

const AVOutputFormat& ContainerFor(const std::string& address) {
  const char* name = address.starts_with("pipe:")   ? "matroska"
                     : address.starts_with("rtmp:") ? "flv"
                     : IsReceiver(address)          ? "mpegts"
                                                    : nullptr;
  const AVOutputFormat* container =
      av_guess_format(name, name != nullptr ? nullptr : address.c_str(), nullptr);
  if (container == nullptr || (container->flags & AVFMT_NOFILE) != 0)
    Fail("not the name of a video file; try .mp4 or .mkv");
  return *container;
}

const AVCodec& ChooseEncoder(const AVOutputFormat& container, const VideoOptions& options,
                             AVCodecID original) {
  if (options.codec) {
    const CodecChoice& codec = kCodecs.at(static_cast<size_t>(*options.codec));
    if (const char* objection = ObjectionTo(codec, container, options))
      Fail("{} {}", objection, avcodec_get_name(codec.id));
    return *avcodec_find_encoder_by_name(codec.encoder);
  }
  const bool is_mov = std::string_view(container.name) == "mov";
  for (const AVCodecID id :
       {original == AV_CODEC_ID_DNXHD ? AV_CODEC_ID_PRORES : original, AV_CODEC_ID_H264,
        is_mov ? AV_CODEC_ID_PRORES : AV_CODEC_ID_FFV1, AV_CODEC_ID_FFV1, AV_CODEC_ID_VP9}) {
    const auto* const codec = std::ranges::find(kCodecs, id, &CodecChoice::id);
    if (codec != kCodecs.end() && ObjectionTo(*codec, container, options) == nullptr)
      return *avcodec_find_encoder_by_name(codec->encoder);
  }
  Fail("no encoder for such a file; try {}", options.has_alpha ? ".mov, .mkv or .webm" : ".mp4 or .mkv");
}

AVPixelFormat ChoosePixelFormat(const AVCodec& encoder, AVPixelFormat wanted, cv::Size size, bool has_alpha) {
  std::vector<AVPixelFormat> formats;
  for (const AVPixelFormat* format = encoder.pix_fmts; *format != AV_PIX_FMT_NONE; ++format) {
    const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(*format);
    const std::string_view name = layout.name;
    // A range is a tag, not a format; and few codecs can subsample an odd size.
    const bool fits =
        (size.width % (1 << layout.log2_chroma_w) == 0 && size.height % (1 << layout.log2_chroma_h) == 0) ||
        encoder.id == AV_CODEC_ID_VP9;
    if (fits && name.starts_with(has_alpha ? "yuva4" : "yuv4")) formats.push_back(*format);
  }
  formats.push_back(AV_PIX_FMT_NONE);
  return avcodec_find_best_pix_fmt_of_list(formats.data(), wanted, has_alpha ? 1 : 0, nullptr);
}

void OpenAtQuality(AVCodecContext& codec, VideoQuality quality, bool live) {
  const CodecChoice& choice = *std::ranges::find(kCodecs, codec.codec_id, &CodecChoice::id);
  const bool is_lossless = quality == VideoQuality::kLossless;
  FfmpegOptions options;
  options.Set(choice.quality_option, choice.qualities[static_cast<size_t>(quality)]);
  options.Set("preset", "veryfast");
  if (choice.id == AV_CODEC_ID_H264 && is_lossless) options.Set("qp", "0");
  if (choice.id == AV_CODEC_ID_HEVC)
    options.Set("x265-params", is_lossless ? "log-level=none:lossless=1" : "log-level=none");
  if (choice.id == AV_CODEC_ID_PRORES && codec.pix_fmt != AV_PIX_FMT_YUV422P10) options.Set("profile", "4");
  if (choice.id == AV_CODEC_ID_VP9) {
    options.Set("cpu-used", "4");
    options.Set("lossless", is_lossless ? "1" : "0");
  }
  if (live) {
    codec.gop_size = std::max(static_cast<int>(std::lround(av_q2d(codec.framerate))), 1);
    if (choice.id == AV_CODEC_ID_H264 || choice.id == AV_CODEC_ID_HEVC) options.Set("tune", "zerolatency");
  }
  codec.bit_rate = 0;
  codec.thread_count = 0;
  CheckFfmpeg(avcodec_open2(&codec, nullptr, options.address()), "cannot start its encoder");
}

}  // namespace gnomon
