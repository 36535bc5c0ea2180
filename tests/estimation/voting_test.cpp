#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "estimation/illumination/measurements/sky_shape.h"
#include "estimation/shadows/tint.h"

namespace gnomon {
namespace {

/// The darkening that a light causes, by the forward model.
ShadowSample SampleUnder(const Rgb& sky_share, const SkyShape& shape, const AmbientTerms& before,
                         const AmbientTerms& after) {
  const auto irradiance = [&](const AmbientTerms& at) -> Rgb {
    return sky_share * (shape.Shares() * at.sky_visibility).array() + at.bounce;
  };
  return {
      irradiance(after) / (irradiance(before) + 1 - sky_share), Rgb::Ones(), before, after, Rgb::Ones(), {}};
}

RC_GTEST_PROP(Voting, SampleInvertsTheForwardModel, ()) {
  const auto share = [] { return static_cast<float>(*rc::gen::inRange(5, 100)) / 100; };
  const Rgb sky_share(share(), share(), share());
  const SkyShape shape{Rgb::Constant(share() / 3), Rgb::Constant(share() / 3), Rgb::Constant(share() / 3)};
  const AmbientTerms before{{share(), share(), share(), share()}, Rgb::Constant(share() / 5)};
  const AmbientTerms after{before.sky_visibility * share(), before.bounce * share()};
  RC_ASSERT(SampleUnder(sky_share, shape, before, after).SkyShare(shape.Shares()).isApprox(sky_share, 1e-3F));
}

TEST(Voting, FindsShareAndCoronaDespiteAThirdOfWildVotes) {
  const Rgb sky_share = Rgb::Constant(0.2F);
  const SkyShape shape{Rgb::Constant(0.2F), Rgb::Constant(0.22F), Rgb::Constant(0.25F)};
  cv::RNG random(1);
  VotePool votes;
  IlluminationFilter filter;
  for (int frame = 0; frame < 40; ++frame) {
    std::vector<ShadowSample> samples;
    for (int i = 0; i < 30; ++i) {
      const float hidden = random.uniform(0.1F, 0.8F);
      ShadowSample sample = SampleUnder(
          sky_share, shape, {}, {{1 - hidden / 8, 1 - hidden / 2, 1 - hidden / 8, 1 - hidden}, Rgb::Zero()});
      sample.shadow_over_lit *= i % 3 == 0 ? random.uniform(1.6F, 4.0F) : random.uniform(0.95F, 1.05F);
      samples.push_back(sample);
    }
    const LightHistory now{.age = Seconds(0.5 * frame)};
    const Eigen::Array3f glows = filter.Mean(Quantity::kGlows);
    votes.Add(samples, now);
    const std::optional<Measurement> share = votes.Count(ShapeOf(glows, sky_share), now);
    if (!share) continue;
    filter.Update(*share, Seconds(0.5));
    filter.Update(
        MeasureSkyShape(glows, votes.ballots(), now, {Rgb::Ones(), share->value.exp()}, std::nullopt),
        Seconds(0.5));
  }
  EXPECT_TRUE(filter.Mean(Quantity::kSkyShare).exp().isApprox(sky_share, 0.02F));
  EXPECT_NEAR(filter.Mean(Quantity::kGlows)[2], 0.25, 0.04);
}

TEST(Voting, VotesAreCarriedAlongWithTheTrackedLight) {
  VotePool votes;
  votes.Add(std::vector(30, SampleUnder(Rgb::Constant(0.2F), {}, {}, {})), {});
  const Measurement share =
      votes.Count({}, {.age = Seconds(1), .tracked_log = Rgb::Constant(std::log(2.0F))}).value();
  EXPECT_TRUE(share.value.exp().isConstant(0.4F, 0.01F));
}

TEST(Voting, BlackClothLosesToFewerVotesThatASkyCanGive) {
  VotePool votes;
  votes.Add(std::vector(120, SampleUnder(Rgb::Constant(0.007F), {}, {}, {})), {});
  EXPECT_TRUE(votes.Count({}, {}).value().value.exp().isConstant(
      0.007F, 0.05F));  // As a camera that crushes shadows gives.
  votes.Add(std::vector(80, SampleUnder(Rgb::Constant(0.06F), {}, {}, {})), {});
  EXPECT_TRUE(votes.Count({}, {}).value().value.exp().isConstant(0.06F, 0.05F));
}

TEST(Voting, ScatteredVotesElectNothing) {
  cv::RNG random(1);
  std::vector<ShadowSample> samples(300);
  for (ShadowSample& sample : samples)
    sample = SampleUnder(Rgb::Constant(std::exp(random.uniform(-4.0F, 0.0F))), {}, {}, {});
  VotePool votes;
  votes.Add(samples, {});
  EXPECT_FALSE(votes.Count({}, {}));
}

TEST(Tint, UnknownGatePassesThePapersOwnLightButNotAWetPatch) {
  const Rgb paper =
      Rgb(0.065F, 0.135F, 0.231F).log();  // A shift at 144°, which its own gate of 90° ± 20° rejects.
  const Rgb wet = Rgb(0.56F, 0.55F, 0.54F).log();
  EXPECT_TRUE(ShadowTint().FitsClosely(paper, 0.02F));
  EXPECT_FALSE(ShadowTint().FitsClosely(wet, 0.02F));
  EXPECT_FALSE(ShadowTint(paper).FitsRoughly(wet, 0.02F));
}

}  // namespace
}  // namespace gnomon
