#include "camera/live/bracket.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"

namespace gnomon {
namespace {

constexpr int kMostStopsEachWay = 8;

// The bracket ends where three quarters of the picture are darker, or brighter, than these levels.
constexpr double kDarkEnoughLevel = 50;
constexpr double kBrightEnoughLevel = 190;

// A camera takes up to four frames to show a new exposure, and as many more wait in the queue of a busy
// machine. Some cameras then ramp to it.
constexpr int kFramesInFlight = 8;
constexpr int kMostFramesToSettle = 30;
constexpr double kSettledLevels = 0.7;

constexpr double kSameLightLevels = 1.5;  // About 3 % of the light.

class Bracketing {
 public:
  Bracketing(FrameSource& camera, std::stop_token stop, std::function<void()> on_frame)
      : camera_(camera), stop_(std::move(stop)), on_frame_(std::move(on_frame)) {}
  Bracketing(const Bracketing&) = delete;
  Bracketing& operator=(const Bracketing&) = delete;
  ~Bracketing() { Restore(); }

  std::optional<BracketedPicture> Take(int stops) {
    is_restored_ = false;
    const std::optional<double> exposure = camera_.OverrideExposure(std::exp2(stops));
    if (!exposure) return std::nullopt;
    return BracketedPicture{Settled(), *exposure};
  }

  void Restore() {
    if (!std::exchange(is_restored_, true)) camera_.OverrideExposure(std::nullopt);
  }

  LevelHistogram Settled() {
    for (int frame = 0; frame < kFramesInFlight; ++frame) Next();
    LevelHistogram levels(Next());
    for (int frame = 0; frame < kMostFramesToSettle; ++frame) {
      const LevelHistogram before = std::exchange(levels, LevelHistogram(Next()));
      if (levels.DistanceTo(before) < kSettledLevels) return levels;
    }
    Fail("the picture does not come to rest");
  }

 private:
  cv::Mat3b Next() {
    const Reading reading = camera_.Read(stop_);
    on_frame_();
    if (const Outage* outage = std::get_if<Outage>(&reading)) Fail("{}", outage->cause);
    if (std::holds_alternative<EndOfSource>(reading)) Fail("it was stopped");
    return std::get<Frame>(reading).left;
  }

  FrameSource& camera_;
  std::stop_token stop_;
  std::function<void()> on_frame_;
  bool is_restored_ = true;
};

}  // namespace

std::optional<MeasuredResponse> BracketCamera(FrameSource& camera, const std::stop_token& stop,
                                              const std::function<void()>& on_frame) {
  Bracketing bracketing(camera, stop, on_frame);
  const std::optional<BracketedPicture> first = bracketing.Take(0);
  if (!first) return std::nullopt;
  const auto take = [&](int stops) {
    std::optional<BracketedPicture> picture = bracketing.Take(stops);
    if (!picture) Fail("the camera refused an exposure");
    return *picture;
  };
  std::vector<BracketedPicture> pictures;
  std::optional<std::pair<int, LevelHistogram>> witness;  // The earliest that would show a change of light.
  const auto keep = [&](int stops, const BracketedPicture& picture) {
    pictures.push_back(picture);
    const double median = picture.levels.Quantile(0.5);
    if (!witness && median > kDarkEnoughLevel && median < kBrightEnoughLevel)
      witness = {stops, picture.levels};
  };
  keep(0, *first);
  for (const int way : {-1, 1}) {
    BracketedPicture last = *first;
    for (int stops = 1; stops <= kMostStopsEachWay; ++stops) {
      if (way < 0 ? last.levels.Quantile(0.75) < kDarkEnoughLevel
                  : last.levels.Quantile(0.25) > kBrightEnoughLevel)
        break;
      const double before = std::exchange(last, take(way * stops)).exposure;
      if (last.exposure == before) break;
      keep(way * stops, last);
    }
  }
  const double drift = witness ? take(witness->first).levels.DistanceTo(witness->second) : 0;
  bracketing.Restore();
  bracketing.Settled();
  if (!witness) Fail("no exposure gives a picture that is neither dark nor bright");
  if (drift > kSameLightLevels) Fail("the light changed meanwhile");
  return ResponseFromBracket(std::move(pictures));
}

}  // namespace gnomon
