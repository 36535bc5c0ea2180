#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// The inner loops of the estimator, with SIMD chosen at run time. They use no fused multiply-add, so every
// target gives the same bits.

namespace gnomon {

/// Bits that say how a pixel differs from the still scene.
enum Change : std::uint8_t {
  kRecoloured = 1,  ///< By more than noise, in some channel.
  kDarker = 2,      ///< Recoloured, and brighter in no channel.
};

struct ColourComparison {
  std::array<float, 3> gain;  ///< Red, green, blue; applies to (level + offset).
  float offset;
  float tolerance_levels;    ///< A difference counts from this many levels...
  float tolerance_relative;  ///< ...plus this share of (level + offset).
};

/// Brings a row of the remembered picture to the present exposure, marks the pixels that differ from it, and
/// moves the others towards the present picture by `rates`.
void CompareColourRow(const std::uint8_t* bgr, const float* rates, const ColourComparison& comparison,
                      const std::array<float*, 3>& remembered, std::uint8_t* changes, size_t width);

struct DepthComparison {
  float tolerance_px;
  float tolerance_relative;
  float calm_rate;     ///< Where `rates` reach this no mover is close, and a nearer reading may be true.
  float most_support;  ///< The number of readings that the average spans.
};

/// Averages the disparity of the pixels that kept their colour. Readings that disagree or are missing use up
/// a pixel's `support`, and then replace it.
void AverageDepthRow(const std::uint16_t* disparity, const float* rates, const DepthComparison& comparison,
                     float* remembered_px, std::uint8_t* support, const std::uint8_t* changes, size_t width);

/// Bilinear interpolation between each byte, the one `next` bytes on, and those of the row below. The weights
/// are in 1/256.
void BlendRows(const std::uint8_t* upper, const std::uint8_t* lower, size_t next, int right_weight,
               int lower_weight, std::uint8_t* blended, size_t count);

/// The directions within an angle of an axis.
struct Cone {
  float x;
  float y;
  float z;
  float cosine;
};

/// Sets `blocked` to 1 for each unit direction inside any cone, and to 0 for the others.
void MarkDirectionsInCones(const float* x, const float* y, const float* z, std::span<const Cone> cones,
                           float* blocked, size_t count);

}  // namespace gnomon
