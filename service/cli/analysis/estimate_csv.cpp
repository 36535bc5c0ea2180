#include "service/cli/analysis/estimate_csv.h"

#include <fmt/core.h>

#include "base/utc_text.h"
#include "service/engines/known.h"

namespace gnomon::analysis {
namespace {

constexpr std::string_view kCsvHeader =
    "frame,time,elapsed,status,confidence,age,sun_azimuth,sun_elevation,sun_r,sun_g,sun_b,sky_r,sky_g,sky_b,"
    "shadow_r,shadow_g,shadow_b,heading,pitch,roll,height,warnings,uncertainty_shadow,uncertainty_strength\n";

// Each function gives its fields, with a comma after each.

std::string Fields(std::optional<double> number) { return number ? fmt::format("{:.6g},", *number) : ","; }

std::string Fields(std::optional<std::chrono::nanoseconds> time) {
  return time ? fmt::format("{:.3f},", std::chrono::duration<double>(*time).count()) : ",";
}

std::string Fields(const std::optional<Rgb>& rgb) {
  return rgb ? Fields(rgb->x()) + Fields(rgb->y()) + Fields(rgb->z()) : ",,,";
}

std::string Fields(const std::optional<SkyAngles>& angles) {
  return angles ? Fields(angles->azimuth_deg) + Fields(angles->elevation_deg) : ",,";
}

std::string Fields(const std::optional<SunAndSky>& light) {
  return light ? Fields(std::optional(light->sun)) + Fields(std::optional(light->sky)) : ",,,,,,";
}

std::string Fields(const PartialPose& pose) {
  return Fields(pose.heading_deg) + Fields(pose.pitch_deg) + Fields(pose.roll_deg) + Fields(pose.height_m);
}

/// Quoted. The fixed first word keeps a spreadsheet from taking a source's name for a formula.
std::string WarningsField(const std::vector<Warning>& warnings) {
  std::string field;
  for (const Warning& warning : warnings) {
    field += field.empty() ? "\"Warning: " : " Warning: ";
    for (const char letter : warning.sentence) field.append(letter == '"' ? 2 : 1, letter);
  }
  return field.empty() ? "" : field + '"';
}

std::string LastFields(const std::optional<Uncertainty>& factors) {
  return factors ? fmt::format(",{:.4g},{:.4g}", factors->shadow, factors->strength) : ",,";
}

}  // namespace

EstimateCsv::EstimateCsv(std::filesystem::path file) : file_(std::move(file), {.grows_if_new = true}) {
  file_.Append(kCsvHeader);
}

void EstimateCsv::Add(const Estimate& estimate) {
  const std::string row =
      fmt::format("{},{},", estimate.frame, estimate.moment.utc ? FormatUtcTime(*estimate.moment.utc) : "") +
      Fields(estimate.moment.elapsed) + StatusName(estimate.status) + "," + Fields(estimate.confidence) +
      Fields(estimate.age) + Fields(estimate.sun_direction) + Fields(estimate.light) +
      Fields(estimate.shadow) + Fields(estimate.pose) + WarningsField(estimate.warnings) +
      LastFields(estimate.uncertainty) + "\n";
  file_.Append(row);
}

}  // namespace gnomon::analysis
