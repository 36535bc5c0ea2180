// GCC takes a variable inside date::from_stream for uninitialised.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include "base/utc_text.h"

#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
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
  std::string time = absl::StrReplaceAll(Lowercased(Trimmed(text)), {{"\u2212", "-"}});
  const size_t date_end = time.find_first_of("t ");
  if (date_end != std::string::npos) time[date_end] = 't';
  std::erase(time, ' ');
  std::ranges::replace(time, ',', '.');
  return time;
}

// `wall_clock` is what the zone's clocks show, read as if it were UTC.
UtcTime InZone(UtcTime wall_clock, std::string_view zone_name) {
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(std::string(zone_name), &zone))
    Fail("{} is not a time zone such as Europe/Paris", Quoted(zone_name));
  const auto seconds = std::chrono::floor<std::chrono::seconds>(wall_clock);
  const absl::TimeZone::TimeInfo found =
      zone.At(absl::CivilSecond(1970) + seconds.time_since_epoch().count());
  if (found.kind != absl::TimeZone::TimeInfo::UNIQUE) {
    Fail("the clocks of {} {} that time when they change; give an offset such as +02:00", zone_name,
         found.kind == absl::TimeZone::TimeInfo::SKIPPED ? "skip" : "repeat");
  }
  return UtcTime(std::chrono::seconds(absl::ToUnixSeconds(found.pre))) + (wall_clock - seconds);
}

}  // namespace

UtcTime ParseUtcTime(std::string_view text) {
  text = Trimmed(text);
  const size_t last_word = std::min(text.find_last_of(" [("), text.size());
  const std::string_view zone_name = Trimmed(text.substr(last_word), " []()");
  const bool has_name = !zone_name.empty() && std::isalpha(static_cast<unsigned char>(zone_name[0])) != 0;
  const bool names_zone = has_name && zone_name.find('/') != std::string_view::npos;
  const std::string time = CanonicalTime(names_zone ? text.substr(0, last_word) : text);
  const std::optional<double> year = ParseNumber(std::string_view(time).substr(0, 4));
  if (year && *year >= 1900 && *year <= 2199) {
    for (const std::string layout : {"%Y-%m-%dt%H:%M:%S", "%Y-%m-%dt%H:%M", "%Y%m%dt%H%M%S"}) {
      for (const char* zone : {"z", "%Ez", "%z", "utc", "gmt", "utc%Ez", "gmt%Ez"}) {
        if (const std::optional<UtcTime> parsed = ParseWhole(time, layout + zone)) return *parsed;
      }
      const std::optional<UtcTime> wall_clock = ParseWhole(time, layout);
      if (wall_clock && names_zone) return InZone(*wall_clock, zone_name);
      if (wall_clock || (has_name && ParseWhole(CanonicalTime(text.substr(0, last_word)), layout))) {
        Fail("{} has no time zone{}; add Z for UTC, an offset such as +02:00, or a name such as Europe/Paris",
             Quoted(text), wall_clock ? "" : " but an abbreviation, which may stand for several");
      }
    }
  }
  Fail("{} is not an ISO 8601 time of the years 1900 to 2199, such as 2026-06-10T07:55:00.7Z", Quoted(text));
}

std::string FormatUtcTime(UtcTime time) { return date::format("%FT%TZ", time); }

}  // namespace gnomon
