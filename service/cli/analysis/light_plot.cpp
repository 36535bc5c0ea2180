#include "service/cli/analysis/light_plot.h"

#include <algorithm>
#include <functional>
#include <opencv2/imgproc.hpp>
#include <set>
#include <span>

#include "base/fail.h"
#include "base/picture_file.h"
#include "base/utc_text.h"
#include "service/cli/analysis/drawing.h"
#include "service/engines/known.h"

namespace gnomon::analysis {
namespace {

constexpr size_t kMostPoints = 8192;

constexpr int kPlotWidth = 1200;
constexpr int kPlotLeft = 70;
constexpr int kPlotRight = 30;
constexpr int kChartHeight = 150;
constexpr int kChartGap = 36;
constexpr int kStatusHeight = 16;

/// 1, 2 or 5 times a power of ten, that cuts `range` into at most `parts`.
double RoundStep(double range, int parts) {
  const double decade = std::pow(10, std::floor(std::log10(range / parts)));
  for (const double factor : {1, 2, 5}) {
    if (decade * factor * parts >= range) return decade * factor;
  }
  return decade * 10;
}

class TimeAxis {
 public:
  explicit TimeAxis(std::span<const Estimate> estimates) {
    if (estimates.empty()) return;
    const auto [first, last] = std::ranges::minmax_element(
        estimates, {}, [](const Estimate& estimate) { return estimate.moment.elapsed; });
    start_ = first->moment;
    span_s_ = std::max(SecondsTo(*last), 1e-3);
  }

  double ColumnOf(const Estimate& estimate) const { return ColumnAt(SecondsTo(estimate)); }

  void Draw(cv::Mat3b& canvas, int top) const {
    constexpr double kFewestUnits = 5;
    const auto [unit_s, name] = span_s_ > kFewestUnits * 3600 ? std::pair(3600, "hours")
                                : span_s_ > kFewestUnits * 60 ? std::pair(60, "minutes")
                                                              : std::pair(1, "seconds");
    const double step = RoundStep(span_s_ / unit_s, 12);
    for (int tick = 0; tick * step * unit_s <= span_s_; ++tick) {
      const int column = cvRound(ColumnAt(tick * step * unit_s));
      cv::line(canvas, {column, top}, {column, top + 4}, kFaintInk);
      WriteText(canvas, fmt::format("{:g}", tick * step), {column, top + 20}, kFaintInk, Align::kCentre);
    }
    const std::string origin =
        start_.utc ? FormatUtcTime(*start_.utc).substr(0, 19) + "Z" : "the first frame";
    WriteText(canvas, fmt::format("{} after {}", name, origin), {kPlotWidth / 2, top + 42}, kInk,
              Align::kCentre);
  }

 private:
  double SecondsTo(const Estimate& estimate) const {
    return std::chrono::duration<double>(estimate.moment.elapsed - start_.elapsed).count();
  }
  double ColumnAt(double seconds) const {
    return kPlotLeft + seconds / span_s_ * (kPlotWidth - kPlotLeft - kPlotRight - 1);
  }

  Moment start_;
  double span_s_ = 1;
};

struct Chart {
  const char* title;
  bool is_colour;
  bool is_share;  ///< Runs from 0 to 1.
  std::function<std::optional<Rgb>(const Estimate&)> value_of;
  float Uncertainty::*error_bar = nullptr;  ///< Is drawn as a band about the green channel.
};

void DrawChart(cv::Mat3b& canvas, const Chart& chart, std::span<const Estimate> estimates,
               const TimeAxis& time, int top) {
  const cv::Rect area(kPlotLeft, top, kPlotWidth - kPlotLeft - kPlotRight, kChartHeight + 1);
  canvas(area) = kPanel;
  WriteText(canvas, chart.title, {kPlotLeft, top - 7});
  float highest = -1;
  for (const Estimate& estimate : estimates) {
    constexpr float kMostRoomForBar = 2;
    const float room = chart.error_bar != nullptr && estimate.uncertainty
                           ? std::min((*estimate.uncertainty).*chart.error_bar, kMostRoomForBar)
                           : 1;
    highest = std::max(highest, room * chart.value_of(estimate).value_or(Rgb::Constant(-1)).maxCoeff());
  }
  if (highest < 0) {
    WriteText(canvas, "not known", (area.tl() + area.br()) / 2, kFaintInk, Align::kCentre);
    return;
  }

  const double range = chart.is_share || highest == 0 ? 1 : 1.02 * highest;
  const double step = RoundStep(range, 5);
  const int ticks = cvCeil(range / step);
  const auto row_of = [&](double value) { return top + kChartHeight * (1 - value / (ticks * step)); };
  for (int tick = 0; tick <= ticks; ++tick) {
    const int row = cvRound(row_of(tick * step));
    cv::line(canvas, {area.x, row}, {area.br().x - 1, row}, kFaintInk * 0.45);
    WriteText(canvas, fmt::format("{:g}", tick * step), {kPlotLeft - 7, row + 4}, kFaintInk, Align::kRight);
  }

  for (size_t index = 0; index < estimates.size() && chart.error_bar != nullptr; ++index) {
    const Estimate& estimate = estimates[index];
    const std::optional<Rgb> value = chart.value_of(estimate);
    if (!value || !estimate.uncertainty) continue;
    const float factor = (*estimate.uncertainty).*chart.error_bar;
    const Estimate& next = estimates[std::min(index + 1, estimates.size() - 1)];
    cv::rectangle(canvas,
                  {cvRound(time.ColumnOf(estimate)), std::max(top, cvRound(row_of(value->y() * factor)))},
                  {cvRound(time.ColumnOf(next)), cvRound(row_of(value->y() / factor))},
                  kPanel * 0.75 + kChannelInks[1] * 0.25, cv::FILLED);
  }

  constexpr int kFractionBits = 4;
  for (int channel = 0; channel < (chart.is_colour ? 3 : 1); ++channel) {
    const cv::Vec3b& ink = chart.is_colour ? kChannelInks[static_cast<size_t>(channel)] : kInk;
    std::optional<cv::Point> previous;
    for (const Estimate& estimate : estimates) {
      const std::optional<Rgb> value = chart.value_of(estimate);
      if (!value) {
        previous.reset();
        continue;
      }
      const cv::Point point =
          cv::Point2d(time.ColumnOf(estimate), row_of((*value)[channel])) * (1 << kFractionBits);
      cv::line(canvas, previous.value_or(point), point, ink, 1, cv::LINE_AA, kFractionBits);
      previous = point;
    }
  }
}

void DrawStatuses(cv::Mat3b& canvas, std::span<const Estimate> estimates, const TimeAxis& time, int top) {
  std::set<LightStatus> seen;
  for (size_t index = 0; index < estimates.size(); ++index) {
    const Estimate& next = estimates[std::min(index + 1, estimates.size() - 1)];
    cv::rectangle(canvas, {cvRound(time.ColumnOf(estimates[index])), top},
                  {cvRound(time.ColumnOf(next)), top + kStatusHeight}, StatusColour(estimates[index].status),
                  cv::FILLED);
    seen.insert(estimates[index].status);
  }
  cv::Point pen(kPlotLeft, top - 7);
  const auto write = [&](const std::string& word, const cv::Vec3b& ink) {
    WriteText(canvas, word, pen, ink);
    pen.x += TextWidth(word + "  ");
  };
  write("Status", kInk);
  for (const LightStatus status : seen) write(StatusName(status), StatusColour(status));
}

}  // namespace

void LightPlot::Add(const Estimate& estimate) {
  if (added_++ % stride_ != 0) return;
  if (kept_.size() == kMostPoints) {
    for (size_t index = 1; index < kMostPoints / 2; ++index) kept_[index] = kept_[2 * index];
    kept_.resize(kMostPoints / 2);
    stride_ *= 2;
  }
  kept_.emplace_back(estimate).warnings = std::vector<Warning>();
}

cv::Mat3b LightPlot::Draw() const {
  using Value = std::optional<Rgb>;
  const std::array<Chart, 5> charts = {{
      {"Sun irradiance, camera units", true, false,
       [](const Estimate& at) { return at.light ? Value(at.light->sun) : std::nullopt; }},
      {"Sky irradiance, camera units", true, false,
       [](const Estimate& at) { return at.light ? Value(at.light->sky) : std::nullopt; }},
      {"Irradiance of level ground, camera units; the band is the error bar of green", true, false,
       [](const Estimate& at) {
         if (!at.light || !at.sun_direction) return Value();
         return Value(at.light->OnLevelGround(DirectionInWorld(*at.sun_direction).z()));
       },
       &Uncertainty::strength},
      {"Shadow: shaded over sunlit ground, with its error bar", true, true,
       [](const Estimate& at) { return at.shadow; }, &Uncertainty::shadow},
      {"Confidence", false, true,
       [](const Estimate& at) {
         return at.confidence ? Value(Rgb::Constant(*at.confidence)) : std::nullopt;
       }},
  }};
  constexpr int kAxisHeight = 56;
  cv::Mat3b canvas(
      static_cast<int>(charts.size()) * (kChartHeight + kChartGap) + kChartGap + kStatusHeight + kAxisHeight,
      kPlotWidth, kPaper);
  const TimeAxis time(kept_);
  int top = kChartGap;
  for (const Chart& chart : charts) {
    DrawChart(canvas, chart, kept_, time, top);
    top += kChartHeight + kChartGap;
  }
  DrawStatuses(canvas, kept_, time, top);
  time.Draw(canvas, top + kStatusHeight + 1);
  return canvas;
}

}  // namespace gnomon::analysis
