#pragma once

#include <vector>

#include "camera/response.h"

namespace gnomon {

/// A tone curve that a camera may have, as its departure from the nominal one, which the rig gives.
struct CurveShape {
  /// Towards a longer linear toe: 1 makes BT.709 of sRGB, and -1 sRGB of BT.709.
  float toe = 0;
  /// The logarithm of the slope at mid grey of an S-shaped curve that keeps black, white and mid grey.
  float contrast_log = 0;

  bool operator==(const CurveShape&) const = default;
};

/// All shapes that are considered, a few per cent of a shadow's light apart.
const std::vector<CurveShape>& CurveShapes();

/// The negative logarithm of a shape's prior probability. The standard curves are its peaks.
float PriorCost(const CurveShape& shape, const Response& nominal, ResponseOrigin origin);

/// One pixel value, which can be decoded quickly under many shapes.
class ShapedLevel {
 public:
  ShapedLevel(const Response& nominal, float level);

  float LogLinear(const CurveShape& shape) const;

 private:
  float nominal_log_;
  float toe_log_;
};

Response Shaped(const Response& nominal, const CurveShape& shape);

}  // namespace gnomon
