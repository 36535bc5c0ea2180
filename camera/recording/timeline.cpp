#include "camera/recording/timeline.h"

#include <cmath>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "base/utc_text.h"
#include "camera/limits.h"
#include "camera/recording/layout.h"

namespace gnomon {
namespace {

using std::chrono::nanoseconds;

constexpr size_t kMaxTimelineBytes = 512 * kMebibyte;

nanoseconds FromSeconds(double seconds) {
  if (std::abs(seconds) > kMaxElapsedSeconds) Fail("{} seconds is past the limit of a century", seconds);
  return nanoseconds(std::llround(seconds * 1e9));
}

nanoseconds ParseElapsed(std::string_view text) {
  const std::optional<double> seconds = ParseNumber(text);
  if (!seconds) Fail("{} is not a number of seconds", Quoted(text));
  return FromSeconds(*seconds);
}

nanoseconds ParseTimestamp(std::string_view text) { return ParseUtcTime(text).time_since_epoch(); }

// A recorder that was stopped may leave half a line, and a power cut zeros after that.
std::string ReadWholeLines(const std::filesystem::path& file) {
  std::string text = PlainText(ReadFile(file, kMaxTimelineBytes));
  text.resize(text.rfind('\n', text.find('\0')) + 1);
  return text;
}

// A file with one time for each picture, or nothing if there is no such file.
std::vector<nanoseconds> ReadTimes(const std::filesystem::path& file, nanoseconds (*parse)(std::string_view),
                                   const PictureFolder& left, bool unfinished, bool may_step) {
  std::vector<nanoseconds> times;
  if (!std::filesystem::exists(std::filesystem::symlink_status(file))) return times;
  const std::string text = unfinished ? ReadWholeLines(file) : ReadTextFile(file, kMaxTimelineBytes);
  std::string_view rest = text;
  for (size_t number = 1; !rest.empty() && !(unfinished && times.size() == left.names.size()); ++number) {
    const std::string_view whole_line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), whole_line.size() + 1));
    const std::string_view line = Trimmed(whole_line, " \t\"");
    if (line.empty() || line.starts_with('#')) continue;
    At(fmt::format("{}:{}", file.string(), number), [&] {
      const nanoseconds time = parse(line);
      if (!may_step && !times.empty() && time < times.back()) {
        Fail("{} is earlier than the line before", Quoted(line));
      }
      times.push_back(time);
    });
  }
  if (unfinished ? times.empty() : times.size() != left.names.size()) {
    const std::optional<std::filesystem::path> gap = left.FirstGap();
    Fail("{} has {} times, but {} has {} pictures{}", file.string(), times.size(), left.path.string(),
         left.names.size(), gap ? fmt::format(": {} is missing", gap->string()) : "");
  }
  return times;
}

std::vector<nanoseconds> EvenTimes(const std::filesystem::path& recording, const PictureFolder& left,
                                   const RigFile& rig_file) {
  if (!rig_file.rig.fps) {
    Fail("{} has no {}, so {} must give camera.fps", recording.string(), recording_layout::kTimestamps,
         rig_file.Name());
  }
  if (const std::optional<std::filesystem::path> gap = left.FirstGap()) {
    Fail("{} is missing; if the gap is meant, give the pictures' times in {}", gap->string(),
         recording_layout::kTimestamps);
  }
  std::vector<nanoseconds> times(left.names.size());
  for (size_t i = 0; i < times.size(); ++i)
    times[i] = FromSeconds(static_cast<double>(i) / *rig_file.rig.fps);
  return times;
}

}  // namespace

std::vector<Moment> ReadTimeline(const std::filesystem::path& recording, const PictureFolder& left,
                                 const RigFile& rig_file, bool unfinished) {
  std::vector<nanoseconds> steady =
      ReadTimes(recording / recording_layout::kElapsed, ParseElapsed, left, unfinished, /*may_step=*/false);
  const std::vector<nanoseconds> utc = ReadTimes(recording / recording_layout::kTimestamps, ParseTimestamp,
                                                 left, unfinished, /*may_step=*/!steady.empty());
  if (steady.empty()) steady = utc.empty() ? EvenTimes(recording, left, rig_file) : utc;

  std::vector<Moment> moments(utc.empty() ? steady.size() : std::min(steady.size(), utc.size()));
  for (size_t i = 0; i < moments.size(); ++i) {
    moments[i].elapsed = steady[i] - steady.front();
    if (!utc.empty()) {
      moments[i].utc = UtcTime(utc[i]);
    } else if (rig_file.start_time) {
      moments[i].utc = *rig_file.start_time + moments[i].elapsed;
    }
  }
  return moments;
}

std::vector<Moment> TimelineOfPictures(const std::filesystem::path& source, const PictureFolder& pictures,
                                       const RigFile& rig_file) {
  if ((rig_file.start_time && pictures.names.size() > 1) ||
      std::filesystem::exists(source / recording_layout::kTimestamps) ||
      std::filesystem::exists(source / recording_layout::kElapsed)) {
    return ReadTimeline(source, pictures, rig_file, /*unfinished=*/false);
  }
  constexpr double kAssumedFps = 25;  // As FFmpeg does.
  std::vector<Moment> moments(pictures.names.size());
  for (size_t i = 0; i < moments.size(); ++i) {
    moments[i] = {FromSeconds(static_cast<double>(i) / rig_file.rig.fps.value_or(kAssumedFps)),
                  rig_file.start_time};
  }
  return moments;
}

}  // namespace gnomon
