#include "render/app/recorder.h"

#include "base/picture_file.h"
#include "camera/recording/picture_folder.h"

namespace gnomon::render {

Recorder::Recorder(OutputOptions options, OutputGuard guard) : options_(std::move(options)) {
  std::vector<std::filesystem::path> folders;
  if (!options_.layers.empty()) folders = {options_.layers / "fill", options_.layers / "shadow"};
  if (!options_.folder.empty()) folders.push_back(options_.folder);
  for (const std::filesystem::path& folder : folders) guard.AdmitFolder(folder);
  for (const std::filesystem::path& folder : folders) MakeFolder(folder);
  if (!options_.video.empty()) guard.AdmitNewFile(options_.video);
}

void Recorder::Write(const Take& take, const Keyed& pictures) {
  // A daemon that restarts counts from 0 again, which must not overwrite the earlier pictures.
  shift_ = std::max(shift_, next_number_ - take.index);
  const std::int64_t number = take.index + shift_;
  next_number_ = number + 1;
  if (writing_.valid()) writing_.get();
  writing_ = std::async(std::launch::async, &Recorder::WriteNow, this, number, take.fps, pictures);
}

void Recorder::WriteNow(std::int64_t number, double fps, const Keyed& pictures) {
  const std::string name = FrameFileName(number);
  if (!options_.folder.empty()) WritePicture(options_.folder / name, pictures.composite);
  if (!options_.layers.empty()) {
    WritePicture(options_.layers / "fill" / name, pictures.fill);
    WritePicture(options_.layers / "shadow" / name, pictures.shadow);
  }
  if (options_.video.empty()) return;
  // A picture is held until the next has come, so that the frame rate is known. It then also stands in for
  // the live frames that were skipped, which keeps the video in time. An outage of over a few seconds is cut.
  constexpr double kLongestGapS = 3;
  fps_ = fps;
  WriteHeld(std::min<std::int64_t>(number - held_number_, 1 + std::lround(kLongestGapS * fps)));
  held_ = pictures.composite;
  held_number_ = number;
}

void Recorder::WriteHeld(std::int64_t times) {
  if (held_.empty()) return;
  if (!video_) video_.emplace(options_.video, held_.size(), fps_);
  for (std::int64_t i = 0; i < times; ++i) video_->Write(held_);
}

void Recorder::Finish() {
  if (writing_.valid()) writing_.get();
  WriteHeld(1);
  if (video_) video_->Finish();
}

}  // namespace gnomon::render
