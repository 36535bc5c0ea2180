#include "estimation/illumination/sampler.h"

namespace gnomon {
namespace {

constexpr size_t kMostPixelsTried = 500;
/// A patch that has lost this share of its light is plainly in shadow.
constexpr float kPlainDarkening = 0.8F;

/// Whether a cell's background is the sunlit ground that its albedo promises, or may be.
bool IsSunlit(const Difference& difference, const SamplingScene& scene, cv::Point cell) {
  const GroundPatch& patch = scene.albedos(cell);
  if (!patch.KnowsLit()) return true;
  const float seen = difference.background.Look(difference.grid.PatchOf(cell)).mean[1];
  return seen > std::exp(-kVoting.most_unlit_log) * patch.lit[1] * scene.ground_level[1];
}

std::vector<cv::Point> ListUmbra(const Difference& difference, const SamplingScene& scene, cv::RNG& random) {
  const Labelling& labelling = scene.labelling;
  std::vector<cv::Point> umbra;
  const size_t stride = (labelling.shadows.size() / kMostPixelsTried) | 1;
  for (size_t i = random.next() % stride; i < labelling.shadows.size(); i += stride) {
    const cv::Point pixel = labelling.shadows[i];
    const bool may_be_ground =
        scene.around == nullptr ||
        scene.around->surfaces(difference.grid.CellOf(pixel)).kind == SurfaceKind::kGround;
    if (may_be_ground && labelling.labels.CountAround<1>(pixel, kShadow) == 9 &&
        difference.background.HiddenFor(pixel, scene.age) < kVoting.longest_hidden)
      umbra.push_back(pixel);
  }
  const auto outer = std::partition(umbra.begin(), umbra.end(), [&](cv::Point pixel) {
    return labelling.labels.CountAround<2>(pixel, kShadow) == 25;
  });
  if (static_cast<size_t>(outer - umbra.begin()) * stride >= kVoting.plenty_of_inner_pixels)
    umbra.erase(outer, umbra.end());
  return umbra;
}

/// Reads the darkening of a sample whose geometry is filled in. False if no channel can vote.
bool ReadDarkening(const Difference& difference, ShadowSample& sample) {
  // Shadows on the ground are foreshortened, so their edges are nearest above and below.
  const cv::Rect patch(sample.pixel.x - 1, sample.pixel.y, 3, 1);
  const Rgb now = difference.response.Mean(difference.picture, patch);
  const Background::Patch lit = difference.background.Look(patch);
  sample.lit_radiance = lit.mean;
  sample.shadow_over_lit = now / sample.lit_radiance.max(1e-6F);
  const Eigen::Array<bool, 3, 1> usable =
      !lit.clipped && now > difference.response.Linear(kVoting.black_level);
  const float occlusion = 1 - sample.after.sky_visibility[0] / sample.before.sky_visibility[0];
  const auto green_ratio = [&](int rows_down) {
    const cv::Rect row = patch + cv::Point(0, rows_down);
    return difference.response.Mean(difference.picture, row)[1] /
           (difference.background.Look(row).mean[1] + 1e-6F);
  };
  const float edge =
      std::max(0.0F, std::max(green_ratio(-1), green_ratio(1)) / (sample.shadow_over_lit[1] + 1e-6F) -
                         kVoting.umbra_unevenness);
  sample.weight = usable.cast<float>() / ((1 + Square(occlusion / kVoting.doubtful_occlusion)) *
                                          (1 + Square(edge / kVoting.doubtful_edge)));
  return usable.any();
}

}  // namespace

std::vector<ShadowSample> DrawSamples(const Difference& difference, const SamplingScene& scene, size_t count,
                                      StillAmbientTerms& still, cv::RNG& random) {
  std::vector<ShadowSample> samples;
  const std::vector<cv::Point> umbra = ListUmbra(difference, scene, random);
  if (umbra.size() < kVoting.fewest_umbra_pixels) return samples;
  std::optional<CasterAmbientTerms> casters;
  if (scene.around != nullptr) casters.emplace(scene.casters, *scene.around);

  for (size_t i = 0; i < std::min(umbra.size(), count); ++i) {
    ShadowSample sample{};
    sample.pixel = umbra[random.next() % umbra.size()];
    const cv::Point cell = difference.grid.CellOf(sample.pixel);
    if (!IsSunlit(difference, scene, cell)) continue;
    if (casters) {
      const std::optional<AmbientTerms> before = still.At(cell, *scene.around);
      if (!before) continue;
      const GroundCamera& view = scene.around->view;
      const CasterAmbientTerms::Effect effect =
          casters->At(view.PointAt(sample.pixel, view.GroundDisparity(sample.pixel)), *before);
      if (effect.sun_clearance_m > kVoting.most_clearance_m) continue;
      sample.before = *before;
      sample.after = effect.ambient;
    } else {
      const int step_px = scene.labelling.ambient_step_px;
      const float left_log = scene.labelling.ambient_log(sample.pixel.y / step_px, sample.pixel.x / step_px);
      sample.after.sky_visibility *= std::clamp(std::exp(left_log), kVoting.least_ambient_by_look, 1.0F);
    }
    if (!ReadDarkening(difference, sample)) continue;
    // Where no caster vouches for it, a faint darkening is the likelier to be mislabelled.
    if (!casters)
      sample.weight *= Square(std::clamp((1 - sample.shadow_over_lit[1]) / kPlainDarkening, 0.1F, 1.0F));
    samples.push_back(sample);
  }
  return samples;
}

}  // namespace gnomon
