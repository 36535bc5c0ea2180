#pragma once

#include <optional>

#include "estimation/background/background.h"

namespace gnomon {

/// Matches the remembered picture to a frame from the pixels alone, since cameras misreport their exposure.
class ExposureMeter {
 public:
  explicit ExposureMeter(const Grid& grid) : grid_(grid) {}

  /// Under a cloud no one gain fits everything. It is then the gain of the `preferred` cells, the sunlit
  /// ground, because that is where a shadow hides the true colour.
  Exposure Measure(const cv::Mat3b& picture, const Background& background, const cv::Mat1b& preferred);

 private:
  struct Patch {
    Rgb now;  ///< Mean of (level + offset).
    Rgb before;
    cv::Point pixel;
    bool preferred;
  };

  void CollectPatches(const cv::Mat3b& picture, const Background& background, const cv::Mat1b& preferred);
  std::optional<float> GainOf(int channel, bool preferred_only, float exponent);

  Grid grid_;
  std::vector<Patch> patches_;
  std::vector<float> values_;
};

/// The still scene's look as a whole.
struct PictureSummary {
  float contrast_log;  ///< The deviation of its brightness.
  bool looks_daylit;   ///< Daylight reaches the sky and the far parts of a scene; floodlights do not.
};
PictureSummary Summarise(const Background& background);

/// Whether a picture is too dark, too bright or too flat to show a scene.
bool IsBlind(const cv::Mat3b& picture);

}  // namespace gnomon
