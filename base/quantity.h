#pragma once

#include <string_view>
#include <vector>

namespace gnomon {

/// What a number without a unit means, and so which units it may have.
enum class Unit {
  kNone,
  kMetres,
  kMillimetres,
  kPixels,
  kDegrees,
  kLatitude,
  kLongitude,
  kHertz,
  kMilliseconds,
  kKelvin,
  kShare
};

/// The values, in `unit`, that a number may have as people type it: "2,8 m", "−17°", "30000/1001",
/// "35°42'45.4\"N". There are two for "1,200", and none for what is no such quantity.
std::vector<double> ReadingsOf(std::string_view text, Unit unit);

}  // namespace gnomon
