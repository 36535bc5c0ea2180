#pragma once

#include "camera/video/layers.h"

namespace gnomon::render {

/// A composite, and its virtual part alone.
struct Keyed {
  cv::Mat3b composite;
  Layers layers = {};
  cv::Mat3b plain = {};  ///< What they are laid over. It shares the pixels of a shot's picture.
};

/// Layers of a whole picture: blue, green, red, and alpha in the fill.
struct LayerPictures {
  cv::Mat fill;
  cv::Mat shadow;
};

/// In 8 bits, rounded so that they give the composite to within one level.
LayerPictures EightBitLayers(const Keyed& keyed);
LayerPictures SixteenBitLayers(const Keyed& keyed);

/// As floats, for a program that has decoded the video from sRGB and combines them in linear light.
LayerPictures LinearLayers(const Keyed& keyed);

/// Models and shadows as one picture that gives the composite when it is laid over the video: blue, green and
/// red, not multiplied by alpha; and alpha.
cv::Mat4w OverlayOf(const Keyed& keyed);

}  // namespace gnomon::render
