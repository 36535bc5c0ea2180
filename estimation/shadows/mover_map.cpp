#include "estimation/shadows/mover_map.h"

#include <opencv2/imgproc.hpp>

namespace gnomon {
namespace {

/// Labelling leaves an outline within this many pixels of its place.
constexpr int kOutlineSlackPx = 2;

void CloseGaps(const Difference& difference, const Labels& labels, const cv::Rect& box, cv::Mat1b& movers) {
  cv::Mat1b gaps;
  const int side = 2 * difference.grid.step() + 1;
  cv::morphologyEx(movers(box), gaps, cv::MORPH_BLACKHAT, cv::Mat::ones(side, side, CV_8U));
  std::vector<cv::Point> pixels;
  cv::findNonZero(gaps, pixels);
  for (cv::Point pixel : pixels) {
    pixel += box.tl();
    const bool differs = labels.Has(pixel, kChanged) || difference.Depth(pixel) == DepthChange::kNearer;
    if (differs && !labels.Has(pixel, kShadow)) movers(pixel) = 255;
  }
}

/// Moves the outlines by one pixel, to where the picture has changed half as much as it has just inside them.
/// They never move out onto what has only darkened, which may be a shadow.
void MoveOutlines(const Difference& difference, const cv::Rect& box, cv::Mat1b& movers) {
  constexpr float kClearChangeInNoises = 6;
  const auto change_at = [&](cv::Point pixel) -> Rgb {
    return LevelsOf(difference.picture(pixel)) - difference.background.Levels(pixel);
  };
  cv::Mat1b rim;
  cv::morphologyEx(movers(box), rim, cv::MORPH_GRADIENT, cv::getStructuringElement(cv::MORPH_CROSS, {3, 3}));
  std::vector<cv::Point> pixels;
  cv::findNonZero(rim, pixels);
  std::vector<cv::Point> flipped;
  for (cv::Point pixel : pixels) {
    pixel += box.tl();
    const cv::Rect around = cv::Rect(pixel.x - 1, pixel.y - 1, 3, 3) & box;
    // The change that this pixel would show, were it the neighbour that is least like its background.
    const Rgb behind = difference.background.Levels(pixel);
    Rgb full = Rgb::Zero();
    float strongest = 0;
    for (cv::Point other = around.tl(); other.y < around.br().y; ++other.y) {
      for (other.x = around.x; other.x < around.br().x; ++other.x) {
        const float change = movers(other) != 0 ? change_at(other).square().sum() : 0;
        if (change <= strongest) continue;
        strongest = change;
        full = LevelsOf(difference.picture(other)) - behind;
      }
    }
    if (strongest < Square(kClearChangeInNoises * difference.noise_levels)) continue;
    const float own = change_at(pixel).square().sum();
    const bool is_inside = movers(pixel) != 0;
    const bool is_mostly_mover =
        4 * own > full.square().sum() && own > Square(kClearChangeInNoises / 2 * difference.noise_levels);
    if (is_mostly_mover != is_inside && (is_inside || change_at(pixel).maxCoeff() > 0))
      flipped.push_back(pixel);
  }
  for (const cv::Point pixel : flipped) movers(pixel) ^= 255;
}

}  // namespace

cv::Mat1b MoverMap(const Difference& difference, const Labelling& labelling) {
  const Grid& grid = difference.grid;
  cv::Mat1b movers(grid.picture(), 0);
  for (const cv::Point pixel : labelling.movers)
    movers(pixel) = labelling.labels.Has(pixel, kMover) ? 255 : 0;
  cv::Mat near;
  cv::dilate(labelling.busy_cells, near, cv::Mat());
  std::vector<std::vector<cv::Point>> groups;
  cv::findContours(near, groups, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  for (const std::vector<cv::Point>& group : groups) {
    const cv::Rect box = grid.PixelsOf(cv::boundingRect(group));
    CloseGaps(difference, labelling.labels, box, movers);
    for (int step = 0; step < kOutlineSlackPx; ++step) MoveOutlines(difference, box, movers);
  }
  return movers;
}

}  // namespace gnomon
