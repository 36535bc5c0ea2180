#include "estimation/geometry/skyline.h"

#include <algorithm>
#include <vector>

#include "estimation/background/background.h"
#include "estimation/geometry/solver_options.h"

namespace gnomon {
namespace {

bool IsBlueSky(const Rgb& levels) {
  return levels[2] > std::max(kSkyline.darkest_blue_level, levels[0] + kSkyline.least_blue_over_red_levels);
}

int PlaceOfSample(int sample, int side_px) {
  return (2 * sample + 1) * side_px / (2 * kSkyline.samples_per_side);
}

/// Follows a column down from the top for as long as it is sky.
std::optional<SkylineDip> EndOfSky(const Background& background, const cv::Mat1b& ignore, int column) {
  const cv::Size size = background.plane(0).size();
  SkylineDip end;
  int count = 0;
  float last_blue = 0;
  for (int row = 0; row < kSkyline.samples_per_side; ++row) {
    const cv::Point pixel(PlaceOfSample(column, size.width), PlaceOfSample(row, size.height));
    if (!ignore.empty() && ignore(pixel) != 0) continue;
    const Rgb levels = background.Levels(pixel);
    const bool is_sky = IsBlueSky(levels) || levels.minCoeff() > kSkyline.darkest_white_level;
    if (!is_sky || (count > 0 && std::abs(levels[2] - last_blue) > kSkyline.greatest_step_levels)) break;
    last_blue = levels[2];
    end = {pixel, end.is_blue || IsBlueSky(levels)};
    ++count;
  }
  return count >= kSkyline.fewest_samples ? std::optional(end) : std::nullopt;
}

}  // namespace

std::optional<SkylineDip> FindSkylineDip(const Background& background, const cv::Mat1b& ignore) {
  std::vector<SkylineDip> ends;
  for (int column = 0; column < kSkyline.samples_per_side; ++column) {
    if (const std::optional<SkylineDip> end = EndOfSky(background, ignore, column)) ends.push_back(*end);
  }
  if (std::ssize(ends) < kSkyline.fewest_columns) return std::nullopt;
  // In a few columns the sky may run on into a white wall or a lorry.
  const auto low = ends.begin() + std::ssize(ends) * 9 / 10;
  std::ranges::nth_element(ends, low, {}, [](const SkylineDip& end) { return end.pixel.y; });
  return SkylineDip{low->pixel, 2 * std::ranges::count(ends, true, &SkylineDip::is_blue) > std::ssize(ends)};
}

}  // namespace gnomon
