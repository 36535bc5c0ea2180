#include "estimation/illumination/sampler.h"

namespace gnomon {
namespace {

constexpr size_t kFewestUmbraPixels = 6;
/// With this many pixels two deep in a shadow, those nearer its edge are not needed.
constexpr size_t kPlentyOfDeepPixels = 60;
constexpr size_t kMostPixelsTried = 500;
constexpr float kBlackLevel = 2.5F;

/// A pixel is explained if the sun's ray passes this near a caster.
constexpr float kMostClearanceM = 0.1F;
/// A voter from which the caster hides this much of the dome counts half: its volume is a guess.
constexpr float kDoubtfulOcclusion = 0.15F;

/// The rows above and below a voter may be this much brighter by noise. By this much more, they are the edge,
/// and the voter counts half: a twentieth of the sun there would be half as much again as the sky.
constexpr float kUmbraUnevenness = 1.25F;
constexpr float kDoubtfulEdge = 0.15F;

/// With no caster to explain it, a fainter darkening may be a thin cloud or a reflection that has gone.
constexpr float kFaintestUncastShadow = 0.68F;

/// What a walker takes from the middle of their shadow, for a caster that cannot be measured.
const AmbientTerms kTypicalShadow{SkyParts(0.94F, 0.85F, 0.94F, 0.6F), Rgb::Constant(0.004F)};

}  // namespace

void ShadowSampler::ListUmbra(const Difference& difference, const SamplingScene& scene) {
  umbra_.clear();
  const size_t stride = (scene.shadows.size() / kMostPixelsTried) | 1;
  for (size_t i = random_.next() % stride; i < scene.shadows.size(); i += stride) {
    const cv::Point pixel = scene.shadows[i];
    if (scene.labels.CountAround<1>(pixel, kShadow) == 9 &&
        scene.surfaces(difference.grid.CellOf(pixel)).kind == SurfaceKind::kGround) {
      umbra_.push_back(pixel);
    }
  }
  const auto shallow = std::partition(umbra_.begin(), umbra_.end(), [&](cv::Point pixel) {
    return scene.labels.CountAround<2>(pixel, kShadow) == 25;
  });
  if (static_cast<size_t>(shallow - umbra_.begin()) * stride >= kPlentyOfDeepPixels)
    umbra_.erase(shallow, umbra_.end());
}

std::optional<ShadowSample> ShadowSampler::Measure(const Difference& difference, const SamplingScene& scene,
                                                   cv::Point pixel) {
  // Shadows on the ground are foreshortened, so their edges are nearest above and below.
  const cv::Rect patch(pixel.x - 1, pixel.y, 3, 1);
  const cv::Point cell = difference.grid.CellOf(pixel);

  ShadowSample sample{};
  sample.pixel = pixel;
  sample.after = kTypicalShadow;
  if (scene.view && difference.background.has_depth()) {
    const std::optional<AmbientTerms> still =
        still_.At(cell, *scene.view, difference.background, scene.light, scene.ground_radiance);
    if (!still) return std::nullopt;
    sample.before = *still;
    sample.after = {still->sky_visibility.cwiseProduct(kTypicalShadow.sky_visibility),
                    still->bounce + kTypicalShadow.bounce};
  }
  if (scene.view && !scene.casters.casters.empty()) {
    const Eigen::Vector3f point = scene.view->PointAt(pixel, scene.view->GroundDisparity(pixel));
    const CasterAmbientTerms::Effect effect = casters_.At(point, sample.before);
    if (effect.sun_clearance_m > kMostClearanceM) return std::nullopt;
    sample.after = effect.ambience;
  }

  const Rgb now = difference.tone.Mean(difference.picture, patch);
  const Background::Patch lit = difference.background.Look(patch);
  sample.lit_radiance = lit.mean;
  sample.shadow_over_lit = now / sample.lit_radiance.max(1e-6F);
  if (scene.casters.casters.empty() && sample.shadow_over_lit.mean() > kFaintestUncastShadow)
    return std::nullopt;
  const Eigen::Array<bool, 3, 1> usable = !lit.clipped && now > difference.tone.Linear(kBlackLevel);
  const float occlusion = 1 - sample.after.sky_visibility[0] / sample.before.sky_visibility[0];
  const auto green_ratio = [&](int rows_down) {
    const cv::Rect row = patch + cv::Point(0, rows_down);
    return difference.tone.Mean(difference.picture, row)[1] /
           (difference.background.Look(row).mean[1] + 1e-6F);
  };
  const float edge =
      std::max(0.0F, std::max(green_ratio(-1), green_ratio(1)) / (sample.shadow_over_lit[1] + 1e-6F) -
                         kUmbraUnevenness);
  sample.weight = usable.cast<float>() /
                  ((1 + Square(occlusion / kDoubtfulOcclusion)) * (1 + Square(edge / kDoubtfulEdge)));
  return usable.any() ? std::optional(sample) : std::nullopt;
}

const std::vector<ShadowSample>& ShadowSampler::Draw(const Difference& difference, const SamplingScene& scene,
                                                     int count) {
  samples_.clear();
  ListUmbra(difference, scene);
  if (umbra_.size() < kFewestUmbraPixels) return samples_;
  if (scene.view) casters_.Load(scene.casters, *scene.view, scene.light, scene.ground_radiance);

  for (size_t i = 0; i < std::min(umbra_.size(), static_cast<size_t>(count)); ++i) {
    const cv::Point pixel = umbra_[random_.next() % umbra_.size()];
    if (const std::optional<ShadowSample> sample = Measure(difference, scene, pixel))
      samples_.push_back(*sample);
  }
  return samples_;
}

}  // namespace gnomon
