#include "service/cli/analysis/panorama.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <stb_image_write.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "base/atomic_file.h"
#include "service/engines/conventions.h"

namespace gnomon::analysis {
namespace {

/// Many points of the sun's disc each carry an equal share of its irradiance to the four nearest pixels.
void AddSun(cv::Mat3f& panorama, const Environment& environment) {
  constexpr int kPoints = 4096;
  const Eigen::Vector3f sun = DirectionInWorld(environment.sun_direction);
  const Eigen::Vector3f across = sun.unitOrthogonal();
  const auto radius = static_cast<float>(Radians(kSunAngularRadiusDeg));
  const auto solid_angle_in_row = [&](int row) {
    const double step = std::numbers::pi / panorama.rows;
    return (std::cos(row * step) - std::cos((row + 1) * step)) * 2 * std::numbers::pi / panorama.cols;
  };
  for (int point = 0; point < kPoints; ++point) {
    const Eigen::Vector3f in_disc = radius * CosineWeightedDirection(point, kPoints);
    const SkyAngles angles = AnglesOf(sun + in_disc.x() * across + in_disc.y() * sun.cross(across));
    const double x = (angles.azimuth_deg - PanoramaEdgeDeg(Engine::kThreeJs)) / 360 * panorama.cols - 0.5;
    const double y = (90 - angles.elevation_deg) / 180 * panorama.rows - 0.5;
    for (const int row : {cvFloor(y), cvFloor(y) + 1}) {
      for (const int column : {cvFloor(x), cvFloor(x) + 1}) {
        const double share = (1 - std::abs(x - column)) * (1 - std::abs(y - row)) / kPoints;
        const int inside = std::clamp(row, 0, panorama.rows - 1);
        Eigen::Map<Rgb>(panorama(inside, column % panorama.cols).val) +=
            environment.light.sun * static_cast<float>(share / solid_angle_in_row(inside));
      }
    }
  }
}

}  // namespace

SkyAngles PanoramaAngles(double u, double v) {
  return {WrapAzimuth(PanoramaEdgeDeg(Engine::kThreeJs) + 360 * u), 90 - 180 * v};
}

cv::Mat3f DrawPanorama(const Environment& in_world, int width, Engine engine) {
  // All else in the dome is arranged about the sun, so turning that turns the picture.
  Environment environment = in_world;
  environment.sun_direction.azimuth_deg += PanoramaEdgeDeg(Engine::kThreeJs) - PanoramaEdgeDeg(engine);
  // A small panorama is averaged from a finer one, or it would miss the glow about the sun.
  constexpr int kLeastSampledWidth = 256;
  const int sampled_width = width * ((kLeastSampledWidth + width - 1) / width);
  const Sky sky(environment.light.sky, environment.sky_shape, DirectionInWorld(environment.sun_direction));
  cv::Mat3f panorama(sampled_width / 2, sampled_width, cv::Vec3f(environment.ground_radiance.data()));
  for (int y = 0; y < panorama.rows / 2; ++y) {
    for (int x = 0; x < panorama.cols; ++x) {
      const SkyAngles angles = PanoramaAngles((x + 0.5) / panorama.cols, (y + 0.5) / panorama.rows);
      Eigen::Map<Rgb>(panorama(y, x).val) = sky.Radiance(DirectionInWorld(angles));
    }
  }
  if (sampled_width != width) cv::resize(panorama, panorama, {width, width / 2}, 0, 0, cv::INTER_AREA);
  AddSun(panorama, environment);
  return panorama;
}

void WriteHdr(const std::filesystem::path& file, const cv::Mat3f& rgb) {
  std::string bytes;
  const auto append = [](void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data), static_cast<size_t>(size));
  };
  stbi_write_hdr_to_func(append, &bytes, rgb.cols, rgb.rows, 3, rgb.ptr<float>());
  WriteFileAtomically(file, bytes);
}

void WriteExr(const std::filesystem::path& file, const cv::Mat3f& rgb) {
  Imf::Header header(rgb.cols, rgb.rows);
  header.zipCompressionLevel() = 1;  // Higher levels gain little on floats.
  Imf::FrameBuffer pixels;
  const float* channel = rgb.ptr<float>();
  for (const char* name : {"R", "G", "B"}) {
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    pixels.insert(name,
                  Imf::Slice::Make(Imf::FLOAT, channel++, header.dataWindow(), rgb.elemSize(), rgb.step));
  }
  Imf::StdOSStream bytes;
  {
    Imf::OutputFile exr(bytes, header);
    exr.setFrameBuffer(pixels);
    exr.writePixels(rgb.rows);
  }
  WriteFileAtomically(file, bytes.str());
}

}  // namespace gnomon::analysis
