#include "simulation/simulated_camera.h"

#include <opencv2/imgproc.hpp>

#include "base/picture_file.h"
#include "camera/response.h"

namespace gnomon::simulation {
namespace {

constexpr int kCurveSteps = 4096;
constexpr float kMidGrey = 0.18F;

/// Levels for evenly spaced light. The curve is logistic in log exposure, and keeps black, white and mid
/// grey.
std::vector<float> ToneCurve(float contrast) {
  constexpr float kMidOdds = kMidGrey / (1 - kMidGrey);
  std::vector<float> levels(kCurveSteps + 1, 255);
  for (size_t step = 0; step < kCurveSteps; ++step) {
    const float light = static_cast<float>(step) / kCurveSteps;
    const float odds = kMidOdds * std::pow(light / (1 - light) / kMidOdds, contrast);
    levels[step] = 255 * Response().Encode(odds / (1 + odds));
  }
  return levels;
}

cv::Mat3f ThroughLens(const SimulatedCamera& camera, const cv::Mat3f& light) {
  cv::Mat3f image = light.clone();
  if (camera.blur_px > 0) cv::GaussianBlur(image, image, {}, camera.blur_px);
  const cv::Scalar mean = cv::mean(image);
  const cv::Vec3f veil = cv::Vec3d(mean[0], mean[1], mean[2]) * camera.glare;
  const cv::Point2f centre = cv::Point2f(cv::Size2f(image.size())) / 2;
  for (cv::Point pixel; pixel.y < image.rows; ++pixel.y) {
    for (pixel.x = 0; pixel.x < image.cols; ++pixel.x) {
      const cv::Point2f offset = cv::Point2f(pixel) - centre;
      const float kept = 1 - camera.vignetting * offset.dot(offset) / centre.dot(centre);
      image(pixel) = image(pixel) * (kept * (1 - camera.glare)) + veil;
    }
  }
  return image;
}

cv::Mat3b Compressed(const cv::Mat3b& picture, int quality) {
  cv::Mat3b yuv;
  cv::cvtColor(picture, yuv, cv::COLOR_BGR2YCrCb);
  cv::Mat3b coarse;
  cv::resize(yuv, coarse, {}, 1, 0.5, cv::INTER_AREA);  // The JPEG halves the columns.
  cv::resize(coarse, coarse, yuv.size());
  cv::mixChannels(coarse, yuv, {1, 1, 2, 2});
  cv::cvtColor(yuv, yuv, cv::COLOR_YCrCb2BGR);
  return DecodePicture(EncodeJpeg(yuv, quality));
}

}  // namespace

SimulatedCamera SimulatedCamera::Random(Dice& dice, float severity) {
  const auto fault = [&](float most) { return severity * most * std::pow(dice.Uniform(0, 1), 2.0F); };
  return {.vignetting = fault(0.3F),
          .glare = fault(dice.Chance(0.3F) ? 0.2F : 0.04F),
          .blur_px = 0.25F + fault(1),
          .contrast = std::exp(severity * dice.Uniform(-0.25F, 0.55F)),
          .saturation = 1 + severity * dice.Uniform(-0.7F, 0.4F),
          .black_levels = severity * (dice.Normal(9) + 40 * dice.Tint(0.1F).log()),
          .noise_levels = 0.4F + fault(4),
          .colour_noise_levels = dice.Chance(0.25F) ? fault(7) : 0,
          .sharpening = fault(1.6F),
          .jpeg_quality = 97 - static_cast<int>(severity * dice.Uniform(0, 65))};
}

cv::Mat3b SimulatedCamera::Capture(const cv::Mat3f& light, Dice& dice) const {
  cv::Mat3f levels = ThroughLens(*this, light);
  const std::vector<float> curve = ToneCurve(contrast);
  const cv::Mat1f noise = dice.Noise(light.size(), 1);
  for (cv::Point pixel; pixel.y < levels.rows; ++pixel.y) {
    for (pixel.x = 0; pixel.x < levels.cols; ++pixel.x) {
      Rgb level;
      for (int channel = 0; channel < 3; ++channel)
        level[channel] =
            curve[static_cast<size_t>(cvRound(std::clamp(levels(pixel)[channel], 0.0F, 1.0F) * kCurveSteps))];
      level += black_levels * (1 - level / 255);
      level = level.mean() + saturation * (level - level.mean()) + noise_levels * noise(pixel);
      levels(pixel) = {level[2], level[1], level[0]};
    }
  }
  cv::Mat3f other;
  if (colour_noise_levels > 0) {
    cv::resize(dice.Noise({light.cols / 5, light.rows / 2}, 3), other, light.size());
    levels += colour_noise_levels * other;
  }
  if (sharpening > 0) {
    cv::GaussianBlur(levels, other, {}, 1.1);
    cv::addWeighted(levels, 1 + sharpening, other, -sharpening, 0, levels);
  }
  cv::Mat3b picture;
  levels.convertTo(picture, CV_8U);
  return jpeg_quality > 0 ? Compressed(picture, jpeg_quality) : picture;
}

}  // namespace gnomon::simulation
