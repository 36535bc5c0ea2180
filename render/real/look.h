#pragma once

#include "render/shot.h"

// What a video does to everything in it, measured from its own pictures.

namespace gnomon::render {

/// Noise that is new in each frame: standard deviations, in 8-bit levels.
struct Grain {
  float grey = 0;     ///< Of what the channels have in common.
  float colour = 0;   ///< Of what each has alone.
  float size_px = 0;  ///< The Gaussian blur that gives white noise the same texture.
};

struct Look {
  Grain grain;
  float blur_px = 0;  ///< The Gaussian blur that makes a rendered edge as soft as the sharpest real ones.
  Rgb black = Rgb::Zero();    ///< The linear light of the darkest pixels.
  Rgb clipped = Rgb::Zero();  ///< The true linear light of clipped ground.
};

/// From the change between two frames, or within `now` alone if `before` is empty. `busy` is empty, or
/// nonzero on pixels to leave out.
Grain MeasureGrain(const cv::Mat3b& now, const cv::Mat3b& before, const cv::Mat1b& busy);

/// Nothing if the picture has too few clear edges.
std::optional<float> MeasureBlur(const cv::Mat3b& picture);

Rgb MeasureBlack(const Shot& shot);

/// From the real shadows that lie on clipped ground. Nothing if there are too few.
std::optional<Rgb> MeasureClippedGround(const Shot& shot);

}  // namespace gnomon::render
