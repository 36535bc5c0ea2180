#include "base/picture_size.h"

#include "base/fail.h"

namespace gnomon {

void CheckPictureSize(std::int64_t width, std::int64_t height) {
  if (width <= 0 || height <= 0) Fail("a picture of {}x{} pixels is empty", width, height);
  if (width > kMaxPictureSide || height > kMaxPictureSide || width * height > kMaxPicturePixels) {
    Fail("a picture of {}x{} pixels is past the limit of {} a side and {} million in all", width, height,
         kMaxPictureSide, kMaxPicturePixels / 1'000'000);
  }
}

std::string SizeText(cv::Size size) { return fmt::format("{}x{}", size.width, size.height); }

}  // namespace gnomon
