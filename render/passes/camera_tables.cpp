#include "render/passes/camera_tables.h"

#include <opencv2/imgproc.hpp>

namespace gnomon::render {
namespace {

/// Fine enough for 10 bits without interpolation, which software OpenGL is slow at.
constexpr int kEncodingSteps = 4096;
constexpr int kNoiseSide = 256;  ///< A power of two.
constexpr float kGrainSizeStepPx = 0.25F;

/// The noise to add, as a share of full scale, so that after rounding to 8 bits there is so much of it.
Eigen::Vector2f BeforeRounding(const Grain& grain) {
  constexpr float kRoundingVariance = 0.17F;  // About; noise of under a level is mostly the rounding's.
  const float variance = grain.grey * grain.grey + grain.colour * grain.colour;
  return Eigen::Vector2f(grain.grey, grain.colour) * std::sqrt(variance / (variance + kRoundingVariance)) /
         255;
}

}  // namespace

void CameraTables::TakeCurve(const Response& response) {
  if (response_ == response) return;
  response_ = response;
  cv::Mat2f decoding(1, 256);
  for (int level = 0; level < decoding.cols; ++level) {
    const float value = static_cast<float>(level) / 255;
    const float light = response.Decode(value);
    decoding(level) = {light, value - response.Encode(light)};
  }
  decoding_.Upload(decoding);
  cv::Mat1f encoding(1, kEncodingSteps);
  for (int step = 0; step < kEncodingSteps; ++step)
    encoding(step) = response.Encode(std::pow(static_cast<float>(step) / (kEncodingSteps - 1), 2.0F));
  encoding_.Upload(encoding);
}

void CameraTables::TakeGrainSize(float size_px) {
  const int steps = cvRound(size_px / kGrainSizeStepPx);
  const auto [entry, is_new] = noises_.try_emplace(steps, GL_RGBA32F);
  noise_ = &entry->second;
  if (!is_new) return;
  cv::Mat4f noise(kNoiseSide, kNoiseSide);
  cv::RNG(1).fill(noise.reshape(1), cv::RNG::NORMAL, 0, 1);
  if (steps > 0) cv::GaussianBlur(noise, noise, {}, steps * double{kGrainSizeStepPx});
  entry->second.Upload(cv::Mat(noise * (2 * kNoiseSide / cv::norm(noise))));
}

void CameraTables::Set(gl::Program& program, const Shot& shot, const Look& look) {
  TakeCurve(shot.camera.response);
  TakeGrainSize(look.grain.size_px);
  const cv::Vec3f veil = shot.picture.empty() ? cv::Vec3f() : shot.camera.Veil(shot.picture);
  cv::RNG random(0x9E3779B97F4A7C15U * static_cast<std::uint64_t>(shot.frame.value_or(0) + 1));
  const int across = random.uniform(0, kNoiseSide);
  program.Set("decoding", decoding_)
      .Set("encoding", encoding_)
      .Set("veil", Rgb(veil[2], veil[1], veil[0]))
      .Set("vignetting", shot.camera.vignetting)
      .Set("black", look.black)
      .Set("clipped", look.clipped)
      .Set("noise", *noise_)
      .Set("noise_shift", cv::Point(across, random.uniform(0, kNoiseSide)))
      .Set("grain", BeforeRounding(look.grain));
}

}  // namespace gnomon::render
