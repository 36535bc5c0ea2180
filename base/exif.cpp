#include "base/exif.h"

#include <fmt/core.h>
#include <libexif/exif-data.h>

#include <algorithm>
#include <memory>
#include <opencv2/core.hpp>

#include "base/text.h"

namespace gnomon {
namespace {

class ExifTags {
 public:
  explicit ExifTags(std::string_view bytes) {
    exif_data_unset_option(data_.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);  // It would make tags up.
    exif_data_load_data(data_.get(), reinterpret_cast<const unsigned char*>(bytes.data()),
                        static_cast<unsigned>(bytes.size()));
  }

  std::optional<double> Number(ExifIfd folder, int tag, size_t index = 0) const {
    const ExifEntry* entry = Find(folder, tag);
    const size_t bytes = entry != nullptr ? exif_format_get_size(entry->format) : 0;
    if (bytes == 0 || entry->size < (index + 1) * bytes) return std::nullopt;
    const unsigned char* value = entry->data + index * bytes;
    const ExifByteOrder order = exif_data_get_byte_order(data_.get());
    if (entry->format == EXIF_FORMAT_BYTE) return *value;
    if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(value, order);
    if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(value, order);
    if (entry->format != EXIF_FORMAT_RATIONAL) return std::nullopt;
    const ExifRational fraction = exif_get_rational(value, order);
    if (fraction.denominator == 0) return std::nullopt;
    return static_cast<double>(fraction.numerator) / fraction.denominator;
  }

  /// A setting of the camera, which writes 0 for one that it does not know.
  std::optional<double> Setting(int tag, double most) const {
    const std::optional<double> value = Number(EXIF_IFD_EXIF, tag);
    return value > 0 && value <= most ? value : std::nullopt;
  }

  /// Degrees or hours, from the three numbers that GPS has for them.
  std::optional<double> Sexagesimal(int tag) const {
    const std::optional<double> whole = Number(EXIF_IFD_GPS, tag);
    if (!whole) return std::nullopt;
    return *whole + Number(EXIF_IFD_GPS, tag, 1).value_or(0) / 60 +
           Number(EXIF_IFD_GPS, tag, 2).value_or(0) / 3600;
  }

  std::string Text(ExifIfd folder, int tag) const {
    const ExifEntry* entry = Find(folder, tag);
    if (entry == nullptr || entry->format != EXIF_FORMAT_ASCII) return {};
    return std::string(
        Trimmed(std::string(entry->data, std::find(entry->data, entry->data + entry->size, 0)), " :"));
  }

 private:
  const ExifEntry* Find(ExifIfd folder, int tag) const {
    return exif_content_get_entry(data_->ifd[folder], static_cast<ExifTag>(tag));
  }

  std::unique_ptr<ExifData, decltype(&exif_data_unref)> data_{exif_data_new(), &exif_data_unref};
};

void ReadExifPlace(const ExifTags& tags, Exif& exif) {
  const std::optional<double> latitude = tags.Sexagesimal(EXIF_TAG_GPS_LATITUDE);
  const std::optional<double> longitude = tags.Sexagesimal(EXIF_TAG_GPS_LONGITUDE);
  const std::string north = tags.Text(EXIF_IFD_GPS, EXIF_TAG_GPS_LATITUDE_REF);
  const std::string east = tags.Text(EXIF_IFD_GPS, EXIF_TAG_GPS_LONGITUDE_REF);
  // Without a fix, cameras write zeros.
  if (!latitude || !longitude || north.empty() || east.empty() || *latitude > 90 || *longitude > 180 ||
      *latitude + *longitude == 0) {
    return;
  }
  exif.latitude_deg = north == "S" ? -*latitude : *latitude;
  exif.longitude_deg = east == "W" ? -*longitude : *longitude;
  const bool is_below_sea = tags.Number(EXIF_IFD_GPS, EXIF_TAG_GPS_ALTITUDE_REF) == 1;
  const std::optional<double> altitude = tags.Number(EXIF_IFD_GPS, EXIF_TAG_GPS_ALTITUDE);
  if (altitude && *altitude <= (is_below_sea ? 500 : 9000))
    exif.altitude_m = is_below_sea ? -*altitude : *altitude;
}

// The camera's own clock comes first, since that of GPS is the time of its last fix.
std::string ExifTime(const ExifTags& tags) {
  constexpr size_t kDateLength = 10;
  std::string time = tags.Text(EXIF_IFD_EXIF, EXIF_TAG_DATE_TIME_ORIGINAL);
  const std::string zone = tags.Text(EXIF_IFD_EXIF, EXIF_TAG_OFFSET_TIME_ORIGINAL);
  if (time.size() > kDateLength && !zone.empty()) {
    time += zone;
  } else {
    time = tags.Text(EXIF_IFD_GPS, EXIF_TAG_GPS_DATE_STAMP);
    const std::optional<double> hours = tags.Sexagesimal(EXIF_TAG_GPS_TIME_STAMP);
    if (time.size() != kDateLength || !hours || *hours >= 24) return {};
    const int seconds = std::min(cvRound(*hours * 3600), 86399);
    time += fmt::format(" {:02}:{:02}:{:02}Z", seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
  std::replace(time.begin(), time.begin() + kDateLength, ':', '-');
  return time;
}

}  // namespace

Exif ReadExif(std::string_view bytes) {
  const ExifTags tags(bytes);
  Exif exif;
  exif.orientation =
      cv::saturate_cast<std::uint8_t>(tags.Number(EXIF_IFD_0, EXIF_TAG_ORIENTATION).value_or(1));
  exif.size = cv::Size2d(tags.Setting(EXIF_TAG_PIXEL_X_DIMENSION, 1e5).value_or(0),
                         tags.Setting(EXIF_TAG_PIXEL_Y_DIMENSION, 1e5).value_or(0));
  exif.focal_length_35mm = tags.Setting(EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM, 5000);
  const std::optional<double> focal_mm = tags.Setting(EXIF_TAG_FOCAL_LENGTH, 5000);
  if (const std::optional<double> pixels = tags.Setting(EXIF_TAG_FOCAL_PLANE_X_RESOLUTION, 1e6);
      pixels && focal_mm) {
    constexpr double kMillimetresOfUnit[] = {25.4, 25.4, 25.4, 10, 1};
    const double unit = tags.Setting(EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT, 4).value_or(2);
    exif.focal_length_px = *focal_mm * *pixels / kMillimetresOfUnit[static_cast<int>(unit)];
  }
  if (const std::optional<double> seconds = tags.Setting(EXIF_TAG_EXPOSURE_TIME, 3600)) {
    const double f_number = tags.Setting(EXIF_TAG_FNUMBER, 256).value_or(1);
    exif.exposure =
        *seconds * tags.Setting(EXIF_TAG_ISO_SPEED_RATINGS, 1e7).value_or(100) / (f_number * f_number);
  }
  ReadExifPlace(tags, exif);
  exif.time = ExifTime(tags);
  return exif;
}

cv::Mat3b Upright(const cv::Mat3b& picture, int orientation) {
  if (orientation < 2 || orientation > 8) return picture;
  // Orientations 5 to 8 are 1 to 4 of the transposed picture.
  constexpr int kFlips[] = {1, -1, 0};  // Left for right, both, top for bottom.
  cv::Mat3b upright = orientation > 4 ? cv::Mat3b(picture.t()) : picture.clone();
  if (orientation != 5) cv::flip(upright, upright, kFlips[(orientation - 2) % 4]);
  return upright;
}

}  // namespace gnomon
