#include "render/real/video_memory.h"

#include <opencv2/imgproc.hpp>

#include "render/real/mover_matte.h"

namespace gnomon::render {
namespace {

/// What belongs to the camera is measured in one of this many frames, and averaged over this many
/// measurements.
constexpr int kFramesAMeasurement = 12;
constexpr int kMeasurementsAveraged = 10;

/// A smaller change of the blur is not worth drawing the shadows again.
constexpr float kUnseenBlurPx = 0.05F;
/// A frame that is further back than this says nothing about the present one.
constexpr std::int64_t kLongestStepFrames = 4;

float ShareOfNewest(int earlier) {
  return 1 / static_cast<float>(std::min(earlier + 1, kMeasurementsAveraged));
}

Rgb GroundIrradiance(const Daylight& light) {
  return light.irradiance.OnLevelGround(std::max(light.sun_in_world.z(), 0.0F));
}

}  // namespace

void VideoMemory::MeasureWholePicture(const Shot& shot) {
  const float share = ShareOfNewest(frames_seen_ / kFramesAMeasurement);
  look_.black += share * (MeasureBlack(shot) - look_.black);
  if (const std::optional<float> blur_px = MeasureBlur(shot.picture)) {
    mean_blur_px_ += ShareOfNewest(blurs_measured_++) * (*blur_px - mean_blur_px_);
    if (std::abs(mean_blur_px_ - look_.blur_px) > kUnseenBlurPx) look_.blur_px = mean_blur_px_;
  }
  if (const std::optional<Rgb> clipped = MeasureClippedGround(shot)) {
    const Rgb albedo = *clipped / (GroundIrradiance(shot.light) + 1e-6F);
    clipped_albedo_ = clipped_albedo_ ? Rgb(*clipped_albedo_ + share * (albedo - *clipped_albedo_)) : albedo;
  }
}

Look VideoMemory::Follow(const cv::Rect& area, Shot& shot) {
  const std::int64_t frame = shot.frame.value();
  if (frame != now_.frame) {
    if (frames_seen_ % kFramesAMeasurement == 0) MeasureWholePicture(shot);
    frames_seen_ = frames_seen_ % (kFramesAMeasurement * kMeasurementsAveraged * 1000) + 1;
    before_ = frame > now_.frame && frame - now_.frame <= kLongestStepFrames ? now_ : Excerpt();
  }
  look_.clipped =
      clipped_albedo_ ? Rgb(*clipped_albedo_ * GroundIrradiance(shot.light)) : shot.light.ground_radiance;
  now_ = {.frame = frame, .area = area, .picture = {}, .matte = {}, .tracker = before_.tracker};
  if (area.empty()) return look_;

  now_.picture = shot.picture(area).clone();
  now_.matte = shot.movers.empty() ? cv::Mat1b(area.size(), 0) : MoverMatte(now_.picture, shot.movers(area));
  const cv::Rect both = area & before_.area;
  if (both.empty()) {
    look_.grain = MeasureGrain(now_.picture, {}, now_.matte);
  } else {
    const cv::Mat3b earlier = before_.picture(both - before_.area.tl());
    const cv::Mat1b earlier_matte = before_.matte(both - before_.area.tl());
    cv::Mat1b matte = now_.matte(both - area.tl());
    look_.grain = MeasureGrain(shot.picture(both), earlier, cv::Mat1b(matte | earlier_matte));
    SteadyMatte(shot.picture(both), earlier, earlier_matte, look_.grain.grey, matte);
  }
  if (!shot.movers.empty()) {
    shot.movers = shot.movers.clone();
    now_.matte.copyTo(shot.movers(area));
  }
  return look_;
}

}  // namespace gnomon::render
