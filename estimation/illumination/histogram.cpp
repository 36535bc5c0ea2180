#include "estimation/illumination/histogram.h"

#include <tuple>

#include "estimation/numbers.h"

namespace gnomon {

void LogHistogram::Add(float log_value, float weight) {
  total_ += weight;
  const float place = (log_value - lowest_) / bin_width_ - 0.5F;
  if (!(place >= 0 && place < kBins - 1)) return;
  const auto bin = static_cast<size_t>(place);
  const float upper = place - ToFloat(bin);
  bins_[bin] += weight * (1 - upper);
  bins_[bin + 1] += weight * upper;
}

void LogHistogram::Fade(float factor) {
  total_ *= factor;
  for (float& bin : bins_) bin = bin > 1e-20F ? bin * factor : 0;
}

LogHistogram::Peak LogHistogram::FindPeak(float width) const {
  const float sigma = width / bin_width_;
  const auto bin_at = [&](int bin) { return bin >= 0 && bin < kBins ? bins_[static_cast<size_t>(bin)] : 0; };
  const int half_window = Nearest(sigma);
  float window = 0;
  float fullest = 0;
  float centre = 0;
  for (int bin = -half_window; bin < kBins; ++bin) {
    window += bin_at(bin + half_window) - bin_at(bin - half_window - 1);
    if (window > fullest) std::tie(fullest, centre) = std::pair(window, ToFloat(bin));
  }
  if (fullest <= 0) return {};

  constexpr int kShifts = 8;
  float weights = 0;
  float variance = 0;
  float around = 0;
  for (int shift = 0; shift < kShifts; ++shift) {
    float sum = weights = variance = around = 0;
    for (int bin = static_cast<int>(centre - 3 * sigma); ToFloat(bin) <= centre + 3 * sigma; ++bin) {
      const float offset = ToFloat(bin) - centre;
      const float weight = bin_at(bin) * Square(Square(std::max(0.0F, 1 - Square(offset / (3 * sigma)))));
      weights += weight;
      sum += weight * offset;
      around += bin_at(bin);
      variance += bin_at(bin) * Square(offset);
    }
    centre += sum / weights;
  }
  return {LogValueAt(centre + 0.5F), std::sqrt(variance / around) * bin_width_, around / total_};
}

}  // namespace gnomon
