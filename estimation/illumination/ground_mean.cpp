#include "estimation/illumination/ground_mean.h"

#include "estimation/photometry/vignetting.h"

namespace gnomon {
namespace {

constexpr size_t kFewestReadings = 20;
constexpr int kCellsBetweenReadings = 3;

float Logit(float share) { return std::log(share / (1 - share)); }

/// The mean of radiances of which a share lies above `ceiling` and cannot be read. The upper half of the rest
/// is fitted with a logistic distribution, whose tail has a closed form.
float MeanBeyondClipping(std::span<float> radiances, float ceiling, float clipped_share) {
  float mean = 0;
  for (const float radiance : radiances) mean += std::min(radiance, ceiling) / ToFloat(radiances.size());
  if (clipped_share == 0) return mean;
  const float visible = std::max(0.02F, 1 - clipped_share);
  const float scale = (ceiling - std::min(ceiling, Quantile(radiances, 0.6F * visible))) /
                      (Logit(visible) - Logit(0.6F * visible));
  return mean - scale * std::log(visible);
}

}  // namespace

std::optional<GroundMean::Result> GroundMean::Measure(const ResponseTable& response,
                                                      const Background& background, const AlbedoMap& albedos,
                                                      const Rgb& level,
                                                      const std::optional<GroundCamera>& view) {
  for (std::vector<float>& radiances : radiances_) radiances.clear();
  std::vector<cv::Point> cells;
  phase_ = (phase_ + 1) % kCellsBetweenReadings;
  // From a mast, all ground may be far.
  const float least_disparity_px =
      view ? std::min(
                 view->depth_disparity() / kAlbedo.near_ground_m,
                 view->GroundDisparity(grid_.CentreOf({grid_.cells().width / 2, grid_.cells().height})) / 2)
           : 0;
  for (int row = 0; row < grid_.cells().height; ++row) {
    for (cv::Point cell((row + phase_) % kCellsBetweenReadings, row); cell.x < grid_.cells().width;
         cell.x += kCellsBetweenReadings) {
      if (albedos.open_cells()(cell) == 0 || albedos(cell).lighting != Lighting::kLit) continue;
      if (view && view->GroundDisparity(grid_.CentreOf(cell)) < least_disparity_px) continue;
      cells.push_back(cell);
      // A cloud's edge may have come since the cell's review. Clipped pixels must be read one by one.
      const Rgb radiance = albedos(cell).clipped
                               ? response.Radiance(background.Levels(grid_.PatchOf(cell).tl()))
                               : Rgb(albedos(cell).lit * level);
      for (size_t channel = 0; channel < 3; ++channel)
        radiances_[channel].push_back(radiance[static_cast<int>(channel)]);
    }
  }
  if (radiances_[1].size() < kFewestReadings) return std::nullopt;

  Result result{};
  const float ceiling = response.Radiance(Rgb::Constant(kClippedLevel)).minCoeff();
  const float falloff = MeanFalloff(vignetting_, grid_, cells);
  for (size_t channel = 0; channel < 3; ++channel) {
    std::vector<float>& radiances = radiances_[channel];
    const float clipped_share =
        ToFloat(std::ranges::count_if(radiances, [&](float radiance) { return radiance >= ceiling; })) /
        ToFloat(radiances.size());
    result.radiance[static_cast<int>(channel)] =
        std::max(1e-5F, MeanBeyondClipping(radiances, ceiling, clipped_share) / falloff);
    if (channel == 1) result.clipped_share = clipped_share;
  }
  return result;
}

}  // namespace gnomon
