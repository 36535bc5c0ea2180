#include "render/app/recorder.h"

#include "base/picture_file.h"
#include "camera/recording/picture_folder.h"
#include "render/app/layer_files.h"

namespace gnomon::render {

Recorder::Recorder(OutputOptions options, OutputGuard guard) : options_(std::move(options)) {
  if (!options_.video.empty()) VideoWriter::Check(options_.video, options_.video_options);
  if (!options_.alpha_video.empty()) VideoWriter::Check(options_.alpha_video, AlphaOptions());
  for (const std::filesystem::path& folder : Folders()) guard.AdmitFolder(folder);
  for (const std::filesystem::path& folder : Folders()) MakeFolder(folder);
  if (!options_.video.empty() && !IsLiveTarget(options_.video)) guard.AdmitNewFile(options_.video);
  if (!options_.alpha_video.empty()) guard.AdmitNewFile(options_.alpha_video);
}

std::vector<std::filesystem::path> Recorder::Folders() const {
  std::vector<std::filesystem::path> folders;
  if (!options_.layers.empty()) folders = {options_.layers / "fill", options_.layers / "shadow"};
  if (!options_.folder.empty()) folders.push_back(options_.folder);
  return folders;
}

VideoOptions Recorder::AlphaOptions() const {
  VideoOptions alpha{.quality = options_.video_options.quality,
                     .has_alpha = true,
                     .original = options_.video_options.original};
  if (alpha.original) alpha.original->is_aligned = false;
  return alpha;
}

void Recorder::Write(const Take& take, const Keyed& pictures, bool at_own_pace) {
  // A daemon that restarts counts from 0 again, which must not overwrite the earlier pictures.
  shift_ = std::max(shift_, next_number_ - take.index);
  const std::int64_t number = take.index + shift_;
  next_number_ = number + 1;
  if (writing_.valid()) writing_.get();
  writing_ = std::async(std::launch::async, &Recorder::WriteNow, this, Written{number, pictures, take.pixels},
                        take.fps, at_own_pace);
}

void Recorder::WriteNow(const Written& frame, double fps, bool at_own_pace) {
  if (!options_.folder.empty())
    WritePicture(options_.folder / FrameFileName(frame.number), frame.pictures.composite);
  if (!options_.layers.empty())
    WriteLayerFiles(options_.layers, frame.number, options_.layer_format, frame.pictures);
  fps_ = fps;
  options_.video_options.is_paced = IsLiveTarget(options_.video) && !at_own_pace;
  // The first picture is held until the second has come, so that the frame rate is known.
  const std::optional<Written> before = std::exchange(latest_, frame);
  const bool held_first = std::exchange(holds_first_, !before);
  if (!before) return;
  // A picture stands in for the frames after it that were skipped, which keeps the video in time. A live
  // outage of over a few seconds is cut.
  constexpr double kLongestGapS = 3;
  std::int64_t skipped = frame.number - before->number - 1;
  if (!options_.video_options.original)
    skipped = std::min<std::int64_t>(skipped, std::lround(kLongestGapS * fps));
  WriteToVideos(before->pictures, skipped + (held_first ? 1 : 0));
  WriteToVideos(frame.pictures, 1);
}

void Recorder::WriteToVideos(const Keyed& pictures, std::int64_t times) {
  const cv::Size size = pictures.composite.size();
  if (!video_ && !options_.video.empty()) video_.emplace(options_.video, size, fps_, options_.video_options);
  if (!alpha_video_ && !options_.alpha_video.empty())
    alpha_video_.emplace(options_.alpha_video, size, fps_, AlphaOptions());
  for (std::int64_t i = 0; i < times; ++i) {
    if (video_) video_->Write(pictures.composite, pictures.layers);
    if (alpha_video_) alpha_video_->Write(OverlayOf(pictures));
  }
  is_unread_ = video_ && video_->IsUnread() && !alpha_video_ && Folders().empty();
}

void Recorder::Finish() {
  if (writing_.valid()) writing_.get();
  if (latest_ && std::exchange(holds_first_, false)) WriteToVideos(latest_->pictures, 1);
  if (video_) video_->Finish();
  if (alpha_video_) alpha_video_->Finish();
}

}  // namespace gnomon::render
