#include <fmt/core.h>
#include <gmock/gmock.h>

#include <opencv2/core.hpp>

#include "base/picture_file.h"
#include "camera/rig_file.h"
#include "camera/tone/tone_mapper.h"
#include "tests/service/support/process.h"

// `gnomon calibrate` on cameras whose curves are known.

namespace gnomon {
namespace {

using testing::HasSubstr;

class CurveCommandTest : public testing::Test {
 protected:
  std::string Photograph(const std::string& name, const cv::Mat1f& light, const Response& response) {
    cv::Mat3b picture(light.size());
    std::transform(light.begin(), light.end(), picture.begin(), [&](float value) {
      return cv::Vec3b::all(cv::saturate_cast<uchar>(255 * response.Encode(value) + noise_.gaussian(1)));
    });
    WritePicture(scratch_ / name, picture);
    return scratch_ / name;
  }

  // Five stops of light, shifted as by a shaking hand.
  Arguments Bracket(const Response& response, const std::string& extension) {
    Arguments files;
    for (int stop = 0; stop < 5; ++stop) {
      cv::Mat1f light(100, 200);
      for (int x = 0; x < light.cols; ++x)
        light.col(x).setTo(std::exp2((x + 7 * stop) % 200 / 40.0 + stop - 7.5));
      files.push_back(Photograph(std::to_string(stop) + extension, light, response));
    }
    return files;
  }

  Outcome Calibrate(Arguments arguments) const {
    std::filesystem::remove(scratch_ / "curve.cube");
    arguments.insert(arguments.begin(),
                     {Program("gnomon"), "calibrate", "--output", scratch_ / "curve.cube"});
    return RunToEnd(arguments);
  }

  // The worst error of the light from 4 % to 60 %, relative to mid grey.
  double ErrorAgainst(const Response& truth) const {
    const Response found =
        ReadRigFile(scratch_.Write("rig.yaml", "camera: {response: curve.cube}")).rig.response;
    const auto gain_at = [&](float light) { return found.Decode(truth.Encode(light)) / light; };
    double worst = 0;
    for (const float light : {0.04F, 0.06F, 0.1F, 0.3F, 0.45F, 0.6F})
      worst = std::max<double>(worst, std::abs(gain_at(light) / gain_at(0.18F) - 1));
    return worst;
  }

  cv::RNG noise_{1};
  Scratch scratch_;
};

TEST_F(CurveCommandTest, ABracketGivesTheCurveWithItsPowerAndItsBlackLevel) {
  for (const Response& truth : {Response::Bt709(), Response::Gamma(1.6F), WithBlackLevel(Response(), 20)}) {
    Arguments arguments = Bracket(truth, ".png");
    arguments.insert(arguments.end(), {"--bracket", "--exposures", "1/1600,1/800,0.0025,1/200,1/100"});
    ASSERT_THAT(Calibrate(arguments).output, HasSubstr("response_origin: measured"));
    EXPECT_LT(ErrorAgainst(truth), 0.02);
  }
}

TEST_F(CurveCommandTest, TheExposuresComeFromExifAndWrongOnesAreRefused) {
  Arguments arguments = Bracket(Response::Bt709(), ".jpg");
  arguments.emplace_back("--bracket");
  EXPECT_THAT(Calibrate(arguments).errors, HasSubstr("--exposures"));
  for (size_t stop = 0; stop < 5; ++stop)
    RunToEnd({"exiftool", "-overwrite_original", fmt::format("-ExposureTime=1/{}", 1600 >> stop),
              arguments[stop]});
  ASSERT_EQ(Calibrate(arguments).status, 0);
  EXPECT_LT(ErrorAgainst(Response::Bt709()), 0.02);
  arguments.emplace_back("--exposures=1,2,8,12,40");
  EXPECT_THAT(Calibrate(arguments).errors, HasSubstr("fit no tone curve"));
}

TEST_F(CurveCommandTest, AGreyScaleGivesTheCurveFromEitherEnd) {
  cv::Mat1f light(50, 300);
  int left = 0;
  for (const double albedo : {0.891, 0.589, 0.363, 0.2, 0.089, 0.032}) {
    light.colRange(left, left + 50).setTo(0.9 * albedo);
    left += 50;
  }
  const std::string picture = Photograph("chart.png", light, Response::Bt709());
  for (const std::string ends : {"25,25,275,25", "275,25,25,25"}) {
    ASSERT_EQ(Calibrate({picture, "--grey-scale", ends}).status, 0);
    EXPECT_LT(ErrorAgainst(Response::Bt709()), 0.03);
  }
  EXPECT_THAT(Calibrate({picture, "--grey-scale=0,25,250,25"}).errors, HasSubstr("no even patch"));
  EXPECT_THAT(Calibrate({picture, "--grey-scale=25,25,975,25"}).errors, HasSubstr("outside"));
  EXPECT_EQ(Calibrate({picture}).status, 2);
}

}  // namespace
}  // namespace gnomon
