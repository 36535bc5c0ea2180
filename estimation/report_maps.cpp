#include "estimation/illumination/sunlit_map.h"
#include "estimation/report.h"
#include "estimation/shadows/mover_map.h"

namespace gnomon {
namespace {

/// Turns votes on the sky's share into votes on an irradiance, which is a function of a vote over the result.
VoteHistogram Rebin(const LogHistogram& votes, float share,
                    const std::function<float(float)>& irradiance_of_factor) {
  constexpr float kSpan = 4;  ///< Each way from the result.
  constexpr size_t kBins = 96;
  const float result = std::max(1e-6F, irradiance_of_factor(1));
  VoteHistogram histogram{result / kSpan, result * kSpan, std::vector<float>(kBins)};
  constexpr int kParts = 8;  ///< Each bin is spread evenly, so that the new bins show no comb.
  for (int part = 0; part < LogHistogram::kBins * kParts; ++part) {
    const float irradiance =
        irradiance_of_factor(std::exp(votes.LogValueAt((ToFloat(part) + 0.5F) / kParts)) / share);
    const float place = std::log(std::max(irradiance, 1e-9F) / histogram.lowest) / std::log(kSpan * kSpan);
    if (place >= 0 && place < 1)
      histogram.weights[static_cast<size_t>(place * kBins)] +=
          votes.bins()[static_cast<size_t>(part / kParts)] / kParts;
  }
  return histogram;
}

Eigen::Matrix3f WorldFromGround(const SceneState& scene) {
  const Eigen::AngleAxisf world_from_level(ToFloat(-Radians(scene.sun.LikeliestHeading())),
                                           Eigen::Vector3f::UnitZ());
  return world_from_level * scene.pose.LevelFromGround();
}

/// A map of the stabilized view as it lies in the frame.
cv::Mat InFrame(const cv::Mat& map, const FrameContext& context, double outside = 0) {
  return context.warp.Inverse().Map(map, outside);
}

}  // namespace

cv::Mat1b ShadowMaskOf(const FrameContext& context) {
  return InFrame(context.labelling.value().labels.MaskOf(kShadow), context);
}

SceneMaps MapsOf(const SceneState& scene, const FrameContext& context) {
  const Difference difference = scene.DifferenceOf(context);
  const Labels& labels = context.labelling.value().labels;
  return {context.warp.Inverse().Disparity(scene.background.Disparity()),
          InFrame(SunlitMap(difference, labels, scene), context, 255),
          InFrame(MoverMap(difference, context.labelling.value()), context), WorldFromGround(scene).col(2)};
}

Inspection InspectionOf(const SceneState& scene, const FrameContext& context) {
  Inspection inspection{.normals = {},
                        .candidates = InFrame(context.labelling.value().labels.MaskOf(kDarkened), context),
                        .shadows = ShadowMaskOf(context),
                        .sun_votes = {},
                        .sky_votes = {}};
  if (scene.background.has_depth()) {
    const Eigen::Matrix3f world_from_ground = WorldFromGround(scene);
    cv::Mat3f normals(scene.grid.picture());
    for (cv::Point cell; cell.y < scene.grid.cells().height; ++cell.y) {
      for (cell.x = 0; cell.x < scene.grid.cells().width; ++cell.x) {
        const Eigen::Vector3f normal = world_from_ground * scene.surfaces(cell).normal;
        normals(scene.grid.PixelsOf(cell)) = cv::Vec3f(normal.data());
      }
    }
    inspection.normals = InFrame(normals, context);
  }
  if (!scene.voted_at || !scene.HasLight() || scene.overcast) return inspection;

  const GroundLight ground = scene.Light();
  const SunAndSky light = SunAndSkyOf(scene).value_or(ground.Split(1));
  for (int channel = 0; channel < 3; ++channel) {
    const auto index = static_cast<size_t>(channel);
    const float share = ground.sky_share[channel];
    const LogHistogram& votes = scene.votes.histograms()[index];
    inspection.sky_votes[index] =
        Rebin(votes, share, [&](float factor) { return light.sky[channel] * factor; });
    inspection.sun_votes[index] = Rebin(votes, share, [&](float factor) {
      return light.sun[channel] * (1 - share * factor) / std::max(1e-3F, 1 - share);
    });
  }
  return inspection;
}

}  // namespace gnomon
