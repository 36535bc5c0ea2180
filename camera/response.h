#pragma once

#include <array>
#include <vector>

namespace gnomon {

/// A camera's tone curve: how it turns linear light into pixel values. Both run from 0 to 1.
struct Response {
  enum class Curve { kSrgb, kGamma, kBt709, kTable };

  Curve curve = Curve::kSrgb;
  float gamma = 1;  ///< For kGamma: linear = encoded ^ gamma, so 1 is a linear camera.
  /// For kTable: the linear light of two or more evenly spaced values, never falling. A black level above
  /// zero is a run of zeros at its start.
  std::vector<float> table{};

  static Response Gamma(float gamma) { return {Curve::kGamma, gamma}; }
  static Response Bt709() { return {Curve::kBt709}; }
  static Response Table(std::vector<float> linear) { return {Curve::kTable, 1, std::move(linear)}; }

  float Decode(float encoded) const;
  float Encode(float linear) const;

  /// The linear light of each 8-bit value.
  std::array<float, 256> DecodingTable() const;

  /// The gamma that comes nearest to the curve between shade and sunlit ground.
  float NearestGamma() const;

  bool operator==(const Response&) const = default;
};

/// Where a rig's response comes from, from the least trusted to the most.
enum class ResponseOrigin {
  kUnknown,   ///< sRGB stands in, and the estimator infers the curve.
  kTagged,    ///< The stream names it, which is often wrong; it is where inference starts.
  kMeasured,  ///< From bracketed exposures or a grey scale. They do not show glare, so that is inferred.
  kStated,    ///< The rig states it. Nothing is inferred.
};

}  // namespace gnomon
