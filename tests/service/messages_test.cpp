#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "base/atomic_file.h"
#include "base/file.h"
#include "camera/tone/tone_mapper.h"
#include "estimation/daylight/harmonics.h"
#include "service/server/estimate_message.h"
#include "service/server/frame_message.h"
#include "service/server/publishing/publication.h"
#include "service/server/push_source.h"
#include "service/server/scene_store.h"
#include "tests/service/support/fixtures.h"
#include "tests/service/support/pusher.h"
#include "tests/service/support/samples.h"

namespace gnomon {
namespace {

using ::testing::HasSubstr;

TEST(EstimateMessage, WhatIsUnknownIsAbsent) {
  EXPECT_EQ(ToJson(ToMessage(Estimate())), R"({"frame":"0","status":"WAITING","elapsed":"0s"})");
}

TEST(EstimateMessage, ASunOfZeroIsPrinted) {
  EXPECT_THAT(ToJson(ToMessage(SunnyEstimate(0))), HasSubstr(R"("irradiance":{"r":0,"g":0,"b":0})"));
}

TEST(EstimateMessage, SurvivesTheRoundTrip) {
  Estimate estimate = SunnyEstimate();
  estimate.warnings = {{Warning::Kind::kOverexposed, "Too bright."}};
  estimate.sky_shape = {Rgb::Constant(0.1F), Rgb::Constant(0.2F), Rgb::Constant(0.3F)};
  const v1::Estimate message = ToMessage(estimate);
  EXPECT_EQ(message.warnings(0).kind(), v1::Warning::OVEREXPOSED);
  EXPECT_EQ(message.sky().shape().corona().g(), 0.3F);
  EXPECT_EQ(ToJson(ToMessage(FromMessage(message))), ToJson(message));
}

TEST(EstimateMessage, AHeldLightIsStillMarkedWhenReadBack) {
  EXPECT_THAT(ToJson(ToMessage(FromMessage(Publication(SunnyEstimate(), true).message()))),
              HasSubstr("LIGHT_HELD"));
}

TEST(EstimateMessage, ThePublicIsNotToldALostCamerasAddress) {
  Estimate estimate;
  estimate.warnings = {{Warning::Kind::kCameraLost, "rtsp://camera.example.org/token: no frames are coming"}};
  const Publication publication(estimate, false);
  EXPECT_THAT(publication.message().warnings(0).sentence(), HasSubstr("token"));
  EXPECT_THAT(publication.public_json(), HasSubstr("CAMERA_LOST"));
  EXPECT_THAT(publication.public_json(), ::testing::Not(HasSubstr("token")));
}

TEST(EstimateMessage, AnEasternSunIsUpAndToTheRightOfACameraThatLooksNorth) {
  const v1::Sun sun = ToMessage(SunnyEstimate()).sun();
  EXPECT_TRUE(FromMessage(sun.direction_in_world()).isApprox(Eigen::Vector3f(0.866025F, 0, 0.5F), 1e-5F));
  EXPECT_TRUE(FromMessage(sun.direction_in_camera()).isApprox(Eigen::Vector3f(0.866025F, -0.5F, 0), 1e-5F));
}

TEST(EstimateMessage, RadiancesAndTheEncodedShadowFollowTheirFormulas) {
  const v1::Estimate message = ToMessage(SunnyEstimate());
  EXPECT_NEAR(message.sun().radiance().g(), 4 / 6.72040e-5, 1);
  EXPECT_NEAR(message.sky().radiance().g(), 0.159155, 1e-6);
  EXPECT_NEAR(message.shadow().g(), 0.2, 1e-6);
  EXPECT_NEAR(message.shadow_encoded().g(), 0.481157, 1e-5);
}

TEST(EstimateMessage, HarmonicsMatchTheTestVectorsOfTheContract) {
  struct Case {
    float sky_radiance, ground_radiance, c0, c2;
  };
  for (const Case& known :
       {Case{1, 1, 3.544908F, 0}, {1, 0, 1.772454F, 1.534990F}, {0, 1, 1.772454F, -1.534990F}}) {
    Estimate estimate = SunnyEstimate();
    estimate.light = {Rgb::Constant(100), Rgb::Constant(kPi * known.sky_radiance)};
    estimate.ground_radiance = Rgb::Constant(known.ground_radiance);
    const v1::Estimate message = ToMessage(estimate);
    ASSERT_EQ(message.harmonics_size(), 9);
    for (int i = 0; i < 9; ++i) {
      EXPECT_NEAR(message.harmonics(i).g(), i == 0 ? known.c0 : (i == 2 ? known.c2 : 0), 5e-3) << i;
    }
  }
}

TEST(EstimateMessage, ASkyTurnedToTheNorthOrEastMatchesTheOtherTestVectors) {
  const Harmonics above = AmbientHarmonics(Rgb::Constant(kPi), {}, Eigen::Vector3f::UnitZ(), Rgb::Zero());
  const Harmonics north = InOtherAxes(above, Eigen::Matrix3f{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}});
  const Harmonics east = InOtherAxes(above, Eigen::Matrix3f{{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}});
  EXPECT_NEAR(north[1][0], 1.534990, 5e-3);
  EXPECT_NEAR(east[3][0], 1.534990, 5e-3);
}

TEST(EstimateMessage, RelativeLightIsTheSameAtAnyExposure) {
  const v1::RelativeLight reference = ToMessage(SunnyEstimate()).relative();
  const Rgb level = FromMessage(reference.sun()) * 0.5F + FromMessage(reference.sky());
  EXPECT_NEAR((level * Rgb(0.2126F, 0.7152F, 0.0722F)).sum(), 1, 1e-5);
  EXPECT_TRUE(rc::check([&] {
    const float exposure = std::exp2(static_cast<float>(*rc::gen::inRange(-80, 80)) / 10);
    Estimate estimate = SunnyEstimate();
    estimate.light = {estimate.light->sun * exposure, estimate.light->sky * exposure};
    *estimate.ground_radiance *= exposure;
    const v1::RelativeLight relative = ToMessage(estimate).relative();
    RC_ASSERT(FromMessage(relative.sun()).isApprox(FromMessage(reference.sun())));
    RC_ASSERT(FromMessage(relative.sky()).isApprox(FromMessage(reference.sky())));
    RC_ASSERT(FromMessage(relative.ground()).isApprox(FromMessage(reference.ground())));
  }));
}

TEST(EstimateMessage, TotalDarknessHasNoRelativeLightAndNoNaN) {
  Estimate estimate = SunnyEstimate();
  estimate.light = SunAndSky();
  EXPECT_FALSE(ToMessage(estimate).has_relative());
  EXPECT_THAT(ToJson(ToMessage(estimate)), ::testing::Not(HasSubstr("NaN")));
}

TEST(FrameMessage, TheSimpleResponseFollowsTheCameraModelAndTheRigKeepsItsOwn) {
  Rig rig = StereoRig({33, 17});
  rig.response = Response::Table({0, 0.2F, 1});
  rig.response_origin = ResponseOrigin::kMeasured;
  SceneMaps maps;
  EXPECT_EQ(ToMessage(rig, NoiseFrame(rig.size), maps).rig().response().curve(), v1::Response::SRGB);
  maps.camera.response = Response::Gamma(2.8F);
  const v1::Rig message = ToMessage(rig, NoiseFrame(rig.size), maps).rig();
  EXPECT_EQ(message.response().gamma(), 2.8F);
  EXPECT_EQ(FromMessage(message).response, rig.response);
  EXPECT_EQ(FromMessage(message).response_origin, ResponseOrigin::kMeasured);
  EXPECT_FALSE(FromMessage(message).glare);
}

TEST(PushedFrame, OfSixteenBitsGoesThroughTheRigsHdrCurve) {
  Rig rig;
  rig.size = {8, 4};
  PushSource source(rig, std::make_shared<ToneMapper>(Transfer::kPq));
  const auto grey = cv::saturate_cast<ushort>(65535 * bt2100::Encode(Transfer::kPq, 0.18F));
  v1::PushedFrame message;
  *message.mutable_picture() = ImageToMessage(cv::Mat3w(rig.size, cv::Vec3w::all(grey)));
  source.Push(message);
  EXPECT_EQ(std::get<Frame>(source.Read({})).left(0, 0), cv::Vec3b::all(118));
}

TEST(FrameMessage, KeepsEveryPixelAndTheWholeRig) {
  Snapshot sent;
  sent.rig = StereoRig({33, 17});
  sent.rig.response = {Response::Curve::kGamma, 2.2F};
  sent.rig.response_origin = ResponseOrigin::kTagged;
  sent.rig.glare = 0;
  sent.rig.vignetting = 0.1F;
  sent.maps.camera = {sent.rig.response, 0.02F, 0.1F};
  sent.rig.fps = 12.5;
  sent.rig.site = {57.0138, -9.9876, 20};
  sent.rig.ground_albedo = 0.21F;
  sent.rig.pose.pitch_deg = -15.123456789;
  sent.rig.sun = {200.5, 31};
  sent.rig.known_lengths = {{{9, 12}, {10, 1.5}, 1.8, true}};
  sent.rig.reference_patch = {{1, 2, 3, 4}, {0.1F, 0.2F, 0.3F}};
  sent.rig.ignore = cv::Mat1b(sent.rig.size, 7);
  sent.frame = NoiseFrame(sent.rig.size);
  sent.frame.left = NoiseFrame({40, 20}).left(cv::Rect({2, 1}, sent.rig.size));  // Its rows have gaps.
  sent.estimate = SunnyEstimate(1, std::chrono::milliseconds(1234));
  sent.maps.sunlit = cv::Mat1b(sent.rig.size, 200);
  sent.inspection.normals = cv::Mat3f(sent.rig.size, cv::Vec3f(0, 0.6F, 0.8F));
  sent.inspection.sky_votes[2] = {0.1F, 10, {1, 2, 3}};

  const Snapshot received = FromMessage(ToMessage(sent));
  EXPECT_EQ(ToMessage(received).SerializeAsString(), ToMessage(sent).SerializeAsString());
  EXPECT_TRUE(SamePixels(received.frame.left, sent.frame.left));
  EXPECT_TRUE(SamePixels(received.frame.disparity, sent.frame.disparity));
  EXPECT_TRUE(SamePixels(received.rig.ignore, sent.rig.ignore));
  EXPECT_TRUE(SamePixels(received.inspection.normals, sent.inspection.normals));
  EXPECT_TRUE(received.maps.movers.empty());
  EXPECT_EQ(received.frame.captured.elapsed, sent.estimate.moment.elapsed);
  EXPECT_EQ(received.frame.captured.utc, sent.estimate.moment.utc);
  EXPECT_EQ(received.rig.response, sent.rig.response);
  EXPECT_EQ(received.rig.pose.pitch_deg, sent.rig.pose.pitch_deg);
  EXPECT_FALSE(received.rig.pose.heading_deg);
  EXPECT_EQ(received.rig.sun.value_or(StatedSun()).elevation_deg, 31);
  EXPECT_EQ(received.rig.known_lengths.at(0).to_px, cv::Point2d(10, 1.5));
  EXPECT_EQ(received.inspection.sky_votes[2].weights, sent.inspection.sky_votes[2].weights);
}

TEST(PushSource, TurnsRgbAndMillimetresIntoBgrAndDisparity) {
  PushSource source(StereoRig({3, 1}));
  v1::PushedFrame message;
  *message.mutable_picture() = ImageToMessage(cv::Mat3b(1, 3, cv::Vec3b(1, 2, 3)));
  message.mutable_picture()->set_format(v1::Image::RGB8);
  const DisparityMap millimetres = (DisparityMap(1, 3) << 0, 5000, 100);
  *message.mutable_depth() = ImageToMessage(millimetres);
  source.Push(message);
  const Frame frame = std::get<Frame>(source.Read({}));
  EXPECT_EQ(frame.left(0, 0), cv::Vec3b(3, 2, 1));
  // 500 px * 0.2 m / 5 m is 20 px; at 0.1 m it would not fit in 16 bits.
  EXPECT_THAT(std::vector<int>(frame.disparity.begin(), frame.disparity.end()),
              ::testing::ElementsAre(0, 20 * 256, 0));
  EXPECT_TRUE(frame.captured.utc);
}

TEST(PushSource, DeliversTheNewestFrameAndCountsTheOthers) {
  PushSource source(StereoRig({8, 6}));
  for (std::uint64_t seed = 1; seed <= 3; ++seed) source.Push(ToPushedFrame(NoiseFrame({8, 6}, seed)));
  EXPECT_TRUE(SamePixels(std::get<Frame>(source.Read({})).left, NoiseFrame({8, 6}, 3).left));
  EXPECT_EQ(source.DroppedFrames(), 2);
}

TEST(PushSource, NamesWhatDoesNotFit) {
  PushSource source(StereoRig({8, 6}));
  const auto complaint = [&](const std::function<void(v1::PushedFrame&)>& spoil) {
    v1::PushedFrame message = ToPushedFrame(NoiseFrame({8, 6}));
    spoil(message);
    return ErrorOf([&] { source.Push(message); });
  };
  EXPECT_THAT(complaint([](auto& m) { m.mutable_picture()->set_width(2'000'000'000); }),
              HasSubstr("rig says 8x6"));
  EXPECT_THAT(complaint([](auto& m) { m.mutable_picture()->mutable_data()->pop_back(); }),
              HasSubstr("143 bytes"));
  EXPECT_THAT(complaint([](auto& m) { m.mutable_disparity()->set_format(v1::Image::UINT8); }),
              HasSubstr("UINT16"));
  EXPECT_THAT(complaint([](auto& m) { m.clear_picture(); }), HasSubstr("no picture"));
  EXPECT_THAT(complaint([](auto& m) { m.clear_disparity(); }), HasSubstr("no depth or disparity"));
  EXPECT_THAT(complaint([](auto& m) { m.mutable_time()->set_seconds(1'781'078'100'000); }),
              HasSubstr("1900 to 2199"));
}

class SavedScene : public ::testing::Test {
 protected:
  SavedScene() {
    scene_.pose = {12.5, -15, std::nullopt, 2.2};
    scene_.picture = NoiseFrame(rig_.size).left;
    scene_.disparity = NoiseFrame(rig_.size).disparity;
    scene_.sun_direction = {110.8, 40};
    scene_.light = {Rgb(5, 4, 3), Rgb(0.2F, 0.4F, 0.6F)};
    scene_.sky_shape.aureole = Rgb::Constant(0.3F);
  }

  const Scratch scratch_;
  const std::string file_ = scratch_ / "state/camera.scene";
  const Rig rig_ = StereoRig({8, 6});
  const SceneStore store_{file_, rig_};
  LearnedScene scene_;
};

TEST_F(SavedScene, ComesBackAsItWasAndIsPrivate) {
  EXPECT_FALSE(store_.Load());
  store_.Save(scene_);
  const LearnedScene loaded = store_.Load().value();
  EXPECT_TRUE(SamePixels(loaded.picture, scene_.picture));
  EXPECT_TRUE(SamePixels(loaded.disparity, scene_.disparity));
  EXPECT_EQ(ToJson(ToMessage(loaded.pose)), ToJson(ToMessage(scene_.pose)));
  EXPECT_EQ(loaded.sun_direction.azimuth_deg, 110.8);
  EXPECT_TRUE(loaded.light.sun.isApprox(scene_.light.sun) && loaded.light.sky.isApprox(scene_.light.sky));
  EXPECT_TRUE(loaded.sky_shape.aureole.isApprox(scene_.sky_shape.aureole));
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(file_).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(SavedScene, IsSetAsideWhenCutShortOrAnyByteChanges) {
  store_.Save(scene_);
  const std::string whole = ReadFile(file_, kMebibyte);
  EXPECT_TRUE(rc::check([&] {
    std::string damaged = whole;
    const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, whole.size()));
    if (*rc::gen::arbitrary<bool>()) {
      damaged.resize(at);
    } else {
      damaged[at] = static_cast<char>(damaged[at] ^ *rc::gen::inRange(1, 256));
    }
    WriteFileAtomically(file_, damaged);
    RC_ASSERT(!store_.Load());
    RC_ASSERT(!std::filesystem::exists(file_));
    RC_ASSERT(ReadFile(file_ + ".set-aside", kMebibyte) == damaged);
  }));
}

TEST_F(SavedScene, IsSetAsideWhenTheRigHasChanged) {
  store_.Save(scene_);
  Rig other = rig_;
  other.baseline_m = 0.12;
  EXPECT_FALSE(SceneStore(file_, other).Load());
  EXPECT_TRUE(std::filesystem::exists(file_ + ".set-aside"));
}

TEST_F(SavedScene, AFailedSaveLeavesTheOldFile) {
  store_.Save(scene_);
  std::filesystem::create_directories(file_ + ".new/in the way");
  scene_.sun_direction.azimuth_deg = 200;
  store_.Save(scene_);
  EXPECT_EQ(store_.Load().value().sun_direction.azimuth_deg, 110.8);
}

// Written by release 0.1.0. Every later release must open it.
TEST(SavedSceneOfFormat1, StillOpens) {
  const Scratch scratch;
  std::filesystem::copy_file(GNOMON_SOURCE_FOLDER "/tests/service/data/format-1.scene",
                             scratch / "old.scene");
  const LearnedScene scene = SceneStore(scratch / "old.scene", StereoRig({8, 6})).Load().value();
  EXPECT_EQ(scene.pose.heading_deg, 12.5);
  EXPECT_EQ(scene.light.sun[0], 5);
  EXPECT_EQ(scene.picture.size(), cv::Size(8, 6));
}

}  // namespace
}  // namespace gnomon
