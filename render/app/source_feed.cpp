#include "render/app/source_feed.h"

#include <spdlog/spdlog.h>

#include <opencv2/core.hpp>

#include "base/picture_file.h"
#include "base/progress.h"
#include "base/stop_signal.h"
#include "camera/rig_file.h"
#include "camera/source_name.h"
#include "camera/tone/tone_mapper.h"
#include "render/app/service_feed.h"
#include "service/pipeline/solved_clip.h"
#include "service/server/hosted_service.h"

namespace gnomon::render {
namespace {

bool CanBeReadTwice(const SourceName& name, const FrameSource& source) {
  std::error_code ignored;
  return !source.IsLive() && name.source != kDemoSourceName &&
         !std::filesystem::is_fifo(name.source, ignored);
}

class SourceFeed : public Feed {
 public:
  SourceFeed(SourceName name, bool solve_first) : name_(std::move(name)) {
    std::unique_ptr<FrameSource> source = OpenNamedSource(name_);
    if (!solve_first || !CanBeReadTwice(name_, *source)) {
      Host(std::move(source));
      return;
    }
    ProgressBar bar("frames solved", source->FrameCount());
    solved_ = std::make_shared<const SolvedClip>(
        SolveClip(*source, StopSignal(), [&](std::int64_t done) { bar.Show(done); }));
    bar.Erase();
    for (const Warning& warning : solved_->warnings) {
      if (warning.kind != Warning::Kind::kNoPlaceOrTime) spdlog::warn("{}", warning.sentence);
    }
    Host(Reread(OpenNamedSource(name_), *solved_, 0));
  }

  std::optional<Take> Next(std::chrono::milliseconds timeout) override { return frames_->Next(timeout); }
  bool ended() const override { return frames_->ended(); }
  FeedStatus status() const override { return frames_->status(); }
  std::optional<std::int64_t> length() const override { return frames_->length(); }
  bool is_live() const override { return frames_->is_live(); }
  bool can_seek() const override { return solved_ != nullptr; }
  void Seek(std::int64_t index) override { Host(Reread(OpenNamedSource(name_), *solved_, index)); }

 private:
  void Host(std::unique_ptr<FrameSource> source) {
    frames_.reset();
    const HostedService& service =
        service_.emplace(std::move(source), PrintableSource(name_.source), solved_);
    frames_ = OpenServiceFeed(service.connection(), service.is_live(), service.frame_count());
  }

  SourceName name_;
  std::shared_ptr<const SolvedClip> solved_;
  std::optional<HostedService> service_;
  std::unique_ptr<Feed> frames_;
};

/// What the mapper makes of greys, without the steps of its 8 bits.
std::vector<float> GreyCurveOf(const ToneMapper& mapper) {
  constexpr int kEntries = 257;
  constexpr int kSamplesAnEntry = 16;
  cv::Mat3w ramp(kEntries, kSamplesAnEntry);
  for (int i = 0; i < kEntries * kSamplesAnEntry; ++i) {
    ramp(i) = cv::Vec3w::all(cv::saturate_cast<std::uint16_t>(65535 * (i + 0.5 - kSamplesAnEntry / 2.0) /
                                                              ((kEntries - 1) * kSamplesAnEntry)));
  }
  const cv::Mat3b working = mapper.Apply(ramp);
  std::vector<float> curve;
  curve.reserve(kEntries);
  for (int row = 0; row < kEntries; ++row)
    curve.push_back(
        std::max(static_cast<float>(cv::mean(working.row(row))[1] / 255), row == 0 ? 0 : curve.back()));
  return curve;
}

}  // namespace

std::unique_ptr<Feed> OpenSourceFeed(const SourceName& name, bool solve_first) {
  return std::make_unique<SourceFeed>(name, solve_first);
}

std::optional<OriginalVideo> OriginalOf(const SourceName& name) {
  std::error_code ignored;
  if (!IsPath(name.source) || !std::filesystem::is_regular_file(name.source, ignored) ||
      IsPictureName(name.source))
    return std::nullopt;
  const RigFile rig = name.rig_file ? ReadRigFile(*name.rig_file) : RigFile();
  return OriginalVideo{
      .file = name.source,
      .is_aligned = !rig.calibration && !rig.rig.baseline_m && rig.layout != EyeLayout::kSideBySide,
      .yuv = rig.capture.yuv,
      .follows_hdr_tags = rig.tone_mapper || rig.rig.response_origin == ResponseOrigin::kUnknown,
      .working_of_signal = rig.tone_mapper ? GreyCurveOf(*rig.tone_mapper) : std::vector<float>()};
}

}  // namespace gnomon::render
