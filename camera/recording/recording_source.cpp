#include "camera/recording/recording_source.h"

#include <algorithm>
#include <deque>

#include "base/fail.h"
#include "base/picture_file.h"
#include "base/picture_size.h"
#include "base/thread_pool.h"
#include "camera/recording/layout.h"
#include "camera/recording/photo.h"
#include "camera/recording/picture_folder.h"
#include "camera/recording/timeline.h"
#include "camera/rectifier.h"

namespace gnomon {
namespace {

// Decoding a PNG takes several times as long as estimating from it, so one thread would not keep up.
size_t FramesToDecodeAhead() { return std::min<size_t>(BackgroundThreads(), 4); }

DepthInput FindDepthInput(const std::filesystem::path& folder, const RigFile& rig_file) {
  if (rig_file.layout == EyeLayout::kSingle) return DepthInput::kNone;
  if (std::filesystem::exists(folder / recording_layout::kDisparity)) return DepthInput::kDisparity;
  if (std::filesystem::exists(folder / recording_layout::kRight)) return DepthInput::kRightPicture;
  return DepthInput::kNone;
}

class RecordingSource final : public FrameSource {
 public:
  RecordingSource(const std::filesystem::path& folder, const RigFile& rig_file)
      : depth_(FindDepthInput(folder, rig_file)), left_(folder / recording_layout::kLeft) {
    const bool unfinished = std::filesystem::exists(folder / recording_layout::kUnfinished);
    if (depth_ != DepthInput::kNone) {
      PictureFolder& second =
          second_.emplace(folder / (depth_ == DepthInput::kDisparity ? recording_layout::kDisparity
                                                                     : recording_layout::kRight));
      if (unfinished) {
        const size_t pairs = std::min(left_.names.size(), second.names.size());
        left_.names.resize(pairs);
        second.names.resize(pairs);
      }
      left_.CheckPairedWith(second);
    }
    moments_ = ReadTimeline(folder, left_, rig_file, unfinished);
    picture_size_ = read_(left_.File(0)).size();
    FitToFirstPicture(rig_file);
  }

  RecordingSource(const std::filesystem::path& pictures, PictureFolder photos, RigFile rig_file)
      : read_(ReadPhoto), depth_(DepthInput::kNone), left_(std::move(photos)) {
    picture_size_ = read_(left_.File(0)).size();
    if (left_.names.size() == 1) rig_file = WithExif(std::move(rig_file), left_.File(0), picture_size_);
    moments_ = TimelineOfPictures(pictures, left_, rig_file);
    FitToFirstPicture(rig_file);
  }

  const Rig& rig() const override { return rectifier_->rig(); }
  std::optional<std::int64_t> FrameCount() const override { return moments_.size(); }

  Reading Read(const std::stop_token& stop) override {
    DecodeAhead();
    if (decoding_.empty() || stop.stop_requested()) return EndOfSource{};
    BackgroundJob<Frame> next = std::move(decoding_.front());
    decoding_.pop_front();
    next.Wait();
    DecodeAhead();
    return next.Take();
  }

 private:
  void FitToFirstPicture(const RigFile& rig_file) {
    // The first picture may be the odd one out, so an error about a size names it.
    try {
      rectifier_ = std::make_unique<Rectifier>(FitGeometry(rig_file, picture_size_, depth_));
    } catch (const UnusableCalibration&) {
      throw;
    } catch (const std::runtime_error& error) {
      Fail("{}: {}", left_.File(0).string(), error.what());
    }
    // The first pair settles the order of the eyes, whichever thread would have come first.
    if (rig().baseline_m && depth_ != DepthInput::kDisparity) Decode(0);
  }

  void DecodeAhead() {
    while (decoding_.size() < frames_ahead_ && next_to_decode_ < moments_.size()) {
      decoding_.emplace_back([this, index = next_to_decode_++] { return Decode(index); });
    }
  }

  template <typename Picture>
  Picture ReadSized(Picture (*read)(const std::filesystem::path&), const std::filesystem::path& file) const {
    Picture picture = read(file);
    if (picture.size() != picture_size_) {
      Fail("{}: its size is {}, but that of {} is {}", file.string(), SizeText(picture.size()),
           left_.File(0).string(), SizeText(picture_size_));
    }
    return picture;
  }

  Frame Decode(size_t index) const {
    const cv::Mat3b left = ReadSized(read_, left_.File(index));
    Frame frame;
    if (!second_) {
      frame = rectifier_->Rectify({left});
    } else if (depth_ == DepthInput::kRightPicture) {
      frame = rectifier_->RectifyPair(left, ReadSized(read_, second_->File(index)));
    } else {
      frame = rectifier_->RectifyWithDisparity(left, ReadSized(ReadDisparity, second_->File(index)));
    }
    frame.index = static_cast<std::int64_t>(index);
    frame.captured = moments_[index];
    return frame;
  }

  const size_t frames_ahead_ = FramesToDecodeAhead();
  cv::Mat3b (*read_)(const std::filesystem::path&) = ReadPicture;
  DepthInput depth_;
  PictureFolder left_;
  std::optional<PictureFolder> second_;
  std::vector<Moment> moments_;
  cv::Size picture_size_;
  std::unique_ptr<const Rectifier> rectifier_;
  size_t next_to_decode_ = 0;
  std::deque<BackgroundJob<Frame>> decoding_;  // Last, so that its jobs end before the rest goes.
};

}  // namespace

std::unique_ptr<FrameSource> OpenRecording(const std::filesystem::path& folder, const RigFile& rig_file) {
  return std::make_unique<RecordingSource>(folder, rig_file);
}

std::unique_ptr<FrameSource> OpenPictures(const std::filesystem::path& pictures, const RigFile& rig_file) {
  PictureFolder photos(pictures);
  for (const std::filesystem::path& named : rig_file.named_files) {  // The mask may lie among them.
    const std::string name = named.filename();
    std::error_code error;
    if (photos.names.size() > 1 && std::filesystem::equivalent(named, photos.path / name, error))
      std::erase(photos.names, name);
  }
  return std::make_unique<RecordingSource>(pictures, std::move(photos), rig_file);
}

}  // namespace gnomon
