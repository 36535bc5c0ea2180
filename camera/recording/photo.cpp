#include "camera/recording/photo.h"

#include "base/exif.h"
#include "base/fail.h"
#include "base/log.h"
#include "base/picture_file.h"
#include "base/utc_text.h"
#include "camera/geometry.h"

namespace gnomon {
namespace {

std::optional<FocalLength> LensInExif(const Exif& exif, cv::Size picture) {
  // Editors keep the tags of a photo that they crop, and then its lens is no longer known.
  if (!exif.size.empty() && !HasSameShape(exif.size, picture) &&
      !HasSameShape({exif.size.height, exif.size.width}, picture)) {
    return std::nullopt;
  }
  if (exif.focal_length_35mm) return FocalLength::Equivalent(*exif.focal_length_35mm);
  if (!exif.focal_length_px || exif.size.empty()) return std::nullopt;
  const double diagonals = *exif.focal_length_px / std::hypot(exif.size.width, exif.size.height);
  return FocalLength{diagonals, diagonals, FocalLength::Unit::kPictureDiagonals};
}

}  // namespace

cv::Mat3b ReadPhoto(const std::filesystem::path& file) {
  const std::string bytes = ReadFile(file, kMaxPictureFileBytes);
  return At(file.string(), [&] { return Upright(DecodePicture(bytes), ReadExif(bytes).orientation); });
}

RigFile WithExif(RigFile rig_file, const std::filesystem::path& photo, cv::Size upright_size) {
  const Exif exif = ReadExif(ReadFile(photo, kMaxPictureFileBytes));
  Rig& rig = rig_file.rig;
  if (!rig.intrinsics && !rig_file.centred_lens && !rig_file.calibration && !rig.baseline_m)
    rig_file.centred_lens = LensInExif(exif, upright_size);
  if (!rig.site && exif.latitude_deg && exif.longitude_deg)
    rig.site = {*exif.latitude_deg, *exif.longitude_deg, exif.altitude_m.value_or(0)};
  if (!rig.site || rig_file.start_time) return rig_file;
  try {
    if (exif.time.empty()) Fail("it has no time with a zone");
    rig_file.start_time = ParseUtcTime(exif.time);
  } catch (const std::runtime_error& error) {
    LogWarning(fmt::format("{}: its EXIF cannot place the sun ({}); give camera.start_time in a rig",
                           photo.string(), error.what()));
  }
  return rig_file;
}

}  // namespace gnomon
