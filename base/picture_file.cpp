#include "base/picture_file.h"

#include <spng.h>
#include <stb_image.h>
#include <turbojpeg.h>

#include <cstdlib>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/jpeg_decoder.h"
#include "base/picture_size.h"
#include "base/text.h"

namespace gnomon {
namespace {

constexpr std::string_view kPngSignature = "\x89PNG";
constexpr std::string_view kJpegSignature = "\xFF\xD8";

using PngContext = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;
using JpegContext = std::unique_ptr<void, decltype(&tjDestroy)>;

void CheckPng(int error) {
  if (error == SPNG_IO_EOF) Fail("damaged PNG: the file is cut short");
  if (error != 0) Fail("damaged PNG: {}", spng_strerror(error));
}

class PngDecoder {
 public:
  PngDecoder(std::string_view bytes, const SizeCheck& check_size) {
    constexpr size_t kMaxMetadataBytes = 16 * kMebibyte;
    CheckPng(spng_set_chunk_limits(context_.get(), kMaxMetadataBytes, kMaxMetadataBytes));
    CheckPng(spng_set_png_buffer(context_.get(), bytes.data(), bytes.size()));
    CheckPng(spng_get_ihdr(context_.get(), &header_));
    check_size(header_.width, header_.height);
  }

  const spng_ihdr& header() const { return header_; }

  cv::Mat Decode(spng_format format, int type) {
    cv::Mat picture(static_cast<int>(header_.height), static_cast<int>(header_.width), type);
    CheckPng(spng_decode_image(context_.get(), picture.data, picture.total() * picture.elemSize(), format,
                               format == SPNG_FMT_RGBA8 ? SPNG_DECODE_TRNS : 0));
    CheckPng(spng_decode_chunks(context_.get()));  // Only this reads the last checksum.
    return picture;
  }

 private:
  PngContext context_{spng_ctx_new(0), &spng_ctx_free};
  spng_ihdr header_{};
};

std::string PngBytes(const cv::Mat& picture, bool compressed) {
  const int channels = picture.channels();
  CV_Assert((picture.depth() == CV_8U || picture.depth() == CV_16U) && channels != 2);
  cv::Mat pixels;
  if (channels > 1) {
    cv::cvtColor(picture, pixels, channels == 3 ? cv::COLOR_BGR2RGB : cv::COLOR_BGRA2RGBA);
  } else {
    pixels = picture.isContinuous() ? picture : picture.clone();
  }
  spng_ihdr header{};
  header.width = static_cast<uint32_t>(pixels.cols);
  header.height = static_cast<uint32_t>(pixels.rows);
  header.bit_depth = pixels.depth() == CV_16U ? 16 : 8;
  header.color_type = channels == 4   ? SPNG_COLOR_TYPE_TRUECOLOR_ALPHA
                      : channels == 3 ? SPNG_COLOR_TYPE_TRUECOLOR
                                      : SPNG_COLOR_TYPE_GRAYSCALE;

  // One fixed filter and run-length coding: several times as fast as the defaults, for a tenth more bytes.
  constexpr int kZlibRunLength = 3;
  const PngContext context(spng_ctx_new(SPNG_CTX_ENCODER), &spng_ctx_free);
  CheckPng(spng_set_option(context.get(), SPNG_ENCODE_TO_BUFFER, 1));
  CheckPng(spng_set_option(context.get(), SPNG_FILTER_CHOICE,
                           compressed ? SPNG_FILTER_CHOICE_SUB : SPNG_DISABLE_FILTERING));
  CheckPng(spng_set_option(context.get(), SPNG_IMG_COMPRESSION_LEVEL, compressed ? 1 : 0));
  CheckPng(spng_set_option(context.get(), SPNG_IMG_COMPRESSION_STRATEGY, kZlibRunLength));
  CheckPng(spng_set_ihdr(context.get(), &header));
  CheckPng(spng_encode_image(context.get(), pixels.data, pixels.total() * pixels.elemSize(), SPNG_FMT_PNG,
                             SPNG_ENCODE_FINALIZE));
  size_t size = 0;
  int error = 0;
  const std::unique_ptr<void, decltype(&std::free)> bytes(spng_get_png_buffer(context.get(), &size, &error),
                                                          &std::free);
  CheckPng(error);
  return {static_cast<const char*>(bytes.get()), size};
}

}  // namespace

cv::Mat3b DecodePicture(std::string_view bytes, const SizeCheck& check_size) {
  if (bytes.starts_with(kJpegSignature)) return DecodeJpeg(bytes, check_size);
  if (!bytes.starts_with(kPngSignature))
    Fail("{}", bytes.empty() ? "the file is empty" : "not a PNG or JPEG");
  cv::Mat3b picture;
  cv::cvtColor(PngDecoder(bytes, check_size).Decode(SPNG_FMT_RGB8, CV_8UC3), picture, cv::COLOR_RGB2BGR);
  return picture;
}

cv::Mat4b DecodeTexture(std::string_view bytes, const SizeCheck& check_size) {
  if (bytes.starts_with(kPngSignature)) return PngDecoder(bytes, check_size).Decode(SPNG_FMT_RGBA8, CV_8UC4);
  cv::Mat4b rgba;
  if (bytes.starts_with(kJpegSignature)) {
    cv::cvtColor(DecodeJpeg(bytes, check_size), rgba, cv::COLOR_BGR2RGBA);
    return rgba;
  }
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto length = static_cast<int>(bytes.size());
  cv::Size size;
  if (stbi_info_from_memory(data, length, &size.width, &size.height, nullptr) == 0)
    Fail("{}", stbi_failure_reason());
  check_size(size.width, size.height);
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(data, length, &size.width, &size.height, nullptr, 4), &stbi_image_free);
  if (!pixels) Fail("{}", stbi_failure_reason());
  return cv::Mat(size, CV_8UC4, pixels.get()).clone();
}

cv::Mat1w DecodeDisparity(std::string_view bytes) {
  if (!bytes.starts_with(kPngSignature)) Fail("not a PNG; disparity must be a 16-bit grey PNG");
  PngDecoder decoder(bytes, CheckPictureSize);
  const spng_ihdr& header = decoder.header();
  const bool is_grey = header.color_type == SPNG_COLOR_TYPE_GRAYSCALE;
  if (!is_grey || header.bit_depth != 16) {
    Fail("is {}-bit {}; disparity must be a 16-bit grey PNG, in 1/256 pixel", header.bit_depth,
         is_grey ? "grey" : "colour");
  }
  return decoder.Decode(SPNG_FMT_PNG, CV_16UC1);
}

cv::Mat3b ReadPicture(const std::filesystem::path& file) {
  const std::string bytes = ReadFile(file, kMaxPictureFileBytes);
  return At(file.string(), [&] { return DecodePicture(bytes); });
}

cv::Mat1w ReadDisparity(const std::filesystem::path& file) {
  const std::string bytes = ReadFile(file, kMaxPictureFileBytes);
  return At(file.string(), [&] { return DecodeDisparity(bytes); });
}

std::string EncodePng(const cv::Mat& picture) { return PngBytes(picture, true); }
std::string EncodeUncompressedPng(const cv::Mat& picture) { return PngBytes(picture, false); }

std::string EncodeJpeg(const cv::Mat& picture, int quality) {
  CV_Assert(picture.type() == CV_8UC1 || picture.type() == CV_8UC3);
  const bool is_grey = picture.channels() == 1;
  const JpegContext context(tjInitCompress(), &tjDestroy);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  const int result = tjCompress2(context.get(), picture.data, picture.cols, static_cast<int>(picture.step),
                                 picture.rows, is_grey ? TJPF_GRAY : TJPF_BGR, &data, &size,
                                 is_grey ? TJSAMP_GRAY : TJSAMP_422, quality, 0);
  const std::unique_ptr<unsigned char, decltype(&tjFree)> owner(data, &tjFree);
  if (result != 0) Fail("cannot encode a JPEG: {}", tjGetErrorStr2(context.get()));
  return {reinterpret_cast<const char*>(data), size};
}

bool IsPictureName(const std::filesystem::path& file) {
  const std::string extension = Lowercased(file.extension().string());
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg";
}

void WritePicture(const std::filesystem::path& file, const cv::Mat& picture) {
  if (!IsPictureName(file)) Fail("{}: a picture's name must end in .png or .jpg", file.string());
  // Only an old picture is worth waiting for the disk.
  WriteFileAtomically(
      file, Lowercased(file.extension().string()) == ".png" ? EncodePng(picture) : EncodeJpeg(picture),
      {.sync = std::filesystem::exists(file)});
}

}  // namespace gnomon
