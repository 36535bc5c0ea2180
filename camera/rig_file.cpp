#include "camera/rig_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <opencv2/imgproc.hpp>
#include <set>

#include "base/fail.h"
#include "base/picture_file.h"
#include "base/picture_size.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/utc_text.h"
#include "camera/limits.h"
#include "camera/tone/tone_keys.h"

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

// Latitude and longitude in one value, as a map gives them. Just one place to split it must make sense.
Site ReadCoordinates(const Settings& site) {
  if (site.Has("latitude") || site.Has("longitude"))
    site.Refuse("coordinates", "and latitude and longitude both give the place; keep one");
  constexpr size_t kLongestText = 100;
  const std::string text =
      fmt::format("{}", fmt::join(site.Texts("coordinates"), "; ")).substr(0, kLongestText);
  const std::string_view pair = Trimmed(text, "()@ ");
  std::set<std::pair<double, double>> places;
  for (size_t at = pair.find_first_of(" ,;"); at != std::string_view::npos;
       at = pair.find_first_of(" ,;", at + 1)) {
    for (const double latitude : ReadingsOf(pair.substr(0, at), Unit::kLatitude)) {
      for (const double longitude : ReadingsOf(pair.substr(at), Unit::kLongitude)) {
        if (std::abs(latitude) <= 90 && std::abs(longitude) <= 180) places.emplace(latitude, longitude);
      }
    }
  }
  if (places.size() != 1)
    site.Refuse("coordinates",
                fmt::format("is {}, not clearly a latitude and then a longitude, such as 57.0138, 9.9876",
                            Quoted(text)));
  return {.latitude_deg = places.begin()->first, .longitude_deg = places.begin()->second};
}

void ReadSite(const Settings& file, Rig& rig) {
  const Settings site =
      file.Section("site", {"latitude", "longitude", "coordinates", "altitude", "ground_albedo"},
                   {{"lat", "latitude"},
                    {"lon", "longitude"},
                    {"long", "longitude"},
                    {"lng", "longitude"},
                    {"alt", "altitude"},
                    {"elevation", "altitude"}});
  const double altitude =
      site.Number("altitude", -500, 9000, Unit::kMetres, "metres above the sea").value_or(0);
  if (site.Has("coordinates")) {
    rig.site = ReadCoordinates(site);
  } else if (HasAllOrNone(site, {"latitude", "longitude"})) {
    rig.site =
        Site{.latitude_deg = *site.Number("latitude", -90, 90, Unit::kLatitude, "swapped with longitude?"),
             .longitude_deg = *site.Number("longitude", -180, 180, Unit::kLongitude, "west is negative")};
  }
  if (rig.site) rig.site->altitude_m = altitude;
  if (const auto albedo = site.Number("ground_albedo", 0.01, 1, Unit::kShare, "a share, unless % follows"))
    rig.ground_albedo = static_cast<float>(*albedo);
}

PartialPose ReadPose(const Settings& file) {
  const Settings pose = file.Section("pose", {"heading", "pitch", "roll", "height"});
  return {.heading_deg = pose.Number("heading", -360, 360, Unit::kDegrees, "degrees clockwise from north"),
          .pitch_deg = pose.Number("pitch", -90, 90, Unit::kDegrees, "degrees, positive upwards"),
          .roll_deg = pose.Number("roll", -180, 180, Unit::kDegrees, "degrees"),
          .height_m = pose.Number("height", 0.01, 1000, Unit::kMetres, "metres above the ground")};
}

std::optional<StatedSun> ReadSun(const Settings& file) {
  const Settings sun = file.Section("sun", {"azimuth", "elevation"});
  if (!HasAllOrNone(sun, {"azimuth", "elevation"})) return std::nullopt;
  return StatedSun{*sun.Number("azimuth", -360, 360, Unit::kDegrees, "degrees clockwise from north"),
                   *sun.Number("elevation", -90, 90, Unit::kDegrees, "degrees above the horizon")};
}

// Of a lens that is described as on its data sheet.
std::optional<FocalLength> ReadNominalLens(const Settings& camera) {
  const auto millimetres = [&](std::string_view key) {
    return camera.Number(key, 0.5, 5000, Unit::kMillimetres, "millimetres");
  };
  if (camera.Has("focal_length") && !camera.Has("sensor_width")) {
    camera.Refuse("focal_length",
                  "needs camera.sensor_width; for a 35 mm equivalent, write focal_length_35mm");
  }
  if (HasAllOrNone(camera, {"focal_length", "sensor_width"})) {
    const double widths = *millimetres("focal_length") / *millimetres("sensor_width");
    return FocalLength{widths, widths, FocalLength::Unit::kPictureWidths};
  }
  if (const std::optional<double> equivalent = millimetres("focal_length_35mm"))
    return FocalLength::Equivalent(*equivalent);
  const std::optional<double> angle =
      camera.Number("field_of_view", 2, 160, Unit::kDegrees, "degrees across the picture");
  if (!angle) return std::nullopt;
  const double widths = 0.5 / std::tan(*angle * CV_PI / 360);
  return FocalLength{widths, widths, FocalLength::Unit::kPictureWidths};
}

void ReadLens(const Settings& camera, RigFile& result) {
  std::string_view given;
  for (const std::string_view key :
       {"calibration", "fx", "field_of_view", "focal_length", "focal_length_35mm"}) {
    if (!camera.Has(key)) continue;
    if (!given.empty())
      camera.Refuse(key, fmt::format("and camera.{} both describe the lens; keep one", given));
    given = key;
  }
  result.centred_lens = ReadNominalLens(camera);
  const auto focal = [&](std::string_view key) {
    return camera.Number(key, kMinFocalLength, kMaxFocalLength, Unit::kPixels,
                         "in pixels, not millimetres, for which there is camera.focal_length");
  };
  const std::optional<double> fx = focal("fx");
  const bool has_centre = HasAllOrNone(camera, {"cx", "cy"});
  if (!fx) {
    if (has_centre || camera.Has("fy")) camera.Refuse("fx", "is missing; fy, cx and cy go with it");
    return;
  }
  const double fy = focal("fy").value_or(*fx);
  if (!has_centre) {
    result.centred_lens = FocalLength{*fx, fy};
    return;
  }
  const cv::Size bounds =
      result.rig.size.empty() ? cv::Size(kMaxPictureSide, kMaxPictureSide) : result.rig.size;
  constexpr std::string_view kHint = "the principal point lies inside the picture";
  result.rig.intrinsics = Intrinsics{*fx, fy, *camera.Number("cx", 0, bounds.width, Unit::kPixels, kHint),
                                     *camera.Number("cy", 0, bounds.height, Unit::kPixels, kHint)};
}

void ReadGeometry(const Settings& camera, RigFile& result) {
  Rig& rig = result.rig;
  if (HasAllOrNone(camera, {"width", "height"})) {
    rig.size = {*camera.Integer("width", 1, kMaxPictureSide, Unit::kPixels),
                *camera.Integer("height", 1, kMaxPictureSide, Unit::kPixels)};
    ReadValueOf(camera, "width", [&] { CheckPictureSize(rig.size.width, rig.size.height); });
  }
  ReadLens(camera, result);
  rig.baseline_m =
      camera.Number("baseline", kMinBaseline, kMaxBaseline, Unit::kMetres, "metres between the two lenses");
}

void ReadCalibrationKeys(const Settings& camera, RigFile& result) {
  if (!camera.Has("calibration")) {
    for (const std::string_view key : {"calibration_unit", "calibration_size"}) {
      if (camera.Has(key)) camera.Refuse(key, "means nothing without camera.calibration");
    }
    return;
  }
  if (camera.Has("baseline") && camera.Has("calibration_unit")) {
    camera.Refuse("calibration_unit", "and camera.baseline both fix the scale; keep one");
  }
  const std::vector<std::filesystem::path> files = camera.Paths("calibration");
  result.named_files.insert(result.named_files.end(), files.begin(), files.end());
  result.calibration = ReadValueOf(camera, "calibration", [&] { return ReadCalibration(files); });
  result.metres_per_calibration_unit =
      camera.Number("calibration_unit", 1e-4, 1, Unit::kMetres, "metres: 0.025 for squares of 25 mm");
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
  capture.exposure_ms = camera.Number("exposure", 0.1, 10'000, Unit::kMilliseconds, "milliseconds");
  capture.gain = camera.Integer("gain", 0, 65535);
  capture.automatic_white_balance = Lowercased(camera.Text("white_balance").value_or("")) == "auto";
  if (!capture.automatic_white_balance)
    capture.white_balance_kelvin = camera.Integer("white_balance", 1000, 20'000, Unit::kKelvin);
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
  // clang-format off
  const Settings camera = file.Section("camera", {
      "width", "height", "fx", "fy", "cx", "cy", "field_of_view", "focal_length", "sensor_width",
      "focal_length_35mm", "baseline", "response", "fps", "start_time", "calibration", "calibration_unit",
      "calibration_size", "rectified", "layout", "swap_eyes", "pixel_format", "yuv_range", "yuv_matrix",
      "exposure", "gain", "white_balance", "certificate", "verify_certificate",
      "response_origin", "cube_output", "black_level", "glare", "vignetting"},
      {{"fov", "field_of_view"}, {"hfov", "field_of_view"}, {"frame_rate", "fps"}});
  // clang-format on
  ReadGeometry(camera, result);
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
  ReadToneKeys(camera, result);
  result.rig.fps = camera.Number("fps", kMinFps, kMaxFps, Unit::kHertz);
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
  const std::vector<double> albedo = card.Numbers("albedo", 0.01, 1, Unit::kShare);
  if (albedo.size() != 1 && albedo.size() != 3)
    card.Refuse("albedo", "must be one number or [red, green, blue]");
  for (size_t channel = 0; channel < 3; ++channel) {
    patch.albedo[channel] = static_cast<float>(albedo[channel % albedo.size()]);
  }
  return patch;
}

KnownLength ReadKnownLength(const Settings& entry, std::string_view from, std::string_view to) {
  const auto pixel = [&](std::string_view key) {
    const std::vector<double> place = entry.Numbers(key, 0, kMaxPictureSide, Unit::kPixels);
    if (place.size() != 2) entry.Refuse(key, "must be a pixel, as [x, y]");
    return cv::Point2d(place[0], place[1]);
  };
  if (!entry.Has("length")) entry.Refuse("length", "is missing; give it in metres");
  const KnownLength known{pixel(from), pixel(to),
                          *entry.Number("length", 0.01, 1000, Unit::kMetres, "metres"), from == "foot"};
  constexpr double kShortestPx = 5;  // A pixel's error is then a fifth of the scale.
  if (cv::norm(known.to_px - known.from_px) < kShortestPx)
    entry.Refuse(to, fmt::format("must lie at least {} pixels from `{}`", kShortestPx, from));
  if (known.is_height && known.to_px.y >= known.from_px.y)
    entry.Refuse(to, "must lie above `foot`; y counts down from the picture's top");
  return known;
}

void ReadScene(const Settings& file, RigFile& result) {
  Rig& rig = result.rig;
  const Settings scene =
      file.Section("scene", {"grey_card", "ignore", "heights", "distances"}, {{"gray_card", "grey_card"}});
  for (const Settings& entry : scene.Sections("heights", {"foot", "top", "length"}))
    rig.known_lengths.push_back(ReadKnownLength(entry, "foot", "top"));
  for (const Settings& entry : scene.Sections("distances", {"from", "to", "length"}))
    rig.known_lengths.push_back(ReadKnownLength(entry, "from", "to"));
  constexpr size_t kMostKnownLengths = 50;  // Each is weighed in every step of the camera's solver.
  if (rig.known_lengths.size() > kMostKnownLengths)
    file.Refuse("scene", fmt::format("has more than {} heights and distances", kMostKnownLengths));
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
  const Settings file = Settings::Load(path, {"format", "site", "camera", "pose", "sun", "scene"});
  if (file.Integer("format", 1, std::numeric_limits<int>::max()) > kRecordingFormat) {
    file.Refuse("format", fmt::format("is newer than this release, which reads format {}", kRecordingFormat));
  }
  RigFile result;
  result.path = path;
  ReadSite(file, result.rig);
  ReadCamera(file, result);
  result.rig.pose = ReadPose(file);
  result.rig.sun = ReadSun(file);
  ReadScene(file, result);
  return result;
}

}  // namespace gnomon
