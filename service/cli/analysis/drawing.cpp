#include "service/cli/analysis/drawing.h"

#include <opencv2/imgproc.hpp>

namespace gnomon::analysis {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
constexpr double kFontScale = 0.45;

}  // namespace

int TextWidth(const std::string& text) { return cv::getTextSize(text, kFont, kFontScale, 1, nullptr).width; }

void WriteText(cv::Mat3b& canvas, const std::string& text, cv::Point anchor, const cv::Vec3b& ink,
               Align align) {
  if (align != Align::kLeft) anchor.x -= TextWidth(text) / (align == Align::kCentre ? 2 : 1);
  cv::putText(canvas, text, anchor, kFont, kFontScale, ink, 1, cv::LINE_AA);
}

cv::Vec3b StatusColour(LightStatus status) {
  switch (status) {
    case LightStatus::kMeasured:
      return {110, 205, 95};
    case LightStatus::kTracked:
      return {225, 190, 70};
    case LightStatus::kOvercast:
      return {200, 200, 200};
    case LightStatus::kNight:
      return {215, 110, 135};
    case LightStatus::kStale:
      return {90, 95, 245};
    case LightStatus::kWaiting:
      break;
  }
  return {70, 185, 235};
}

}  // namespace gnomon::analysis
