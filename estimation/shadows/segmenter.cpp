#include "estimation/shadows/segmenter.h"

#include <opencv2/dnn.hpp>
#include <opencv2/imgproc.hpp>

asm(".section .rodata\n"
    "gnomon_segmenter_weights: .incbin \"" GNOMON_SEGMENTER_WEIGHTS
    "\"\n"
    "gnomon_segmenter_weights_end:\n"
    ".previous");
// NOLINTNEXTLINE(modernize-avoid-c-arrays)
extern "C" __attribute__((visibility("hidden"))) const char gnomon_segmenter_weights[],
    gnomon_segmenter_weights_end[];

namespace gnomon {
namespace {

constexpr int kStride = 16;  ///< The network's coarsest level, of which the input's sides are multiples.
constexpr int kSunBlock = 8;
/// A class's lead over the others is kept in a byte, in which this level is a tie.
constexpr float kTieLevel = 127.5F;
constexpr float kLevelsPerLogit = 16;

cv::Mat1f PlaneOf(cv::Mat& blob, int index) {
  return {blob.size[2], blob.size[3], blob.ptr<float>(0, index)};
}

cv::Mat Shrunk(const cv::Mat& picture, int factor) {
  if (factor == 1) return picture;
  cv::Mat small;
  const cv::Size size = picture.size() / factor;
  cv::resize(picture(cv::Rect({}, size * factor)), small, size, 0, 0, cv::INTER_AREA);
  return small;
}

/// The inverse of Shrunk.
cv::Mat1b Enlarged(const cv::Mat1b& small, int factor, cv::Size size) {
  if (factor == 1) return small;
  cv::Mat1b large(size, 0);
  cv::resize(small, large(cv::Rect({}, small.size() * factor)), small.size() * factor);
  return large;
}

cv::Mat InputOf(const Difference& difference, const cv::Mat1b& ignore, int factor) {
  static const cv::Mat1f kLogarithms = [] {
    cv::Mat1f table(1, 256);
    for (int level = 0; level < table.cols; ++level) table(level) = std::log(ToFloat(level) + 8) - 4.5F;
    return table;
  }();
  std::vector<cv::Mat> levels;
  cv::split(Shrunk(difference.picture, factor), levels);
  const cv::Mat ignored = ignore.empty() ? cv::Mat() : Shrunk(ignore != 0, factor);
  for (size_t channel = 0; channel < 3; ++channel) {
    Shrunk(difference.background.plane(2 - channel), factor).convertTo(levels.emplace_back(), CV_8U);
    if (!ignored.empty()) levels.back().copyTo(levels[channel], ignored);
  }
  const cv::Size size = levels[0].size();
  const cv::Size padded = (size + cv::Size(kStride - 1, kStride - 1)) / kStride * kStride;
  cv::Mat blob({1, 6, padded.height, padded.width}, CV_32F);
  for (int plane = 0; plane < 6; ++plane) {
    cv::Mat whole;
    cv::copyMakeBorder(levels[static_cast<size_t>(plane)], whole, 0, padded.height - size.height, 0,
                       padded.width - size.width, cv::BORDER_REPLICATE);
    cv::LUT(whole, kLogarithms, PlaneOf(blob, plane));
  }
  return blob;
}

/// By how much shadow and mover each lead the other classes, at each pixel of the input.
std::pair<cv::Mat1b, cv::Mat1b> LeadsOf(cv::Mat& pixels) {
  const cv::Size blocks(pixels.size[3], pixels.size[2]);
  cv::Mat1b shadows(blocks * 2);
  cv::Mat1b movers(blocks * 2);
  const auto level = [](float lead) {
    return static_cast<std::uint8_t>(std::clamp(kTieLevel + 0.5F + kLevelsPerLogit * lead, 0.0F, 255.0F));
  };
  for (int y = 0; y < shadows.rows; ++y) {
    for (int side = 0; side < 2; ++side) {
      const auto logits = [&](int kind) { return pixels.ptr<float>(0, 4 * kind + y % 2 * 2 + side, y / 2); };
      const float* still = logits(0);
      const float* shadow = logits(1);
      const float* mover = logits(2);
      std::uint8_t* shadow_lead = shadows[y] + side;
      std::uint8_t* mover_lead = movers[y] + side;
      for (int x = 0; x < blocks.width; ++x) {
        shadow_lead[2 * x] = level(shadow[x] - std::max(still[x], mover[x]));
        mover_lead[2 * x] = level(mover[x] - std::max(still[x], shadow[x]));
      }
    }
  }
  return {shadows, movers};
}

/// The mean of the blocks' log-odds, each counted by how surely it holds a mover, as in training.
SunEvidence EvidenceOf(const cv::Mat1f& sun, const cv::Mat1b& mover_leads) {
  cv::Mat presence = Shrunk(mover_leads > kTieLevel, 2);
  cv::dilate(presence, presence, cv::Mat::ones(kSunBlock / 2, kSunBlock / 2, CV_8U), {0, 0});
  cv::resize(presence, presence, sun.size(), 0, 0, cv::INTER_NEAREST);
  presence.convertTo(presence, CV_32F, 1.0 / 255);
  const auto blocks = ToFloat(cv::sum(presence)[0]);
  if (blocks == 0) return {};
  return {std::clamp(ToFloat(sun.dot(presence)) / blocks, -kWeather.shadow_found, kWeather.shadow_found),
          blocks / (blocks + kLabelling.clear_view_blocks)};
}

}  // namespace

struct Segmenter::Network {
  cv::dnn::Net net = cv::dnn::readNetFromONNX(
      gnomon_segmenter_weights, static_cast<size_t>(gnomon_segmenter_weights_end - gnomon_segmenter_weights));
};

Segmenter::Segmenter() = default;
Segmenter::~Segmenter() = default;

Labelling Segmenter::Label(const Difference& difference, const cv::Mat1b& ignore) {
  Labelling result(difference.grid);
  const cv::Size size = difference.picture.size();
  const int factor = std::min(
      {size.width, size.height, cvCeil(std::sqrt(size.area() / double{kLabelling.most_segmenter_pixels}))});
  if (std::ssize(difference.changes.pixels) < kLabelling.fewest_changed_pixels * factor * factor)
    return result;

  if (!network_) network_ = std::make_unique<Network>();
  network_->net.setInput(InputOf(difference, ignore, factor));
  std::vector<cv::Mat> outputs;
  network_->net.forward(outputs, std::vector<cv::String>{"pixels", "sun"});
  const auto [shadow_leads, mover_leads] = LeadsOf(outputs[0]);
  result.evidence = EvidenceOf(PlaneOf(outputs[1], 0), mover_leads);
  result.ambient_log = PlaneOf(outputs[0], 12).clone();
  result.ambient_step_px = 2 * factor;

  const auto pixels_of = [&](const cv::Mat1b& leads) {
    cv::Mat mask = Enlarged(leads(cv::Rect({}, size / factor)), factor, size) > kTieLevel;
    if (!ignore.empty()) mask.setTo(0, ignore);
    std::vector<cv::Point> pixels;
    cv::findNonZero(mask, pixels);
    return pixels;
  };
  result.movers = pixels_of(mover_leads);
  for (const cv::Point pixel : result.movers) result.labels.Add(pixel, kMover);
  result.candidates = pixels_of(shadow_leads);
  std::erase_if(result.candidates, [&](cv::Point pixel) {
    return result.labels.Has(pixel, kMover) ||
           difference.picture(pixel)[1] >= difference.background.plane(1)(pixel);
  });
  for (const cv::Point pixel : result.candidates)
    result.labels.Add(pixel, static_cast<gnomon::Label>(kDarkened | kDeep | kCandidate));
  result.MarkBusy(difference.grid, result.movers);
  result.MarkBusy(difference.grid, result.candidates);
  return result;
}

}  // namespace gnomon
