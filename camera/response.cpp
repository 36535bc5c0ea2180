#include "camera/response.h"

#include <algorithm>
#include <cmath>

namespace gnomon {

float Response::Decode(float encoded) const {
  if (curve == Curve::kGamma) return std::pow(encoded, gamma);
  return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

float Response::Encode(float linear) const {
  linear = std::clamp(linear, 0.0F, 1.0F);
  if (curve == Curve::kGamma) return std::pow(linear, 1 / gamma);
  return linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

std::array<float, 256> Response::DecodingTable() const {
  std::array<float, 256> table{};
  for (size_t value = 0; value < table.size(); ++value)
    table[value] = Decode(static_cast<float>(value) / 255);
  return table;
}

}  // namespace gnomon
