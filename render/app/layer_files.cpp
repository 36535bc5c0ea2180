#include "render/app/layer_files.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>

#include "base/atomic_file.h"
#include "base/picture_file.h"
#include "camera/recording/picture_folder.h"

namespace gnomon::render {
namespace {

/// From floats of blue, green, red and perhaps alpha.
std::string EncodeExr(const cv::Mat& picture) {
  cv::Mat halves;
  picture.convertTo(halves, CV_16F);
  Imf::Header header(picture.cols, picture.rows);
  Imf::FrameBuffer buffer;
  for (int c = 0; c < picture.channels(); ++c) {
    const std::string name(1, "BGRA"[c]);
    header.channels().insert(name, Imf::Channel(Imf::HALF));
    buffer.insert(name,
                  Imf::Slice(Imf::HALF, halves.ptr<char>() + halves.elemSize1() * static_cast<std::size_t>(c),
                             halves.elemSize(), halves.step));
  }
  Imf::StdOSStream bytes;
  {
    Imf::OutputFile file(bytes, header);
    file.setFrameBuffer(buffer);
    file.writePixels(picture.rows);
  }
  return bytes.str();
}

}  // namespace

void WriteLayerFiles(const std::filesystem::path& folder, std::int64_t number, LayerFormat format,
                     const Keyed& keyed) {
  const LayerPictures pictures = format == LayerFormat::kExr     ? LinearLayers(keyed)
                                 : format == LayerFormat::kPng16 ? SixteenBitLayers(keyed)
                                                                 : EightBitLayers(keyed);
  for (const auto& [layer, picture] : {std::pair{"fill", pictures.fill}, {"shadow", pictures.shadow}}) {
    std::filesystem::path file = folder / layer / FrameFileName(number);
    if (format == LayerFormat::kExr) {
      WriteFileAtomically(file.replace_extension(".exr"), EncodeExr(picture), {.sync = false});
    } else {
      WritePicture(file, picture);
    }
  }
}

}  // namespace gnomon::render
