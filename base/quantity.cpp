#include "base/quantity.h"

#include <absl/strings/str_replace.h>

#include <cmath>
#include <numbers>
#include <optional>
#include <string>

#include "base/text.h"

namespace gnomon {
namespace {

struct Symbol {
  Unit unit;
  std::string_view spellings;
  double factor;
};

constexpr Symbol kSymbols[] = {
    {Unit::kMetres, "m metre metres meter meters", 1},
    {Unit::kMetres, "cm", 0.01},
    {Unit::kMetres, "mm", 0.001},
    {Unit::kMetres, "km", 1000},
    {Unit::kMetres, "ft foot feet", 0.3048},
    {Unit::kMetres, "in inch inches", 0.0254},
    {Unit::kMillimetres, "mm", 1},
    {Unit::kPixels, "px pixel pixels", 1},
    {Unit::kDegrees, "° deg degree degrees", 1},
    {Unit::kDegrees, "rad", 180 / std::numbers::pi},
    {Unit::kHertz, "hz fps frames/s", 1},
    {Unit::kMilliseconds, "ms", 1},
    {Unit::kMilliseconds, "s", 1000},
    {Unit::kMilliseconds, "us µs", 0.001},
    {Unit::kKelvin, "k", 1},
    {Unit::kShare, "%", 0.01},
};

// One spelling for the signs that word processors and web pages vary.
std::string WithPlainSigns(std::string_view text) {
  return absl::StrReplaceAll(Lowercased(text), {{"\u2212", "-"},
                                                {"\u2013", "-"},
                                                {"\u00A0", " "},
                                                {"\u202F", " "},
                                                {"\u2009", " "},
                                                {"º", "°"},
                                                {"˚", "°"},
                                                {"′", "'"},
                                                {"’", "'"},
                                                {"″", "\""},
                                                {"”", "\""}});
}

std::optional<double> ParseDecimal(std::string_view text) {
  return ParseNumber(absl::StrReplaceAll(std::string(Trimmed(text)), {{",", "."}}));
}

// A comma before three digits may also set off thousands.
std::vector<double> ReadingsOfNumber(std::string_view text) {
  const std::optional<double> number = ParseDecimal(text);
  if (!number) return {};
  const size_t comma = text.find(',');
  if (comma == std::string_view::npos || text.size() != comma + 4 || std::abs(*number) < 1 ||
      std::abs(*number) >= 1000)
    return {*number};
  return {*number, std::round(*number * 1000)};
}

std::vector<double> ReadingsOfFraction(std::string_view text) {
  const std::vector<std::string_view> parts = Split(text, "/");
  if (parts.size() != 2) return ReadingsOfNumber(text);
  const std::optional<double> above = ParseDecimal(parts[0]);
  const std::optional<double> below = ParseDecimal(parts[1]);
  if (!above || !below || *below == 0) return {};
  return {*above / *below};
}

// Degrees, perhaps with minutes and seconds, and with a sign or one of the two `hemispheres`.
std::vector<double> ReadingsOfCoordinate(std::string_view text, std::string_view hemispheres) {
  text = Trimmed(text, " ,;");
  const std::string_view bare = Trimmed(text, hemispheres);
  const bool has_letter = bare.size() < text.size();
  const std::string spaced =
      absl::StrReplaceAll(std::string(bare), {{"°", " "}, {"deg", " "}, {"'", " "}, {"\"", " "}, {":", " "}});
  std::vector<std::string_view> parts = Split(spaced, " ");
  std::erase(parts, "");
  if (parts.empty() || parts.size() > 3 || text.size() > bare.size() + 1) return {};
  const bool has_minus = parts[0].starts_with('-');
  if (has_minus && has_letter) return {};
  double degrees = 0;
  for (size_t place = 0; place < parts.size(); ++place) {
    const std::optional<double> part = ParseDecimal(parts[place]);
    if (!part || (place > 0 && (*part < 0 || *part >= 60))) return {};
    if (place + 1 < parts.size() && (*part != std::floor(*part) || parts[place].ends_with(','))) return {};
    degrees += std::abs(*part) / std::pow(60, place);
  }
  return {has_minus || text.starts_with(hemispheres[1]) || text.ends_with(hemispheres[1]) ? -degrees
                                                                                          : degrees};
}

}  // namespace

std::vector<double> ReadingsOf(std::string_view text, Unit unit) {
  const std::string plain = WithPlainSigns(text);
  text = Trimmed(plain);
  if (unit == Unit::kLatitude) return ReadingsOfCoordinate(text, "ns");
  if (unit == Unit::kLongitude) return ReadingsOfCoordinate(text, "ew");
  const size_t number_end = text.find_last_of("0123456789.") + 1;
  const std::string_view typed_unit = Trimmed(text.substr(number_end));
  // An exposure of "1/4" would be meant in seconds, and read in milliseconds.
  if (typed_unit.empty()) return unit == Unit::kHertz ? ReadingsOfFraction(text) : ReadingsOfNumber(text);
  for (const Symbol& symbol : kSymbols) {
    for (const std::string_view spelling : Split(symbol.spellings, " ")) {
      if (symbol.unit != unit || spelling != typed_unit) continue;
      std::vector<double> readings = ReadingsOfFraction(text.substr(0, number_end));
      for (double& reading : readings) reading *= symbol.factor;
      return readings;
    }
  }
  return {};
}

}  // namespace gnomon
