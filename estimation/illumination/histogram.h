#pragma once

#include <array>

namespace gnomon {

/// Weighted votes on the logarithm of a quantity.
class LogHistogram {
 public:
  static constexpr int kBins = 256;

  LogHistogram(float lowest_log, float highest_log)
      : lowest_(lowest_log), bin_width_((highest_log - lowest_log) / kBins) {}

  /// Votes outside the range count only towards the total.
  void Add(float log_value, float weight);

  /// Multiplies all weights.
  void Fade(float factor);

  struct Peak {
    float log_value = 0;
    float spread = 0;  ///< Standard deviation of the votes around it.
    float share = 0;   ///< Of all votes that lie around it.
  };

  /// The highest peak, refined by mean shift with a Gaussian of the given width.
  Peak FindPeak(float width) const;

  const std::array<float, kBins>& bins() const { return bins_; }
  /// At a place counted in bins from the lower edge of the first.
  float LogValueAt(float place) const { return lowest_ + place * bin_width_; }
  float total() const { return total_; }

 private:
  float lowest_;
  float bin_width_;
  float total_ = 0;
  std::array<float, kBins> bins_{};
};

}  // namespace gnomon
