#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <fmt/core.h>
#include <stb_image.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "base/picture_file.h"
#include "base/text.h"
#include "render/panorama/panorama.h"

namespace gnomon::render {
namespace {

constexpr int kLeastPanoramaSide = 16;

std::string ExtensionOf(const std::filesystem::path& file) { return Lowercased(file.extension().string()); }

void CheckPanoramaSize(std::int64_t width, std::int64_t height) {
  if (std::min(width, height) < kLeastPanoramaSide || width > kMaxPanoramaWidth ||
      height > kMaxPanoramaWidth / 2) {
    throw std::runtime_error(fmt::format("it is {} x {}, outside the limits of {} a side to {} x {}", width,
                                         height, kLeastPanoramaSide, kMaxPanoramaWidth,
                                         kMaxPanoramaWidth / 2));
  }
}

cv::Mat3f ReadExr(const std::filesystem::path& file) {
  Imf::InputFile input(file.c_str());
  const Imath::Box2i window = input.header().dataWindow();
  CheckPanoramaSize(std::int64_t{window.max.x} - window.min.x + 1,
                    std::int64_t{window.max.y} - window.min.y + 1);
  cv::Mat3f radiance(window.size().y + 1, window.size().x + 1);
  Imf::FrameBuffer buffer;
  int channel = 0;
  for (const char* name : {"R", "G", "B"}) {
    if (input.header().channels().findChannel(name) == nullptr)
      throw std::runtime_error("it has no R, G and B channels");
    buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, &radiance(0, 0)[channel++], window, sizeof(cv::Vec3f),
                                         radiance.step));
  }
  input.setFrameBuffer(buffer);
  input.readPixels(window.min.y, window.max.y);
  return radiance;
}

/// stb reads a Radiance file that stops short as if the rest were zeros, and may never return. These
/// callbacks give it bytes that end its loops instead, and note that they were needed.
struct StbInput {
  std::ifstream stream;
  bool ran_out = false;

  static int Read(void* self, char* bytes, int count) {
    auto& input = *static_cast<StbInput*>(self);
    if (input.stream.read(bytes, count).gcount() > 0) return static_cast<int>(input.stream.gcount());
    input.ran_out = true;
    std::fill_n(bytes, count, '\n');
    return count;
  }
  static void Skip(void* self, int count) {
    static_cast<StbInput*>(self)->stream.seekg(count, std::ios::cur);
  }
  static int AtEnd(void* self) { return static_cast<StbInput*>(self)->stream.eof() ? 1 : 0; }
};

cv::Mat3f ReadHdr(const std::filesystem::path& file) {
  cv::Size size;
  int channels = 0;
  if (stbi_info(file.c_str(), &size.width, &size.height, &channels) == 0)
    throw std::runtime_error(stbi_failure_reason());
  CheckPanoramaSize(size.width, size.height);
  StbInput input{std::ifstream(file, std::ios::binary)};
  const stbi_io_callbacks callbacks{StbInput::Read, StbInput::Skip, StbInput::AtEnd};
  const std::unique_ptr<void, void (*)(void*)> pixels(
      stbi_loadf_from_callbacks(&callbacks, &input, &size.width, &size.height, &channels, 3),
      stbi_image_free);
  if (input.ran_out) throw std::runtime_error("the file is cut short");
  if (!pixels) throw std::runtime_error(stbi_failure_reason());
  return cv::Mat(size, CV_32FC3, pixels.get()).clone();
}

cv::Mat3f ReadAnyFormat(const std::filesystem::path& file) {
  if (ExtensionOf(file) == ".exr") return ReadExr(file);
  if (stbi_is_hdr(file.c_str()) != 0) return ReadHdr(file);
  return RadianceOf(DecodePicture(ReadFile(file, kMaxPictureFileBytes), CheckPanoramaSize), Response());
}

}  // namespace

bool IsRadianceFile(const std::filesystem::path& file) {
  const std::string extension = ExtensionOf(file);
  return extension == ".hdr" || extension == ".exr" || extension == ".png" || extension == ".jpg" ||
         extension == ".jpeg";
}

cv::Mat3f ReadRadiance(const std::filesystem::path& file) {
  try {
    if (!std::ifstream(file)) throw std::runtime_error(std::strerror(errno));
    cv::Mat3f radiance = ReadAnyFormat(file);
    for (cv::Vec3f& pixel : radiance) {
      if (!RgbOf(pixel).allFinite())
        throw std::runtime_error("it holds an infinite value or NaN, as when a sun overflows half floats");
      pixel = PixelOf(RgbOf(pixel).max(0));
    }
    return radiance;
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("cannot read the panorama {}: {}", file.string(), error.what()));
  }
}

}  // namespace gnomon::render
