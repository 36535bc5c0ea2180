#include "service/cli/estimate_text.h"

#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>
#include <unistd.h>

#include <cstdlib>
#include <vector>

#include "service/client/missing_to_draw.h"
#include "service/server/estimate_message.h"

namespace gnomon {
namespace {

double SecondsOf(const google::protobuf::Duration& duration) {
  return std::chrono::duration<double>(FromMessage(duration)).count();
}

std::string Swatch(const Rgb& linear) {
  const auto level = [&](int channel) {
    return std::lround(255 * Response().Encode(std::clamp(linear[channel], 0.0F, 1.0F)));
  };
  return fmt::format("\x1b[48;2;{};{};{}m  \x1b[0m ", level(0), level(1), level(2));
}

/// A light has no upper bound, so its swatch shows the hue at full brightness.
std::string ColourText(const v1::Rgb& message, bool swatch, bool is_light) {
  const Rgb colour = FromMessage(message);
  const float full_scale = is_light && colour.maxCoeff() > 0 ? colour.maxCoeff() : 1;
  return (swatch ? Swatch(colour / full_scale) : "") +
         fmt::format("{:.{}f}", fmt::join(colour.data(), colour.data() + 3, " "), is_light ? 2 : 3);
}

std::string TimeOfDay(const v1::Estimate& estimate) {
  if (!estimate.has_time()) return fmt::format("{:7.1f} s", SecondsOf(estimate.elapsed()));
  return google::protobuf::util::TimeUtil::ToString(estimate.time()).substr(sizeof("2026-06-10"), 8) + "Z";
}

std::string PoseText(const v1::Pose& pose) {
  std::vector<std::string> parts;
  if (pose.has_heading()) parts.push_back(fmt::format("heading {:.1f}°", pose.heading()));
  if (pose.has_pitch()) parts.push_back(fmt::format("pitch {:.1f}°", pose.pitch()));
  if (pose.has_roll()) parts.push_back(fmt::format("roll {:.1f}°", pose.roll()));
  if (pose.has_height()) parts.push_back(fmt::format("height {:.2f} m", pose.height()));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string UncertaintyText(const v1::Uncertainty& uncertainty) {
  return fmt::format("shadow ×/÷{:.2f}, strength ×/÷{:.2f}", uncertainty.shadow(), uncertainty.strength());
}

std::string UptimeText(std::int64_t seconds) {
  return fmt::format("{} d {:02}:{:02}:{:02}", seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60,
                     seconds % 60);
}

}  // namespace

bool OutputTakesColour() { return isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr; }

std::string EstimateLine(const v1::Estimate& estimate, bool swatches) {
  std::string line =
      fmt::format("{} {:8}", TimeOfDay(estimate), v1::Estimate::Status_Name(estimate.status()));
  line += estimate.has_confidence() ? fmt::format(" {:3.0f}%", 100 * estimate.confidence()) : "     ";
  if (estimate.has_shadow()) line += "  shadow " + ColourText(estimate.shadow(), swatches, false);
  if (estimate.has_sky()) line += "  sky " + ColourText(estimate.sky().irradiance(), swatches, true);
  const v1::Sun& sun = estimate.sun();
  if (estimate.has_sun()) line += "  sun";
  if (sun.has_irradiance()) line += " " + ColourText(sun.irradiance(), swatches, true);
  if (sun.has_azimuth()) line += fmt::format(" az {:.1f}° el {:.1f}°", sun.azimuth(), sun.elevation());
  if (estimate.has_uncertainty()) line += "  (" + UncertaintyText(estimate.uncertainty()) + ")";
  return line;
}

std::string StatusText(const v1::DaemonStatus& status, bool swatches) {
  std::vector<std::string> lines;
  const auto add = [&](const char* label, const std::string& text) {
    lines.push_back(fmt::format("{:18}{}", label, text));
  };
  add("daemon", fmt::format("gnomond {}, up {}", status.version(), UptimeText(status.uptime().seconds())));
  add("source", fmt::format("{}, {}x{}", status.source(), status.width(), status.height()));
  add("frames", fmt::format("{} at {:.1f}/s, {} dropped", status.frames(), status.frame_rate(),
                            status.dropped_frames()));
  if (status.has_valid_depth()) add("valid depth", fmt::format("{:.0f}%", 100 * status.valid_depth()));
  if (status.has_row_misalignment())
    add("row misalignment", fmt::format("{:.2f} px", status.row_misalignment()));
  add("subscribers", fmt::format("{} to estimates, {} to frames", status.estimate_subscribers(),
                                 status.frame_subscribers()));

  const v1::Estimate& estimate = status.estimate();
  std::string state = v1::Estimate::Status_Name(estimate.status());
  if (estimate.has_confidence()) state += fmt::format(", confidence {:.0f}%", 100 * estimate.confidence());
  if (estimate.has_age()) state += fmt::format(", shadows seen {:.1f} s ago", SecondsOf(estimate.age()));
  add("status", state);
  const v1::Sun& sun = estimate.sun();
  if (sun.has_azimuth()) {
    add("sun's position", fmt::format("azimuth {:.1f}°, elevation {:.1f}°", sun.azimuth(), sun.elevation()));
  }
  if (sun.has_irradiance()) add("sun", ColourText(sun.irradiance(), swatches, true));
  if (estimate.has_sky()) add("sky", ColourText(estimate.sky().irradiance(), swatches, true));
  if (estimate.has_shadow()) add("shadow", ColourText(estimate.shadow(), swatches, false));
  if (estimate.has_uncertainty()) add("uncertainty", UncertaintyText(estimate.uncertainty()));
  if (estimate.has_pose()) add("pose", PoseText(estimate.pose()));
  for (const v1::Warning& warning : estimate.warnings()) add("warning", warning.sentence());
  if (const std::string missing = MissingToDraw(estimate); !missing.empty()) add("warning", missing);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace gnomon
