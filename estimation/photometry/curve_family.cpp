#include "estimation/photometry/curve_family.h"

#include "estimation/numbers.h"

namespace gnomon {

const std::vector<CurveShape>& CurveShapes() {
  static const std::vector<CurveShape> shapes = [] {
    std::vector<CurveShape> all;
    for (int toe = -10; toe <= 10; ++toe) {
      for (int contrast = -11; contrast <= 36; ++contrast)
        all.push_back({ToFloat(toe) / 8, ToFloat(contrast) * 0.0175F});
    }
    return all;
  }();
  return shapes;
}

float PriorCost(const CurveShape& shape, const Response& nominal, ResponseOrigin origin) {
  const float trust = origin == ResponseOrigin::kTagged ? kCurve.tag_trust : 1;
  const auto cost_from = [&](float toe) {
    const float contrast_scale = shape.contrast_log > 0 ? kCurve.more_contrast_log : kCurve.less_contrast_log;
    const float distance =
        std::hypot((shape.toe - toe) / kCurve.toe_scale, shape.contrast_log / contrast_scale);
    return distance == 0 ? -kCurve.standard_bonus : trust * distance;
  };
  const float other_standard = nominal.curve == Response::Curve::kBt709 ? -1 : 1;
  return std::min(cost_from(0), cost_from(other_standard) + trust * kCurve.other_standard_cost);
}

ShapedLevel::ShapedLevel(const Response& nominal, float level) {
  const float encoded = std::max(level, 0.1F) / 255;
  nominal_log_ = std::log(std::max(nominal.Decode(encoded), 1e-7F));
  toe_log_ = std::log(Response::Bt709().Decode(encoded) / Response().Decode(encoded));
}

float ShapedLevel::LogLinear(const CurveShape& shape) const {
  constexpr float kMidGreyOdds = 0.18F / 0.82F;
  const float toned = std::min(std::exp(nominal_log_ + shape.toe * toe_log_), 1 - 1e-6F);
  const float odds =
      kMidGreyOdds * std::pow(toned / (1 - toned) / kMidGreyOdds, std::exp(-shape.contrast_log));
  return std::log(odds / (1 + odds));
}

Response Shaped(const Response& nominal, const CurveShape& shape) {
  if (shape == CurveShape()) return nominal;
  std::vector<float> linear(256);
  for (size_t level = 1; level < linear.size(); ++level)
    linear[level] =
        std::max(linear[level - 1], std::exp(ShapedLevel(nominal, ToFloat(level)).LogLinear(shape)));
  return Response::Table(std::move(linear));
}

}  // namespace gnomon
