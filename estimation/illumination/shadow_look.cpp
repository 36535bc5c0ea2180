#include "estimation/illumination/shadow_look.h"

namespace gnomon {
namespace {

Rgb MedianOf(std::span<const ShadowSample> samples, Rgb ShadowSample::*member) {
  std::vector<float> values(samples.size());
  Rgb median;
  for (int channel = 0; channel < 3; ++channel) {
    std::ranges::transform(samples, values.begin(),
                           [&](const ShadowSample& sample) { return (sample.*member)[channel]; });
    median[channel] = std::max(1e-5F, Median(values));
  }
  return median;
}

}  // namespace

void ShadowLook::Learn(std::span<const ShadowSample> samples, const Rgb& sky_share, const Rgb& ground_level,
                       float blend) {
  const Rgb dimming_log = (MedianOf(samples, &ShadowSample::shadow_over_lit) / sky_share).log();
  const Rgb lit = MedianOf(samples, &ShadowSample::lit_radiance) / ground_level;
  dimming_log_ = dimming_log_.value_or(dimming_log) * (1 - blend) + dimming_log * blend;
  typical_lit_ = typical_lit_.value_or(lit) * (1 - blend) + lit * blend;
  voteless_ = {};
}

ShadowTint ShadowLook::Tint(const Rgb& sky_share) const {
  if (!dimming_log_ || voteless_ > kLabelling.voteless_until_new_tint) return {};
  return ShadowTint((sky_share.log() + *dimming_log_).min(-0.05F));
}

}  // namespace gnomon
