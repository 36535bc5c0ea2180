#include "camera/recording/recording_writer.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/picture_file.h"
#include "base/utc_text.h"
#include "camera/recording/layout.h"
#include "camera/recording/picture_folder.h"
#include "camera/rig_file.h"
#include "camera/tone/tone_keys.h"

namespace gnomon {
namespace {

constexpr const char* kPartialPictureName = ".picture.part";

std::string KnownLengthsText(const Rig& rig, bool heights) {
  std::string entries;
  for (const auto& [from, to, length_m, is_height] : rig.known_lengths) {
    if (is_height != heights) continue;
    entries += fmt::format("    - {{{}: [{}, {}], {}: [{}, {}], length: {}}}\n", heights ? "foot" : "from",
                           from.x, from.y, heights ? "top" : "to", to.x, to.y, length_m);
  }
  return entries.empty() ? "" : (heights ? "  heights:\n" : "  distances:\n") + entries;
}

// Numbers are written with as many digits as it takes to read the same ones back.
std::string RigText(const Rig& rig) {
  std::string text = fmt::format("format: {}\n", kRecordingFormat);
  const auto add = [&](std::string_view key, const auto& value) {
    text += fmt::format("  {}: {}\n", key, value);
  };
  const auto add_known = [&](std::string_view key, const std::optional<double>& value) {
    if (value) add(key, *value);
  };
  if (rig.site || rig.ground_albedo) text += "site:\n";
  if (rig.site) {
    add("latitude", rig.site->latitude_deg);
    add("longitude", rig.site->longitude_deg);
    add("altitude", rig.site->altitude_m);
  }
  if (rig.ground_albedo) add("ground_albedo", *rig.ground_albedo);

  text += "camera:\n";
  add("width", rig.size.width);
  add("height", rig.size.height);
  if (rig.intrinsics) {
    add("fx", rig.intrinsics->fx);
    add("fy", rig.intrinsics->fy);
    add("cx", rig.intrinsics->cx);
    add("cy", rig.intrinsics->cy);
  }
  add_known("baseline", rig.baseline_m);
  text += ToneKeysText(rig);
  add_known("fps", rig.fps);

  const PartialPose& pose = rig.pose;
  if (pose.heading_deg || pose.pitch_deg || pose.roll_deg || pose.height_m) text += "pose:\n";
  add_known("heading", pose.heading_deg);
  add_known("pitch", pose.pitch_deg);
  add_known("roll", pose.roll_deg);
  add_known("height", pose.height_m);

  if (rig.sun) {
    text += "sun:\n";
    add("azimuth", rig.sun->azimuth_deg);
    add("elevation", rig.sun->elevation_deg);
  }

  if (rig.reference_patch || !rig.ignore.empty() || !rig.known_lengths.empty()) text += "scene:\n";
  text += KnownLengthsText(rig, /*heights=*/true) + KnownLengthsText(rig, /*heights=*/false);
  if (rig.reference_patch) {
    const auto& [region, albedo] = *rig.reference_patch;
    add("grey_card", fmt::format("{{x: {}, y: {}, width: {}, height: {}, albedo: [{}, {}, {}]}}", region.x,
                                 region.y, region.width, region.height, albedo[0], albedo[1], albedo[2]));
  }
  if (!rig.ignore.empty()) add("ignore", recording_layout::kIgnoreMask);
  return text;
}

// A pair is matched again on replay, so a disparity that came from it is not saved.
const char* SecondFolder(const Frame& frame) {
  if (!frame.right.empty()) return recording_layout::kRight;
  return frame.disparity.empty() ? nullptr : recording_layout::kDisparity;
}

void RemoveEmptyRecording(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::remove(folder / kPartialPictureName, ignored);
  for (const char* part : recording_layout::kParts) std::filesystem::remove_all(folder / part, ignored);
}

}  // namespace

RecordingWriter::RecordingWriter(std::filesystem::path folder, const Rig& rig, Pace pace)
    : folder_(std::move(folder)), pace_(pace) {
  if (std::filesystem::exists(folder_) &&
      !(std::filesystem::is_directory(folder_) && std::filesystem::is_empty(folder_))) {
    Fail("{} exists, and a recording never overwrites anything; choose a new or empty folder",
         folder_.string());
  }
  MakeFolder(folder_);
  // Made first and exclusively, so that of two recorders that race for a folder only one goes on.
  WriteFile(folder_ / recording_layout::kUnfinished, "", WriteMode::kCreate);
  try {
    WriteFile(folder_ / recording_layout::kRig, RigText(rig), WriteMode::kCreate);
    if (!rig.ignore.empty())
      WriteFile(folder_ / recording_layout::kIgnoreMask, EncodePng(rig.ignore != 0), WriteMode::kCreate);
  } catch (const std::runtime_error&) {
    RemoveEmptyRecording(folder_);
    throw;
  }
}

RecordingWriter::~RecordingWriter() {
  SaveWhatIsLeft();
  if (saved_frames_ == 0) RemoveEmptyRecording(folder_);
}

void RecordingWriter::SaveWhatIsLeft() noexcept {
  try {
    Finish();
  } catch (const std::exception&) {
    // Whoever wants to hear of this calls Finish.
  }
}

void RecordingWriter::Write(const Frame& frame) {
  if (first_.left.empty()) first_ = frame;
  if (frame.left.size() != first_.left.size() || SecondFolder(frame) != SecondFolder(first_) ||
      frame.captured.utc.has_value() != first_.captured.utc.has_value()) {
    Fail("the source's frames changed in size or kind, which one recording cannot hold");
  }
  if (static_cast<size_t>(saved_frames_) + encoding_.size() == kMaxRecordingFrames) {
    Fail("the recording has reached the limit of {} frames", kMaxRecordingFrames);
  }
  // A live source keeps one processor, and its frames queue up behind the one that is being compressed.
  constexpr size_t kLiveFramesQueued = 12;
  const size_t processors = BackgroundThreads();
  const size_t most_at_once = pace_ == Pace::kLive ? processors + kLiveFramesQueued : processors;
  const bool compress = pace_ == Pace::kPatient || compressing_ < processors - 1;
  if (compress) ++compressing_;
  encoding_.emplace_back([this, frame, compress] {
    const auto encode = compress ? EncodePng : EncodeUncompressedPng;
    const cv::Mat second = frame.right.empty() ? cv::Mat(frame.disparity) : cv::Mat(frame.right);
    EncodedFrame encoded{frame.captured, encode(frame.left), second.empty() ? "" : encode(second)};
    if (compress) --compressing_;
    return encoded;
  });
  while (!encoding_.empty() && (encoding_.size() > most_at_once || encoding_.front().IsDone())) {
    SaveOldest();
  }
}

void RecordingWriter::Finish() {
  CheckIntact();
  while (!encoding_.empty()) SaveOldest();
  std::filesystem::remove(folder_ / recording_layout::kUnfinished);
}

void RecordingWriter::CheckIntact() const {
  if (failed_) Fail("{} is unfinished, since a frame could not be saved", folder_.string());
}

void RecordingWriter::SaveOldest() {
  CheckIntact();
  BackgroundJob<EncodedFrame> oldest = std::move(encoding_.front());
  encoding_.pop_front();
  failed_ = true;  // Unless all goes well: after half a frame, nothing may follow.
  Save(oldest.Take());
  failed_ = false;
  ++saved_frames_;
}

void RecordingWriter::Save(const EncodedFrame& frame) {
  constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;
  last_elapsed_ = std::max(last_elapsed_, frame.captured.elapsed - first_.captured.elapsed);
  const std::int64_t elapsed = last_elapsed_.count();
  WriteFile(folder_ / recording_layout::kElapsed,
            fmt::format("{}.{:09}\n", elapsed / kNanosecondsPerSecond, elapsed % kNanosecondsPerSecond),
            WriteMode::kAppend);
  if (frame.captured.utc) {
    WriteFile(folder_ / recording_layout::kTimestamps, FormatUtcTime(*frame.captured.utc) + '\n',
              WriteMode::kAppend);
  }
  if (const char* second = SecondFolder(first_)) SavePicture(second, frame.second);
  SavePicture(recording_layout::kLeft, frame.left);
}

void RecordingWriter::SavePicture(const char* subfolder, const std::string& bytes) const {
  if (saved_frames_ == 0) MakeFolder(folder_ / subfolder);
  WriteFileAtomically(folder_ / subfolder / FrameFileName(saved_frames_), bytes,
                      {.sync = false, .draft = folder_ / kPartialPictureName});
}

}  // namespace gnomon
