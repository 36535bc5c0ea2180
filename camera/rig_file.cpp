#include "camera/rig_file.h"

#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "base/fail.h"
#include "base/picture_file.h"
#include "base/picture_size.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/utc_text.h"
#include "camera/limits.h"

namespace gnomon {
namespace {

// Refuses a group of keys of which only some are given, and returns whether all are.
bool HasAllOrNone(const Settings& section, Settings::Words keys) {
  const auto* given = std::ranges::find_if(keys, [&](std::string_view key) { return section.Has(key); });
  if (given == keys.end()) return false;
  for (const std::string_view key : keys) {
    if (!section.Has(key)) section.Refuse(key, fmt::format("is missing; it goes with {}", *given));
  }
  return true;
}

// Runs `read` on the value of `key`, and gives its errors the key's line.
template <typename Read>
auto ReadValueOf(const Settings& section, std::string_view key, const Read& read) {
  try {
    return read();
  } catch (const std::runtime_error& error) {
    section.Refuse(key, fmt::format("cannot be used: {}", error.what()));
  }
}

void ReadSite(const Settings& file, Rig& rig) {
  const Settings site = file.Section("site", {"latitude", "longitude", "altitude", "ground_albedo"});
  const double altitude = site.Number("altitude", -500, 9000, "metres above the sea").value_or(0);
  if (HasAllOrNone(site, {"latitude", "longitude"})) {
    rig.site = Site{.latitude_deg = *site.Number("latitude", -90, 90, "swapped with longitude?"),
                    .longitude_deg = *site.Number("longitude", -180, 180, "west is negative"),
                    .altitude_m = altitude};
  }
  rig.ground_albedo = static_cast<float>(
      site.Number("ground_albedo", 0.01, 1, "a share, not a percentage").value_or(rig.ground_albedo));
}

PartialPose ReadPose(const Settings& file) {
  const Settings pose = file.Section("pose", {"heading", "pitch", "roll", "height"});
  return {.heading_deg = pose.Number("heading", -360, 360, "degrees clockwise from north"),
          .pitch_deg = pose.Number("pitch", -90, 90, "degrees, positive upwards"),
          .roll_deg = pose.Number("roll", -180, 180, "degrees"),
          .height_m = pose.Number("height", 0.01, 1000, "metres above the ground")};
}

Response ReadResponse(const Settings& camera) {
  const std::string response = Lowercased(camera.Text("response").value_or("srgb"));
  if (response == "srgb") return {};
  if (response == "linear") return {Response::Curve::kGamma, 1};
  if (!ParseNumber(response)) {
    camera.Refuse("response",
                  fmt::format("is {}, not srgb, linear or a gamma such as 2.2", Quoted(response)));
  }
  return {Response::Curve::kGamma,
          static_cast<float>(*camera.Number("response", 1, 4, "the decoding gamma: 2.2, not 0.45"))};
}

void ReadGeometry(const Settings& camera, Rig& rig) {
  if (HasAllOrNone(camera, {"width", "height"})) {
    rig.size = {*camera.Integer("width", 1, kMaxPictureSide), *camera.Integer("height", 1, kMaxPictureSide)};
    ReadValueOf(camera, "width", [&] { CheckPictureSize(rig.size.width, rig.size.height); });
  }
  if (HasAllOrNone(camera, {"fx", "fy", "cx", "cy"})) {
    const cv::Size bounds = rig.size.empty() ? cv::Size(kMaxPictureSide, kMaxPictureSide) : rig.size;
    constexpr std::string_view kFocalHint = "in pixels, not millimetres";
    constexpr std::string_view kCentreHint = "the principal point lies inside the picture";
    rig.intrinsics = Intrinsics{.fx = *camera.Number("fx", kMinFocalLength, kMaxFocalLength, kFocalHint),
                                .fy = *camera.Number("fy", kMinFocalLength, kMaxFocalLength, kFocalHint),
                                .cx = *camera.Number("cx", 0, bounds.width, kCentreHint),
                                .cy = *camera.Number("cy", 0, bounds.height, kCentreHint)};
  }
  rig.baseline_m = camera.Number("baseline", kMinBaseline, kMaxBaseline, "metres between the two lenses");
}

void ReadCalibrationKeys(const Settings& camera, RigFile& result) {
  if (!camera.Has("calibration")) {
    for (const std::string_view key : {"calibration_unit", "calibration_size"}) {
      if (camera.Has(key)) camera.Refuse(key, "means nothing without camera.calibration");
    }
    return;
  }
  if (camera.Has("fx")) camera.Refuse("fx", "and camera.calibration both describe the lens; keep one");
  if (camera.Has("baseline") && camera.Has("calibration_unit")) {
    camera.Refuse("calibration_unit", "and camera.baseline both fix the scale; keep one");
  }
  const std::vector<std::filesystem::path> files = camera.Paths("calibration");
  result.named_files.insert(result.named_files.end(), files.begin(), files.end());
  result.calibration = ReadValueOf(camera, "calibration", [&] { return ReadCalibration(files); });
  result.metres_per_calibration_unit =
      camera.Number("calibration_unit", 1e-4, 1, "metres: 0.025 for squares of 25 mm");
  if (camera.Has("calibration_size")) {
    const std::vector<double> size = camera.Numbers("calibration_size", 1, kMaxPictureSide);
    if (size.size() != 2) camera.Refuse("calibration_size", "must be [width, height]");
    result.calibration_size = cv::Size(cvRound(size[0]), cvRound(size[1]));
  }
}

CaptureSettings ReadCaptureSettings(const Settings& camera) {
  CaptureSettings capture;
  if (const std::optional<int> format = camera.Choice("pixel_format", {"yuyv", "mjpeg"})) {
    capture.pixel_format = static_cast<PixelFormat>(*format);
  }
  if (const auto range = camera.Choice("yuv_range", {"limited", "full"}))
    capture.yuv.full_range = *range == 1;
  if (const auto matrix = camera.Choice("yuv_matrix", {"bt601", "bt709"})) capture.yuv.bt709 = *matrix == 1;
  capture.exposure_ms = camera.Number("exposure", 0.1, 10'000, "milliseconds");
  capture.gain = camera.Integer("gain", 0, 65535);
  capture.automatic_white_balance = Lowercased(camera.Text("white_balance").value_or("")) == "auto";
  if (!capture.automatic_white_balance)
    capture.white_balance_kelvin = camera.Integer("white_balance", 1000, 20'000);
  return capture;
}

void ReadTrust(const Settings& camera, RigFile& result) {
  result.trust.verify = camera.Flag("verify_certificate").value_or(true);
  const std::optional<std::filesystem::path> certificate = camera.Path("certificate");
  if (!certificate) return;
  if (!result.trust.verify) camera.Refuse("certificate", "means nothing with verify_certificate: false");
  const std::string text =
      ReadValueOf(camera, "certificate", [&] { return ReadFile(*certificate, kMebibyte); });
  if (text.find("BEGIN CERTIFICATE") == std::string::npos) camera.Refuse("certificate", "is not in PEM form");
  result.trust.certificate = result.named_files.emplace_back(*certificate);
}

void ReadCamera(const Settings& file, RigFile& result) {
  const Settings camera = file.Section("camera", {"width",
                                                  "height",
                                                  "fx",
                                                  "fy",
                                                  "cx",
                                                  "cy",
                                                  "baseline",
                                                  "response",
                                                  "fps",
                                                  "start_time",
                                                  "calibration",
                                                  "calibration_unit",
                                                  "calibration_size",
                                                  "rectified",
                                                  "layout",
                                                  "swap_eyes",
                                                  "pixel_format",
                                                  "yuv_range",
                                                  "yuv_matrix",
                                                  "certificate",
                                                  "verify_certificate",
                                                  "exposure",
                                                  "gain",
                                                  "white_balance"});
  ReadGeometry(camera, result.rig);
  ReadCalibrationKeys(camera, result);
  result.rectified = camera.Flag("rectified");
  if (result.rectified == false && !result.calibration) {
    camera.Refuse("rectified", "is false, so camera.calibration must say how to rectify");
  }
  if (const std::optional<int> layout = camera.Choice("layout", {"single", "side_by_side"})) {
    result.layout = static_cast<EyeLayout>(*layout);
  }
  result.swap_eyes = camera.Flag("swap_eyes");
  result.capture = ReadCaptureSettings(camera);
  ReadTrust(camera, result);
  result.rig.response = ReadResponse(camera);
  result.rig.fps = camera.Number("fps", kMinFps, kMaxFps);
  if (const std::optional<std::string> start = camera.Text("start_time")) {
    result.start_time = ReadValueOf(camera, "start_time", [&] { return ParseUtcTime(*start); });
  }
}

std::optional<ReferencePatch> ReadGreyCard(const Settings& scene) {
  const Settings::Words keys = {"x", "y", "width", "height", "albedo"};
  const Settings card = scene.Section("grey_card", keys);
  if (!HasAllOrNone(card, keys)) return std::nullopt;
  ReferencePatch patch;
  patch.region = {*card.Integer("x", 0, kMaxPictureSide), *card.Integer("y", 0, kMaxPictureSide),
                  *card.Integer("width", 1, kMaxPictureSide), *card.Integer("height", 1, kMaxPictureSide)};
  const std::vector<double> albedo = card.Numbers("albedo", 0.01, 1);
  if (albedo.size() != 1 && albedo.size() != 3)
    card.Refuse("albedo", "must be one number or [red, green, blue]");
  for (size_t channel = 0; channel < 3; ++channel) {
    patch.albedo[channel] = static_cast<float>(albedo[channel % albedo.size()]);
  }
  return patch;
}

void ReadScene(const Settings& file, RigFile& result) {
  Rig& rig = result.rig;
  const Settings scene = file.Section("scene", {"grey_card", "ignore"});
  rig.reference_patch = ReadGreyCard(scene);
  if (const std::optional<std::filesystem::path> mask = scene.Path("ignore")) {
    result.named_files.push_back(*mask);
    const cv::Mat3b picture = ReadValueOf(scene, "ignore", [&] { return ReadPicture(*mask); });
    cv::Mat1b grey;
    cv::cvtColor(picture, grey, cv::COLOR_BGR2GRAY);
    rig.ignore = grey > 127;
    if (cv::countNonZero(rig.ignore) == 0 && cv::countNonZero(grey) > 0) {
      scene.Refuse("ignore", "has only dark pixels; paint what is to be ignored white");
    }
    if (cv::countNonZero(~rig.ignore) == 0) {
      scene.Refuse("ignore", "is all white, so nothing is left to look at; paint what counts black");
    }
  }
}

}  // namespace

RigFile ReadRigFile(const std::filesystem::path& path) {
  const Settings file = Settings::Load(path, {"format", "site", "camera", "pose", "scene"});
  if (file.Integer("format", 1, std::numeric_limits<int>::max()) > kRecordingFormat) {
    file.Refuse("format", fmt::format("is newer than this release, which reads format {}", kRecordingFormat));
  }
  RigFile result;
  result.path = path;
  ReadSite(file, result.rig);
  ReadCamera(file, result);
  result.rig.pose = ReadPose(file);
  ReadScene(file, result);
  return result;
}

}  // namespace gnomon
