#include "render/real/look.h"

#include <algorithm>
#include <opencv2/core.hpp>

namespace gnomon::render {
namespace {

constexpr int kPatchSide = 8;
constexpr int kClippedLevel = 250;

float Quantile(std::vector<float>& values, float share) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<float>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

/// The step between samples that gives about `count` of them in an area.
int StrideFor(cv::Size size, double count) {
  return std::max(1, static_cast<int>(std::sqrt(size.area() / count)));
}

using Patch = Eigen::Array<float, kPatchSide, kPatchSide>;

/// Mean products of a patch's deviations.
struct Moments {
  float grey = 0;
  float colour = 0;
  float neighbours = 0;  ///< Of the grey in pixels side by side.

  float total() const { return grey + colour; }
};

Moments MomentsOf(const std::array<Patch, 3>& channels) {
  const Patch grey = (channels[0] + channels[1] + channels[2]) / 3;
  Moments moments;
  for (const Patch& channel : channels) moments.colour += (channel - grey).square().mean() / 2;
  moments.grey = std::max(grey.square().mean() - moments.colour / 3, 0.0F);
  moments.neighbours = (grey.leftCols<kPatchSide - 1>() * grey.rightCols<kPatchSide - 1>()).mean() /
                       std::max(grey.square().mean(), 1e-6F) * moments.grey;
  return moments;
}

std::array<Patch, 3> PatchAt(const cv::Mat3b& picture, cv::Point corner) {
  std::array<Patch, 3> channels;
  for (int row = 0; row < kPatchSide; ++row) {
    for (int column = 0; column < kPatchSide; ++column) {
      for (int c = 0; c < 3; ++c)
        channels[static_cast<std::size_t>(c)](row, column) = picture(corner.y + row, corner.x + column)[c];
    }
  }
  return channels;
}

/// Nothing for a patch that is clipped, and so shows no noise.
std::optional<Moments> NoiseOfPatch(const cv::Mat3b& now, const cv::Mat3b& before, cv::Point corner) {
  std::array<Patch, 3> patch = PatchAt(now, corner);
  if (patch[1].mean() > kClippedLevel) return std::nullopt;
  std::array<Patch, 3> change = before.empty() ? patch : PatchAt(before, corner);
  for (std::size_t c = 0; c < 3; ++c) {
    change[c] = (patch[c] - change[c]) / std::sqrt(2.0F);
    change[c] -= change[c].mean();
    patch[c] -= patch[c].mean();
  }
  // Noise is no more than all that varies within the patch, however the view has moved.
  const Moments within = MomentsOf(patch);
  const Moments between = before.empty() ? within : MomentsOf(change);
  return between.total() < 2 * within.total() ? between : within;
}

/// The variance of the slope across an edge that lies between a pixel and the next along `step`, if it is a
/// clear one that runs straight across.
std::optional<float> EdgeSpread(const cv::Mat3b& picture, cv::Point at, cv::Point step) {
  constexpr int kReach = 4;
  constexpr int kLeastContrast = 40;
  const auto level = [&](cv::Point pixel) { return int{picture(pixel)[1]}; };
  const int steepest = level(at + step) - level(at);
  if (std::abs(steepest) < kLeastContrast / 5) return std::nullopt;
  const cv::Point along(step.y, step.x);
  if (std::abs(level(at + along) + level(at + step + along) - level(at - along) - level(at + step - along)) >
      2 * std::abs(steepest))
    return std::nullopt;
  Eigen::Array3f sums(1, 0, 0);  // Of the slopes times 1, the offset and its square.
  for (const int way : {-1, 1}) {
    for (int offset = way; std::abs(offset) <= kReach; offset += way) {
      const float slope = static_cast<float>(level(at + step * (offset + 1)) - level(at + step * offset)) /
                          static_cast<float>(steepest);
      if (slope > 1) return std::nullopt;
      if (slope < 0.04F) break;  // The edge has ended.
      sums += slope * Eigen::Array3i(1, offset, offset * offset).cast<float>();
    }
  }
  if (sums[0] * static_cast<float>(std::abs(steepest)) < kLeastContrast) return std::nullopt;
  return sums[2] / sums[0] - sums[1] * sums[1] / (sums[0] * sums[0]);
}

Rgb LightAtQuantile(std::array<std::vector<float>, 3>& levels, float share, const Response& response) {
  Rgb light;
  for (int c = 0; c < 3; ++c)
    light[c] = response.Decode(Quantile(levels[static_cast<std::size_t>(2 - c)], share) / 255);
  return light;
}

void AddLevels(const cv::Vec3b& pixel, std::array<std::vector<float>, 3>& levels) {
  for (int c = 0; c < 3; ++c) levels[static_cast<std::size_t>(c)].push_back(pixel[c]);
}

}  // namespace

Grain MeasureGrain(const cv::Mat3b& now, const cv::Mat3b& before, const cv::Mat1b& busy) {
  const int stride =
      std::max(StrideFor(now.size(), 200), kPatchSide + 1);  // Out of step with a codec's blocks.
  std::vector<Moments> patches;
  std::vector<float> totals;
  for (cv::Point corner; corner.y + kPatchSide <= now.rows; corner.y += stride) {
    for (corner.x = 0; corner.x + kPatchSide <= now.cols; corner.x += stride) {
      if (!busy.empty() && cv::countNonZero(busy({corner, cv::Size(kPatchSide, kPatchSide)})) > 0) continue;
      if (const std::optional<Moments> patch = NoiseOfPatch(now, before, corner)) {
        patches.push_back(*patch);
        totals.push_back(patch->total());
      }
    }
  }
  if (patches.empty()) return {};
  // Between frames, only what has moved is left out. One picture shows its noise in its plainest patches.
  constexpr float kUsualVariance = 4;
  const float most = before.empty() ? Quantile(totals, 0.15F) : 4 * Quantile(totals, 0.5F) + kUsualVariance;
  std::erase_if(patches, [&](const Moments& patch) { return patch.total() > most; });
  Eigen::Array3f mean = Eigen::Array3f::Zero();
  for (const Moments& patch : patches)
    mean += Eigen::Array3f(patch.grey, patch.colour, patch.neighbours) / static_cast<float>(patches.size());
  const float likeness = std::clamp(mean[2] / std::max(mean[0], 1e-6F), 1e-6F, 0.9F);
  return {std::sqrt(mean[0]), std::sqrt(mean[1]), 0.5F / std::sqrt(-std::log(likeness))};
}

std::optional<float> MeasureBlur(const cv::Mat3b& picture) {
  constexpr int kMargin = 6;
  constexpr std::size_t kFewestEdges = 20;
  constexpr float kRenderedSpread = 0.15F;  // Of the sharper edges that only the pixels' own squares blur.
  constexpr float kWidestPx = 1.5F;
  const int stride = std::max(picture.rows / 60, 1);
  std::vector<float> spreads;
  for (const cv::Point step : {cv::Point(1, 0), cv::Point(0, 1)}) {
    const cv::Point skip = step + cv::Point(step.y, step.x) * stride;
    for (cv::Point at(0, kMargin); at.y < picture.rows - kMargin; at.y += skip.y) {
      for (at.x = kMargin; at.x < picture.cols - kMargin; at.x += skip.x) {
        if (const std::optional<float> spread = EdgeSpread(picture, at, step)) spreads.push_back(*spread);
      }
    }
  }
  if (spreads.size() < kFewestEdges) return std::nullopt;
  return std::min(std::sqrt(std::max(Quantile(spreads, 0.3F) - kRenderedSpread, 0.0F)), kWidestPx);
}

Rgb MeasureBlack(const Shot& shot) {
  constexpr float kHighestBlack =
      40.0F / 255;  // A picture with nothing darker just has no black things in it.
  const int stride = StrideFor(shot.picture.size(), 20'000);
  std::array<std::vector<float>, 3> levels;
  for (int row = 0; row < shot.picture.rows; row += stride) {
    for (int column = 0; column < shot.picture.cols; column += stride)
      AddLevels(shot.picture(row, column), levels);
  }
  return LightAtQuantile(levels, 0.001F, shot.camera.response)
      .min(shot.camera.response.Decode(kHighestBlack));
}

std::optional<Rgb> MeasureClippedGround(const Shot& shot) {
  constexpr std::size_t kFewestPixels = 20;
  if (shot.sunlit.empty() || !shot.light.HasSun()) return std::nullopt;
  const int reach = std::max(shot.picture.rows / 80, 3);
  const int stride = StrideFor(shot.picture.size(), 40'000);
  const auto is_ground = [&](cv::Point pixel) { return shot.movers.empty() || shot.movers(pixel) == 0; };
  const auto is_clipped = [&](cv::Point pixel) {
    return shot.picture(pixel)[1] > kClippedLevel && shot.sunlit(pixel) > 128 && is_ground(pixel);
  };
  std::array<std::vector<float>, 3> levels;
  for (cv::Point at(0, reach); at.y < shot.picture.rows - reach; at.y += stride) {
    for (at.x = reach; at.x < shot.picture.cols - reach; at.x += stride) {
      if (shot.sunlit(at) > 0 || !is_ground(at) || shot.picture(at)[1] > kClippedLevel) continue;
      const std::array<cv::Point, 4> around = {{{reach, 0}, {-reach, 0}, {0, reach}, {0, -reach}}};
      if (std::ranges::any_of(around, [&](cv::Point offset) { return is_clipped(at + offset); }))
        AddLevels(shot.picture(at), levels);
    }
  }
  if (levels[0].size() < kFewestPixels) return std::nullopt;
  const cv::Vec3f glare = shot.camera.Veil(shot.picture);
  const Rgb veil(glare[2], glare[1], glare[0]);
  const SunAndSky& light = shot.light.irradiance;
  return veil + (LightAtQuantile(levels, 0.5F, shot.camera.response) - veil) *
                    light.OnLevelGround(shot.light.sun_in_world.z()) / (light.sky + 1e-6F);
}

}  // namespace gnomon::render
