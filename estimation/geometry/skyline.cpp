#include "estimation/geometry/skyline.h"

#include <algorithm>
#include <vector>

#include "estimation/geometry/solver_options.h"

namespace gnomon {
namespace {

bool IsBlueSky(const cv::Vec3b& bgr) {
  return bgr[0] > std::max(kSkyline.darkest_blue_level, bgr[2] + kSkyline.least_blue_over_red_levels);
}

bool IsWhiteSky(const cv::Vec3b& bgr) {
  return std::min({bgr[0], bgr[1], bgr[2]}) > kSkyline.darkest_white_level;
}

/// Follows a column down from the top for as long as it is sky.
std::optional<SkylineDip> EndOfSky(const cv::Mat3b& picture, const cv::Mat1b& ignore, int x) {
  SkylineDip end;
  int count = 0;
  std::optional<int> last_blue;
  for (int sample = 0; sample < kSkyline.samples_per_side; ++sample) {
    const cv::Point pixel(x, (2 * sample + 1) * picture.rows / (2 * kSkyline.samples_per_side));
    if (!ignore.empty() && ignore(pixel) != 0) continue;
    const cv::Vec3b& bgr = picture(pixel);
    if (!(IsBlueSky(bgr) || IsWhiteSky(bgr)) ||
        std::abs(bgr[0] - last_blue.value_or(bgr[0])) > kSkyline.greatest_step_levels)
      break;
    last_blue = bgr[0];
    end = {pixel, end.is_blue || IsBlueSky(bgr)};
    ++count;
  }
  return count >= kSkyline.fewest_samples ? std::optional(end) : std::nullopt;
}

}  // namespace

std::optional<SkylineDip> FindSkylineDip(const cv::Mat3b& picture, const cv::Mat1b& ignore) {
  std::vector<SkylineDip> ends;
  for (int column = 0; column < kSkyline.samples_per_side; ++column) {
    if (const auto end =
            EndOfSky(picture, ignore, (2 * column + 1) * picture.cols / (2 * kSkyline.samples_per_side)))
      ends.push_back(*end);
  }
  if (std::ssize(ends) < kSkyline.fewest_columns) return std::nullopt;
  // In a few columns the sky may run on into a white wall or a lorry.
  const auto low = ends.begin() + std::ssize(ends) * 9 / 10;
  std::ranges::nth_element(ends, low, {}, [](const SkylineDip& end) { return end.pixel.y; });
  return SkylineDip{low->pixel, 2 * std::ranges::count(ends, true, &SkylineDip::is_blue) > std::ssize(ends)};
}

}  // namespace gnomon
