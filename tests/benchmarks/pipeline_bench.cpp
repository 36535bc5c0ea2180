#include "tests/benchmarks/pipeline_bench.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/background_segm.hpp>
#include <utility>

#include "base/fail.h"
#include "base/progress.h"
#include "service/pipeline/pipeline.h"
#include "tests/benchmarks/peers.h"

namespace gnomon::bench {
namespace {

constexpr size_t kMostClipBytes = size_t{2} << 30;
constexpr double kMegabyte = 1e6;

std::array<cv::Mat, 3> PicturesOf(const Frame& frame) { return {frame.left, frame.right, frame.disparity}; }

size_t BytesOf(const Frame& frame) {
  size_t bytes = 0;
  for (const cv::Mat& picture : PicturesOf(frame))
    bytes += picture.empty() ? 0 : picture.total() * picture.elemSize();
  return bytes;
}

double HeapMb() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / kMegabyte;
}

double ResidentMb() {
  double all_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * getpagesize() / kMegabyte;
}

double ProcessorMs() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

template <typename Work>
double ProcessorMs(const Work& work) {
  const double start = ProcessorMs();
  work();
  return ProcessorMs() - start;
}

/// The times of one job, for each frame in each pass.
class Series {
 public:
  void Add(size_t frame, double ms) {
    if (frame < kWarmUpFrames) return;
    times_.resize(std::max(times_.size(), frame - kWarmUpFrames + 1));
    std::vector<double>& of_frame = times_[frame - kWarmUpFrames];
    of_frame.insert(std::ranges::upper_bound(of_frame, ms), ms);
  }

  double Mean() const {
    const std::vector<double> medians = Medians();
    return std::reduce(medians.begin(), medians.end()) / static_cast<double>(medians.size());
  }

  double P99() const {
    std::vector<double> medians = Medians();
    std::ranges::sort(medians);
    return medians[(99 * medians.size() + 99) / 100 - 1];
  }

 private:
  std::vector<double> Medians() const {
    std::vector<double> medians(times_.size());
    std::ranges::transform(times_, medians.begin(), [](const std::vector<double>& sorted) {
      return sorted.empty() ? 0 : sorted[sorted.size() / 2];
    });
    return medians;
  }

  std::vector<std::vector<double>> times_;
};

/// Splits each frame's time at the ends of the pipeline's stages.
class StageClock {
 public:
  void Start() { last_end_ms_ = ProcessorMs(); }

  void End(std::string_view name) {
    auto stage = std::ranges::find(stages_, name, &Stage::name);
    if (stage == stages_.end()) stage = stages_.insert(stage, {std::string(name), 0, {}});
    const double now = ProcessorMs();
    stage->in_frame_ms += now - std::exchange(last_end_ms_, now);
  }

  void Book(size_t frame) {
    for (Stage& stage : stages_) stage.series.Add(frame, std::exchange(stage.in_frame_ms, 0));
  }

  std::vector<std::pair<std::string, double>> Means() const {
    std::vector<std::pair<std::string, double>> means(stages_.size());
    std::ranges::transform(stages_, means.begin(),
                           [](const Stage& stage) { return std::pair(stage.name, stage.series.Mean()); });
    return means;
  }

 private:
  struct Stage {
    std::string name;
    double in_frame_ms;
    Series series;
  };

  std::vector<Stage> stages_;
  double last_end_ms_ = 0;
};

struct AllSeries {
  Series pipeline;
  StageClock stages;
  Series mog2;
  Series sgbm;
  Series read;
};

/// Returns the heap that the pipeline holds at the end.
double PlayPipeline(const Clip& clip, AllSeries& series) {
  const double heap_before = HeapMb();
  Pipeline pipeline(clip.rig, [&series](std::string_view stage) { series.stages.End(stage); });
  for (size_t index = 0; index < clip.frames.size(); ++index) {
    Frame frame = clip.frames[index];
    series.stages.Start();
    series.pipeline.Add(index, ProcessorMs([&] { pipeline.ProcessForLight(frame); }));
    series.stages.Book(index);
  }
  return HeapMb() - heap_before;
}

void PlayMog2(const Clip& clip, Series& series) {
  const cv::Ptr<cv::BackgroundSubtractorMOG2> mog2 = cv::createBackgroundSubtractorMOG2();
  cv::Mat mask;
  for (size_t index = 0; index < clip.frames.size(); ++index) {
    series.Add(index, ProcessorMs([&] { mog2->apply(clip.frames[index].left, mask); }));
  }
}

void PlaySgbm(const Clip& clip, Series& series) {
  const cv::Ptr<cv::StereoSGBM> sgbm = MakeSgbm(clip.rig.size.width, false);
  cv::Mat left;
  cv::Mat right;
  cv::Mat disparity;
  // It learns nothing, so one frame warms it up.
  for (size_t index = kWarmUpFrames - 1; index < clip.frames.size(); ++index) {
    cv::cvtColor(clip.frames[index].left, left, cv::COLOR_BGR2GRAY);
    cv::cvtColor(clip.frames[index].right, right, cv::COLOR_BGR2GRAY);
    series.Add(index, ProcessorMs([&] { sgbm->compute(left, right, disparity); }));
  }
}

void PlayRead(const Clip& clip, Series& series) {
  for (size_t index = 0; index < clip.frames.size(); ++index) {
    series.Add(index, ProcessorMs([&] {
                 for (const cv::Mat& picture : PicturesOf(clip.frames[index])) {
                   if (!picture.empty()) cv::countNonZero(picture.reshape(1));
                 }
               }));
  }
}

}  // namespace

Clip Decode(FrameSource& source, size_t most_frames) {
  Clip clip{source.rig(), {}};
  ProgressBar progress("frames decoded", source.FrameCount());
  for (size_t bytes = 0; clip.frames.size() < most_frames && bytes < kMostClipBytes;) {
    Reading reading = source.Read({});
    if (const Outage* outage = std::get_if<Outage>(&reading)) Fail("{}", outage->cause);
    if (std::holds_alternative<EndOfSource>(reading)) break;
    bytes += BytesOf(clip.frames.emplace_back(std::get<Frame>(std::move(reading))));
    progress.Show(std::ssize(clip.frames));
  }
  if (clip.frames.size() <= kWarmUpFrames) {
    Fail("there are only {} frames, and the first {} are not timed", clip.frames.size(), kWarmUpFrames);
  }
  return clip;
}

Timings Time(const Clip& clip, int passes) {
  cv::setNumThreads(0);
  const bool is_stereo = !clip.frames.front().right.empty();
  AllSeries series;
  double pipeline_mb = 0;
  ProgressBar progress("passes", passes);
  for (int pass = 0; pass < passes; ++pass) {
    progress.Show(pass);
    pipeline_mb = PlayPipeline(clip, series);
    PlayMog2(clip, series.mog2);
    if (is_stereo) PlaySgbm(clip, series.sgbm);
    PlayRead(clip, series.read);
  }
  return {.frames = clip.frames.size() - kWarmUpFrames,
          .pipeline_ms = series.pipeline.Mean(),
          .pipeline_p99_ms = series.pipeline.P99(),
          .stages_ms = series.stages.Means(),
          .mog2_ms = series.mog2.Mean(),
          .sgbm_ms = is_stereo ? std::optional(series.sgbm.Mean()) : std::nullopt,
          .read_ms = series.read.Mean(),
          .pipeline_mb = pipeline_mb};
}

std::vector<MemoryReading> Endure(const Clip& clip, std::int64_t frames) {
  constexpr std::int64_t kReadings = 10;
  cv::setNumThreads(0);
  const std::int64_t last = std::ssize(clip.frames) - 1;
  const Moment start = clip.frames.front().captured;
  const std::chrono::nanoseconds interval = (clip.frames.back().captured.elapsed - start.elapsed) / last;
  const double clip_mb = static_cast<double>(BytesOf(clip.frames.front()) * clip.frames.size()) / kMegabyte;
  std::vector<MemoryReading> readings;
  readings.reserve(kReadings);
  ProgressBar progress("frames", frames);
  const double heap_before = HeapMb();
  Pipeline pipeline(clip.rig);
  for (std::int64_t index = 0; index < frames; ++index) {
    Frame frame = clip.frames[static_cast<size_t>(last - std::abs(index % (2 * last) - last))];
    frame.index = index;
    frame.captured.elapsed = start.elapsed + index * interval;
    if (start.utc) frame.captured.utc = *start.utc + index * interval;
    pipeline.ProcessForLight(frame);
    progress.Show(index + 1);
    if ((index + 1) * kReadings / frames > std::ssize(readings))
      readings.push_back({index + 1, HeapMb() - heap_before, ResidentMb() - clip_mb});
  }
  return readings;
}

}  // namespace gnomon::bench
