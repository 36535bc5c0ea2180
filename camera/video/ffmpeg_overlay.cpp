#include "camera/video/ffmpeg_overlay.h"

#include <opencv2/imgproc.hpp>

#include "camera/video/ffmpeg_picture.h"

namespace gnomon {
namespace {

/// The layers of a picture that is stretched to another size.
Layers Stretched(const Layers& layers, cv::Size from, cv::Size to) {
  const double across = static_cast<double>(to.width) / from.width;
  const double down = static_cast<double>(to.height) / from.height;
  const cv::Rect& area = layers.area;
  Layers stretched{cv::Rect(cv::Point(cvFloor(area.x * across), cvFloor(area.y * down)),
                            cv::Point(cvCeil(area.br().x * across), cvCeil(area.br().y * down))) &
                       cv::Rect({}, to),
                   {},
                   {}};
  const cv::Matx23d move(across, 0, (area.x + 0.5) * across - 0.5 - stretched.area.x,  //
                         0, down, (area.y + 0.5) * down - 0.5 - stretched.area.y);
  cv::warpAffine(layers.fill, stretched.fill, move, stretched.area.size(), cv::INTER_LINEAR,
                 cv::BORDER_REPLICATE);
  cv::warpAffine(layers.shadow, stretched.shadow, move, stretched.area.size(), cv::INTER_LINEAR,
                 cv::BORDER_REPLICATE);
  return stretched;
}

/// Between a frame's samples and its red, green and blue signals of 0..1.
struct SampleCoding {
  explicit SampleCoding(const AVFrame& frame, const YuvOverride& stated) {
    const AVColorSpace matrix = MatrixOf(frame, stated.bt709);
    const cv::Vec3f luma = matrix == AVCOL_SPC_BT709        ? cv::Vec3f(0.2126F, 0.7152F, 0.0722F)
                           : matrix == AVCOL_SPC_BT2020_NCL ? cv::Vec3f(0.2627F, 0.6780F, 0.0593F)
                                                            : cv::Vec3f(0.299F, 0.587F, 0.114F);
    const int bits = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->comp[0].depth;
    const auto unit = static_cast<float>(1 << (bits - 8));
    const bool is_full = stated.full_range.value_or(frame.color_range == AVCOL_RANGE_JPEG);
    highest = 256 * unit - 1;
    zero = {is_full ? 0 : 16 * unit, 128 * unit, 128 * unit};
    const float chroma_range = is_full ? highest : 224 * unit;
    for (int c = 0; c < 3; ++c) {
      from_signals(0, c) = luma[c] * (is_full ? highest : 219 * unit);
      from_signals(1, c) = ((c == 2 ? 1.0F : 0.0F) - luma[c]) / (2 - 2 * luma[2]) * chroma_range;
      from_signals(2, c) = ((c == 0 ? 1.0F : 0.0F) - luma[c]) / (2 - 2 * luma[0]) * chroma_range;
    }
    to_signals = from_signals.inv();
  }

  cv::Matx33f from_signals;
  cv::Matx33f to_signals;
  cv::Vec3f zero;
  float highest;
};

/// The layers are in the working picture's values, which for HDR and log video are not the signals.
class Keyer {
 public:
  Keyer(const Layers& layers, const OriginalVideo& original, const AVFrame& frame)
      : layers_(layers),
        transfer_(original.follows_hdr_tags ? TransferOf(frame.color_trc) : Transfer::kUnstated),
        log_(Response::Table(original.working_of_signal)) {}

  cv::Vec3f Over(cv::Point at, cv::Vec3f signals) const {
    if (IsHdr(transfer_)) return OverHdr(at, signals);
    for (int c = 0; c < 3; ++c) {
      if (log_.table.empty()) {
        signals[c] = layers_.Over(at, c, signals[c]);
      } else {
        // What the curve clips stays, as far as the picture does.
        const float working = log_.Decode(signals[c]);
        signals[c] = log_.Encode(layers_.Over(at, c, working)) +
                     layers_.Kept(at, c) * (signals[c] - log_.Encode(working));
      }
    }
    return signals;
  }

 private:
  cv::Vec3f OverHdr(cv::Point at, cv::Vec3f signals) const {
    for (float& signal : signals.val) signal = std::clamp(signal, 0.0F, 1.0F);
    cv::Vec3f light = LightOfHdr(transfer_, signals);
    for (int c = 0; c < 3; ++c) {
      const float working = WorkingOfLight(std::max(light[c], 0.0F));
      const float beyond =
          light[c] - LightOfWorking(working);  // Outside the working gamut, or above its white.
      light[c] = LightOfWorking(std::min(layers_.Over(at, c, working), 1.0F)) + layers_.Kept(at, c) * beyond;
    }
    return HdrOfLight(transfer_, light);
  }

  const Layers& layers_;
  Transfer transfer_;
  Response log_;  // Here it leads from a signal to the working value.
};

template <typename Sample>
void ApplyToSamples(const Layers& layers, const OriginalVideo& original, AVFrame& frame) {
  const SampleCoding coding(frame, original.yuv);
  const Keyer keyer(layers, original, frame);
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  const cv::Size block(1 << format.log2_chroma_w, 1 << format.log2_chroma_h);
  cv::Mat_<Sample> luma = PlaneOf(frame, 0);
  cv::Mat_<Sample> blue = PlaneOf(frame, 1);
  cv::Mat_<Sample> red = PlaneOf(frame, 2);
  const auto add = [&](float change, Sample& sample) {
    sample = cv::saturate_cast<Sample>(std::min(static_cast<float>(sample) + change, coding.highest));
  };
  const cv::Rect& area = layers.area;
  for (cv::Point cell(0, area.y / block.height); cell.y * block.height < area.br().y; ++cell.y) {
    for (cell.x = area.x / block.width; cell.x * block.width < area.br().x; ++cell.x) {
      const cv::Rect pixels = cv::Rect({cell.x * block.width, cell.y * block.height}, block) & area;
      cv::Vec3f sum;
      for (cv::Point pixel = pixels.tl(); pixel.y < pixels.br().y; ++pixel.y) {
        for (pixel.x = pixels.x; pixel.x < pixels.br().x; ++pixel.x) {
          if (!layers.Changes(pixel - area.tl())) continue;
          const cv::Vec3f signals =
              coding.to_signals * (cv::Vec3f(luma(pixel), blue(cell), red(cell)) - coding.zero);
          const cv::Vec3f change = coding.from_signals * (keyer.Over(pixel - area.tl(), signals) - signals);
          add(change[0], luma(pixel));
          sum += change;
        }
      }
      add(sum[1] / static_cast<float>(block.area()), blue(cell));
      add(sum[2] / static_cast<float>(block.area()), red(cell));
    }
  }
}

}  // namespace

cv::Mat PlaneOf(const AVFrame& frame, int plane) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  const bool is_chroma = plane == 1 || plane == 2;
  return {AV_CEIL_RSHIFT(frame.height, is_chroma ? format.log2_chroma_h : 0),
          AV_CEIL_RSHIFT(frame.width, is_chroma ? format.log2_chroma_w : 0),
          format.comp[0].depth > 8 ? CV_16U : CV_8U, frame.data[plane],
          static_cast<size_t>(frame.linesize[plane])};
}

void ApplyLayers(const Layers& layers, cv::Size picture, const OriginalVideo& original, AVFrame& frame) {
  if (layers.area.empty()) return;
  const cv::Size size(frame.width, frame.height);
  const auto apply =
      PlaneOf(frame, 0).depth() == CV_8U ? ApplyToSamples<std::uint8_t> : ApplyToSamples<std::uint16_t>;
  apply(size == picture ? layers : Stretched(layers, picture, size), original, frame);
}

}  // namespace gnomon
