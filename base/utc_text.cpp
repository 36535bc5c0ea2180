// GCC takes a variable inside date::from_stream for uninitialised.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include "base/utc_text.h"

#include <date/date.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "base/fail.h"
#include "base/text.h"

namespace gnomon {
namespace {

std::optional<UtcTime> ParseWhole(const std::string& text, const std::string& format) {
  std::istringstream input(text);
  UtcTime time;
  std::string* const no_zone_name = nullptr;
  std::chrono::minutes offset{};
  date::from_stream(input, format.c_str(), time, no_zone_name, &offset);
  if (std::chrono::abs(offset) > std::chrono::hours(18)) return std::nullopt;
  if (input.fail() || input.peek() != std::istringstream::traits_type::eof()) return std::nullopt;
  return time;
}

// Leaves one spelling of what ISO 8601 and RFC 3339 let vary: case, "T" or a space, and the decimal sign.
std::string CanonicalTime(std::string_view text) {
  std::string time = Lowercased(Trimmed(text));
  const size_t date_end = time.find_first_of("t ");
  if (date_end != std::string::npos) time[date_end] = 't';
  std::erase(time, ' ');
  std::ranges::replace(time, ',', '.');
  return time;
}

}  // namespace

UtcTime ParseUtcTime(std::string_view text) {
  const std::string time = CanonicalTime(text);
  const std::optional<double> year = ParseNumber(std::string_view(time).substr(0, 4));
  if (year && *year >= 1900 && *year <= 2199) {
    for (const std::string layout : {"%Y-%m-%dt%H:%M:%S", "%Y-%m-%dt%H:%M", "%Y%m%dt%H%M%S"}) {
      for (const char* zone : {"z", "%Ez", "%z", "utc"}) {
        if (const std::optional<UtcTime> parsed = ParseWhole(time, layout + zone)) return *parsed;
      }
      if (ParseWhole(time, layout)) {
        Fail("{} has no time zone; add Z for UTC, or an offset such as +02:00", Quoted(text));
      }
    }
  }
  Fail("{} is not an ISO 8601 time of the years 1900 to 2199, such as 2026-06-10T07:55:00.7Z", Quoted(text));
}

std::string FormatUtcTime(UtcTime time) { return date::format("%FT%TZ", time); }

}  // namespace gnomon
