#include "camera/video/ffmpeg_picture.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "base/fail.h"
#include "base/picture_size.h"
#include "camera/yuv.h"

namespace gnomon {
namespace {

// Nothing unless the frame has one of the usual formats and matrices. With two `fields`, of its top one.
cv::Mat ColorOfUsualFrame(const AVFrame& frame, int fields, AVColorSpace matrix, YuvEncoding encoding) {
  constexpr std::array kUsual = {AV_PIX_FMT_YUV420P,  AV_PIX_FMT_YUVJ420P,  AV_PIX_FMT_YUV422P,
                                 AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV422P10};
  const auto format = static_cast<AVPixelFormat>(frame.format);
  if (std::ranges::count(kUsual, format) == 0 || frame.linesize[0] < 0) return {};
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
  const int bits = layout.comp[0].depth;
  const auto plane = [&](int index, int row_shift, int column_shift) {
    return cv::Mat(AV_CEIL_RSHIFT(frame.height / fields, row_shift),
                   AV_CEIL_RSHIFT(frame.width, column_shift), bits > 8 ? CV_16U : CV_8U, frame.data[index],
                   static_cast<size_t>(fields) * static_cast<size_t>(frame.linesize[index]));
  };
  const YuvPlanes planes{plane(0, 0, 0), plane(1, layout.log2_chroma_h, 1),
                         plane(2, layout.log2_chroma_h, 1)};
  const bool is_bt2020 = matrix == AVCOL_SPC_BT2020_NCL;
  if (bits == 8) return is_bt2020 ? cv::Mat() : cv::Mat(ColorOfPlanes(planes, encoding));
  if (frame.width % 2 != 0) return {};
  const LumaShares luma = is_bt2020 ? kBt2020Luma : encoding.bt709 ? kBt709Luma : kBt601Luma;
  return DeepColorOfPlanes(planes, YuvWeights(luma, encoding.full_range, bits, UINT16_MAX));
}

// The other field shows another moment, and would comb whatever moves. Its rows are interpolated instead.
cv::Mat FrameOfTopField(const cv::Mat& field, int rows) {
  cv::Mat frame(rows, field.cols, field.type());
  for (int row = 0; row < rows; ++row) {
    const auto nearest = [&](int index) { return field.row(std::min(index, field.rows - 1)); };
    cv::addWeighted(nearest(row / 2), 0.5, nearest((row + 1) / 2), 0.5, 0, frame.row(row));
  }
  return frame;
}

}  // namespace

int QuarterTurns(const AVStream& stream) {
  const auto* matrix = reinterpret_cast<const std::int32_t*>(
      av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
  const double degrees = matrix != nullptr ? av_display_rotation_get(matrix) : 0;
  return std::isfinite(degrees) ? static_cast<int>(std::lround(-degrees / 90) & 3) : 0;
}

// Players take HD video without a tag for BT.709. JPEG is always tagged as BT.601.
AVColorSpace MatrixOf(const AVFrame& frame, std::optional<bool> stated_bt709) {
  if (!stated_bt709 && frame.colorspace != AVCOL_SPC_UNSPECIFIED) return frame.colorspace;
  return stated_bt709.value_or(frame.width >= 1280 || frame.height >= 720) ? AVCOL_SPC_BT709
                                                                           : AVCOL_SPC_SMPTE170M;
}

Transfer TransferOf(AVColorTransferCharacteristic tag) {
  switch (tag) {
    case AVCOL_TRC_BT709:
    case AVCOL_TRC_SMPTE170M:
    case AVCOL_TRC_BT2020_10:
    case AVCOL_TRC_BT2020_12:
    case AVCOL_TRC_IEC61966_2_4:
      return Transfer::kBt709;
    case AVCOL_TRC_IEC61966_2_1:
      return Transfer::kSrgb;
    case AVCOL_TRC_GAMMA22:
      return Transfer::kGamma22;
    case AVCOL_TRC_GAMMA28:
      return Transfer::kGamma28;
    case AVCOL_TRC_LINEAR:
      return Transfer::kLinear;
    case AVCOL_TRC_ARIB_STD_B67:
      return Transfer::kHlg;
    case AVCOL_TRC_SMPTE2084:
      return Transfer::kPq;
    default:
      return Transfer::kUnstated;
  }
}

cv::Mat PictureConverter::ByScaler(const AVFrame& frame, int fields, AVColorSpace matrix, bool full_range) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(format);
  const bool is_deep = layout != nullptr && layout->comp[0].depth > 8;
  const int rows = frame.height / fields;
  scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, rows, format, frame.width, rows,
                                     is_deep ? AV_PIX_FMT_BGR48 : AV_PIX_FMT_BGR24, kScalerFlags, nullptr,
                                     nullptr, nullptr));
  if (!scaler_) Fail("its pixel format is not supported");
  const int* weights = sws_getCoefficients(matrix);
  sws_setColorspaceDetails(scaler_.get(), weights, full_range ? 1 : 0, weights, 1, 0, 1 << 16, 1 << 16);
  // The scaler may write a little past the last row.
  cv::Mat pixels = cv::Mat(rows + 1, frame.width, is_deep ? CV_16UC3 : CV_8UC3).rowRange(0, rows);
  int field_strides[4];
  for (int plane = 0; plane < 4; ++plane) field_strides[plane] = fields * frame.linesize[plane];
  std::uint8_t* const planes[4] = {pixels.data};
  const int strides[4] = {static_cast<int>(pixels.step)};
  CheckFfmpeg(sws_scale(scaler_.get(), frame.data, field_strides, 0, rows, planes, strides),
              "cannot convert a frame");
  // From YUV, the scaler's white is 255 * 256.
  if (is_deep && (layout->flags & AV_PIX_FMT_FLAG_RGB) == 0) pixels *= 257.0 / 256;
  return pixels;
}

RawPicture PictureConverter::Convert(AVStream& stream, AVFrame& frame, const YuvOverride& stated) {
  CheckPictureSize(frame.width, frame.height);
  const AVColorSpace matrix = MatrixOf(frame, stated.bt709);
  RawPicture picture;
  picture.yuv =
      stated.Over({.full_range = frame.color_range == AVCOL_RANGE_JPEG, .bt709 = matrix == AVCOL_SPC_BT709});
  picture.transfer = TransferOf(frame.color_trc);
  const int fields = frame.interlaced_frame != 0 && frame.height > 1 ? 2 : 1;
  picture.pixels = ColorOfUsualFrame(frame, fields, matrix, picture.yuv);
  if (picture.pixels.empty()) picture.pixels = ByScaler(frame, fields, matrix, picture.yuv.full_range);
  if (fields == 2) picture.pixels = FrameOfTopField(picture.pixels, frame.height);
  const int turns = QuarterTurns(stream);
  if (turns != 0)
    cv::rotate(std::exchange(picture.pixels, cv::Mat()), picture.pixels, cv::ROTATE_90_CLOCKWISE + turns - 1);
  const AVRational aspect = av_guess_sample_aspect_ratio(nullptr, &stream, &frame);
  if (aspect.num > 0) picture.pixel_aspect = av_q2d(turns % 2 == 0 ? aspect : av_inv_q(aspect));
  return picture;
}

}  // namespace gnomon
