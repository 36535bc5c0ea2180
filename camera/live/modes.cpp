#include "camera/live/modes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/fail.h"
#include "base/picture_size.h"

namespace gnomon {
namespace {

constexpr double kUsualFps = 30;
constexpr int kUsualRows = 720;
constexpr double kLeastShareOfRate = 0.8;  // 24 frames/s will do for 30.
constexpr double kRateStep = 0.05;         // Rates are compared in such shares, so that 29.97 is 30.

// Lower is better.
auto Rank(const CameraMode& mode, const RigFile& rig_file) {
  const double wanted_fps = rig_file.rig.fps.value_or(kUsualFps);
  const bool too_slow = mode.fps < kLeastShareOfRate * wanted_fps;
  const long rate_error = std::lround(std::abs(mode.fps - wanted_fps) / wanted_fps / kRateStep);
  return std::tuple(too_slow, too_slow || rig_file.rig.fps ? rate_error : 0,
                    std::abs(mode.size.height - kUsualRows), -mode.size.width, rate_error, mode.format);
}

}  // namespace

std::vector<std::string> DescribeModes(const std::vector<CameraMode>& modes) {
  std::vector<std::string> lines;
  for (auto mode = modes.begin(); mode != modes.end();) {
    const CameraMode first = *mode;
    std::vector<double> rates;
    for (; mode != modes.end() && mode->format == first.format && mode->size == first.size; ++mode) {
      if (mode->fps > 0) rates.push_back(mode->fps);
    }
    lines.push_back(
        fmt::format("{} {}", first.format == PixelFormat::kYuyv ? "YUYV" : "MJPEG", SizeText(first.size)));
    if (!rates.empty()) lines.back() += fmt::format(" at {:.4g} frames/s", fmt::join(rates, ", "));
  }
  return lines;
}

std::optional<std::string> KnownStereoModel(UsbId id) {
  constexpr int kStereolabs = 0x2b03;
  if (id.vendor != kStereolabs) return std::nullopt;
  if (id.product == 0xf580 || id.product == 0xf582) return "ZED";
  if (id.product == 0xf680 || id.product == 0xf682) return "ZED Mini";
  if (id.product == 0xf780) return "ZED 2";
  if (id.product == 0xf880) return "ZED 2i";
  return std::nullopt;
}

ChosenMode ChooseMode(const std::vector<CameraMode>& modes, RigFile rig_file, UsbId id) {
  if (modes.empty()) Fail("it has no mode in YUYV or MJPEG");
  if (!rig_file.layout && KnownStereoModel(id)) rig_file.layout = EyeLayout::kSideBySide;
  std::vector<CameraMode> ranked = modes;
  std::ranges::stable_sort(ranked, {}, [&](const CameraMode& mode) { return Rank(mode, rig_file); });

  const auto shortfall = [](const Geometry& geometry) {
    return std::pair(!geometry.rig.baseline_m, geometry.rescaled);
  };
  std::optional<ChosenMode> best;
  std::string refusal;
  for (const CameraMode& mode : ranked) {
    if (mode.format != rig_file.capture.pixel_format.value_or(mode.format)) continue;
    try {
      CheckPictureSize(mode.size.width, mode.size.height);
      Geometry geometry = FitGeometry(rig_file, mode.size, DepthInput::kNone);
      if (const cv::Size wanted = rig_file.rig.size; !wanted.empty() && wanted != geometry.rig.size) {
        Fail("camera.width and camera.height ask for {}", SizeText(wanted));
      }
      if (!best || shortfall(geometry) < shortfall(best->geometry)) best = {mode, std::move(geometry)};
    } catch (const UnusableCalibration&) {
      throw;  // Rather than settle for a mode with one eye.
    } catch (const std::runtime_error& error) {
      if (refusal.empty()) refusal = error.what();
    }
  }
  if (!best) {
    Fail("no mode fits the rig ({}); the camera has {}", refusal.empty() ? "camera.pixel_format" : refusal,
         fmt::join(DescribeModes(modes), "; "));
  }
  if (best->mode.fps > 0) best->geometry.rig.fps = best->mode.fps;
  return *best;
}

void FailForLostMode(const CameraMode& mode) {
  Fail("it no longer has the mode {}; is it in a slower port?", DescribeModes({mode}).front());
}

size_t MaxFrameBytes(const CameraMode& mode) {
  constexpr size_t kJpegHeaderBytes = 65536;
  const auto pixels = static_cast<size_t>(mode.size.area());
  return mode.format == PixelFormat::kYuyv ? 2 * pixels : 3 * pixels + kJpegHeaderBytes;
}

std::optional<RawPicture> CopyFrame(std::span<const std::uint8_t> bytes, size_t stride,
                                    const CameraMode& mode, YuvEncoding yuv) {
  auto* const data = const_cast<std::uint8_t*>(bytes.data());  // cv::Mat has no read-only view.
  if (bytes.empty()) return std::nullopt;
  if (mode.format == PixelFormat::kMjpeg) {
    return RawPicture{cv::Mat(1, static_cast<int>(bytes.size()), CV_8UC1, data).clone()};
  }
  const size_t row_bytes = 2 * static_cast<size_t>(mode.size.width);
  stride = std::max(stride, row_bytes);
  if (bytes.size() < stride * static_cast<size_t>(mode.size.height - 1) + row_bytes) return std::nullopt;
  return RawPicture{cv::Mat(mode.size, CV_8UC2, data, stride).clone(), yuv};
}

}  // namespace gnomon
