#pragma once

#include <array>

namespace gnomon {

/// How a camera turns linear light into pixel values. Both run from 0 to 1.
struct Response {
  enum class Curve { kSrgb, kGamma };

  Curve curve = Curve::kSrgb;
  float gamma = 1;  ///< For kGamma: linear = encoded ^ gamma, so 1 is a linear camera.

  static Response Gamma(float gamma) { return {Curve::kGamma, gamma}; }

  float Decode(float encoded) const;
  float Encode(float linear) const;

  /// The linear light of each 8-bit value.
  std::array<float, 256> DecodingTable() const;

  bool operator==(const Response&) const = default;
};

}  // namespace gnomon
