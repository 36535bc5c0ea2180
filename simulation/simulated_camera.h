#pragma once

#include "simulation/dice.h"

namespace gnomon::simulation {

/// What a real camera does to light, from the lens to the codec. The default is a clean sRGB camera.
struct SimulatedCamera {
  float vignetting = 0;  ///< Share of the light that is lost in the corners.
  float glare = 0;       ///< Share of the picture's mean light that is spread over all of it.
  float blur_px = 0;     ///< Deviation of the lens's Gaussian.
  float contrast = 1;    ///< Slope of an S-shaped tone curve at mid grey, over that of sRGB.
  float saturation = 1;
  Rgb black_levels = Rgb::Zero();  ///< What black becomes; below 0 the shadows are crushed.
  float noise_levels = 1;          ///< Deviation of the brightness, in 8-bit levels.
  float colour_noise_levels = 0;   ///< Of blotches a few pixels wide.
  float sharpening = 0;            ///< The amount of an unsharp mask.
  int jpeg_quality = 0;            ///< 1..100 with 4:2:0 colour, or 0 for no compression.

  /// A camera of a kind that people put up outdoors. `severity` 1 reaches the worst of them.
  static SimulatedCamera Random(Dice& dice, float severity);

  /// From linear red, green and blue, 1 being full scale, to the frame: blue, green, red.
  cv::Mat3b Capture(const cv::Mat3f& light, Dice& dice) const;
};

}  // namespace gnomon::simulation
