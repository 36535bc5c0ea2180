#pragma once

#include <cstddef>
#include <cstdint>

// The matcher's passes over one row. Each is compiled for every instruction set, with the same result.

namespace gnomon::stereo {

/// Brightness is blurred by 3 x 3, and has this many units to one 8-bit level.
inline constexpr int kUnitsPerLevel = 64;

/// Sums over some pixels about a node, from which its fraction of a pixel and its credibility follow.
struct Evidence {
  float* shared;    ///< Energy of the sum of the two eyes' slopes along the row.
  float* unshared;  ///< Energy of their difference.
  float* moment;    ///< `shared` times the disparity that fits best.
};

struct RowKernels {
  /// Blue + 2 green + red, blurred along the row. `scratch` holds `width` + 2 values.
  void (*blur_along)(const std::uint8_t* bgr, int width, std::int16_t* scratch, std::int16_t* blurred);

  void (*blur_across)(const std::int16_t* above, const std::int16_t* middle, const std::int16_t* below,
                      int width, std::int16_t* blurred);

  /// Sets bit i of each byte where the pixel at offsets[i] is brighter than the centre, for i in 0..3.
  void (*compare_four)(const std::int16_t* centres, const std::ptrdiff_t* offsets, int width,
                       std::uint8_t* bits);

  /// The evidence of single pixels, but with only the fraction of the disparity in `moment`. `right` holds
  /// each pixel's match, `earlier` and `later` that one's neighbours, and `gain` makes them as bright as the
  /// left.
  void (*weigh)(const std::int16_t* left, const std::int16_t* right, const std::int16_t* earlier,
                const std::int16_t* later, float gain, int width, Evidence pixels);

  /// Sums the evidence of five nodes, `step` apart, as far as they are within a pixel of the middle one.
  void (*pool)(const std::int16_t* whole_disparities, Evidence nodes, std::ptrdiff_t step, int count,
               Evidence pooled);

  /// Disparities `share` / 256 of the way from `first` to `second`: their blend if they lie on one surface,
  /// or else the one whose brightness is more alike, so that outlines follow the picture.
  void (*between)(const std::uint16_t* first, const std::uint16_t* second,
                  const std::int16_t* first_brightness, const std::int16_t* second_brightness,
                  const std::int16_t* brightness, int share, int width, std::uint16_t* between);
};

/// For the best instruction set that this processor has.
RowKernels BestRowKernels();

}  // namespace gnomon::stereo
