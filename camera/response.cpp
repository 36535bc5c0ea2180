#include "camera/response.h"

#include <algorithm>
#include <cmath>

namespace gnomon {
namespace {

float Interpolate(const std::vector<float>& table, float encoded) {
  const float place = std::max(0.0F, encoded) * static_cast<float>(table.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), table.size() - 2);
  return std::lerp(table[below], table[below + 1], place - static_cast<float>(below));
}

float Invert(const std::vector<float>& table, float linear) {
  const auto above = std::ranges::upper_bound(table, linear);
  if (above == table.begin()) return 0;
  if (above == table.end()) return 1;
  const auto below = above - 1;
  return (static_cast<float>(below - table.begin()) + (linear - *below) / (*above - *below)) /
         static_cast<float>(table.size() - 1);
}

}  // namespace

float Response::Decode(float encoded) const {
  switch (curve) {
    case Curve::kGamma:
      return std::pow(encoded, gamma);
    case Curve::kBt709:
      return encoded < 0.081F ? encoded / 4.5F : std::pow((encoded + 0.099F) / 1.099F, 1 / 0.45F);
    case Curve::kTable:
      return Interpolate(table, encoded);
    case Curve::kSrgb:
      break;
  }
  return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

float Response::Encode(float linear) const {
  linear = std::clamp(linear, 0.0F, curve == Curve::kTable ? table.back() : 1.0F);
  switch (curve) {
    case Curve::kGamma:
      return std::pow(linear, 1 / gamma);
    case Curve::kBt709:
      return linear < 0.018F ? linear * 4.5F : 1.099F * std::pow(linear, 0.45F) - 0.099F;
    case Curve::kTable:
      return Invert(table, linear);
    case Curve::kSrgb:
      break;
  }
  return linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

std::array<float, 256> Response::DecodingTable() const {
  std::array<float, 256> linear{};
  for (size_t value = 0; value < linear.size(); ++value)
    linear[value] = Decode(static_cast<float>(value) / 255);
  return linear;
}

float Response::NearestGamma() const {
  if (curve == Curve::kGamma) return gamma;
  constexpr float kShade = 0.04F;
  constexpr float kSunlit = 0.25F;
  return std::log(kSunlit / kShade) / std::log(Encode(kSunlit) / std::max(Encode(kShade), 1e-3F));
}

}  // namespace gnomon
