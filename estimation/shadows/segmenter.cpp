#include "estimation/shadows/segmenter.h"

#include "estimation/shadows/changed_regions.h"
#include "estimation/shadows/segmenter_input.h"
#include "estimation/shadows/segmenter_network.h"

namespace gnomon {
namespace {

/// The classes, in the order of the network's outputs.
enum PixelClass { kStillClass, kShadowClass, kMoverClass };

/// By how much a class leads the other two at each pixel of the input, in the network's fixed point.
void FindLeads(const FeatureMap& pixels, PixelClass kind, cv::Mat1s& leads) {
  leads.create(pixels.size() * 2);
  for (int y = 0; y < leads.rows; ++y) {
    const auto logits = [&](int of) { return pixels.Row(2 * of + y % 2, y / 2)->data(); };
    const std::int16_t* own = logits(kind);
    const std::int16_t* still = logits(kStillClass);
    const std::int16_t* other = logits(kShadowClass + kMoverClass - kind);
    std::int16_t* lead = leads[y];
    for (int x = 0, width = leads.cols; x < width; ++x)
      lead[x] = static_cast<std::int16_t>((own[x] >> 1) - (std::max(still[x], other[x]) >> 1));
  }
}

/// The pixels where the leads are positive once they are enlarged bilinearly by `factor`, row by row.
std::vector<cv::Point> LeadingPixels(const cv::Mat1s& leads, int factor) {
  // Where a large pixel's centre lies: after which small one's, and by how many parts in 2 · factor.
  const auto place = [factor](int large) { return std::div(2 * large + 1 + factor, 2 * factor); };
  std::vector<cv::Point> pixels;
  std::vector<int> row(static_cast<size_t>(leads.cols) + 2);
  for (int y = 0; y < leads.rows * factor; ++y) {
    const auto [below, down] = place(y);
    const std::int16_t* upper = leads[std::max(below - 1, 0)];
    const std::int16_t* lower = leads[std::min(below, leads.rows - 1)];
    const auto upper_weight = static_cast<std::int16_t>(2 * factor - down);
    const auto lower_weight = static_cast<std::int16_t>(down);
    int* blended = row.data() + 1;
    int any = 0;
    for (int x = 0, width = leads.cols; x < width; ++x) {
      blended[x] = upper[x] * upper_weight + lower[x] * lower_weight;
      any |= -blended[x];
    }
    if (any >= 0) continue;
    row.front() = blended[0];
    row.back() = blended[leads.cols - 1];
    for (int right = 0; right <= leads.cols; ++right) {
      if (blended[right - 1] <= 0 && blended[right] <= 0) continue;
      const int first = right * factor - (factor + 1) / 2;
      for (int x = std::max(first, 0); x < std::min(first + factor, leads.cols * factor); ++x) {
        const int across = 2 * x + 1 + factor - 2 * factor * right;
        if (blended[right - 1] * (2 * factor - across) + blended[right] * across > 0)
          pixels.emplace_back(x, y);
      }
    }
  }
  return pixels;
}

/// Pools the log-odds of the blocks that hold a mover, as in training.
class SunBlocks {
 public:
  /// `movers` are pixels of the network's region, which it saw shrunk by `factor`.
  void Add(const FeatureMap& sun, std::span<const cv::Point> movers, int factor) {
    cv::Mat1b seen(sun.size(), 0);
    const float to_blocks = 1 / ToFloat(factor * SegmenterNetwork::kSunBlock);
    for (const cv::Point pixel : movers) {
      const cv::Point block(static_cast<int>((ToFloat(pixel.x) + 0.5F) * to_blocks),
                            static_cast<int>((ToFloat(pixel.y) + 0.5F) * to_blocks));
      if (std::exchange(seen(block), 1) != 0) continue;
      count_ += 1;
      sum_ += sun.At(0, block);
    }
  }

  SunEvidence Evidence() const {
    if (count_ == 0) return {};
    return {std::clamp(sum_ / count_, -kWeather.shadow_found, kWeather.shadow_found),
            count_ / (count_ + kLabelling.clear_view_blocks)};
  }

 private:
  float count_ = 0;
  float sum_ = 0;
};

/// `ambient_log` starts at the region's corner.
void CopyAmbient(const FeatureMap& pixels, cv::Mat1f ambient_log) {
  for (int y = 0; y < ambient_log.rows; ++y) {
    for (int x = 0, width = ambient_log.cols; x < width; ++x)
      ambient_log(y, x) = pixels.At(SegmenterNetwork::kAmbientChannel, {x, y});
  }
}

}  // namespace

struct Segmenter::Network {
  SegmenterNetwork network;
  FeatureMap input;
  cv::Mat1s leads;
};

Segmenter::Segmenter() = default;
Segmenter::~Segmenter() = default;

Labelling Segmenter::Label(const Difference& difference, const cv::Mat1b& ignore) {
  Labelling result(difference.grid);
  const cv::Size size = difference.picture.size();
  const int factor = std::min(
      {size.width, size.height, cvCeil(std::sqrt(size.area() / double{kLabelling.most_segmenter_pixels}))});
  const std::vector<cv::Rect> regions =
      ChangedRegions(difference.changes.pixels, size / factor * factor, SegmenterNetwork::kSunBlock * factor,
                     kLabelling.fewest_changed_pixels * factor * factor);
  if (regions.empty()) return result;

  if (!network_) network_ = std::make_unique<Network>();
  SegmenterNetwork& network = network_->network;
  result.ambient_step_px = 2 * factor;
  const auto blocks_of = [&](cv::Size pixels) { return (pixels / factor + cv::Size(1, 1)) / 2; };
  result.ambient_log = cv::Mat1f(blocks_of(size), 0);
  SunBlocks sun;
  for (const cv::Rect& region : regions) {
    result.segmented_share += ToFloat(region.area()) / ToFloat(size.area());
    FillSegmenterInput(difference, ignore, region, factor, network_->input);
    network.Run(network_->input);
    CopyAmbient(network.pixels(),
                result.ambient_log(cv::Rect(region.tl() / result.ambient_step_px, blocks_of(region.size()))));
    for (const PixelClass kind : {kMoverClass, kShadowClass}) {
      FindLeads(network.pixels(), kind, network_->leads);
      std::vector<cv::Point> pixels =
          LeadingPixels(network_->leads(cv::Rect({}, region.size() / factor)), factor);
      if (!ignore.empty())
        std::erase_if(pixels, [&](cv::Point pixel) { return ignore(pixel + region.tl()) != 0; });
      if (kind == kMoverClass) sun.Add(network.sun(), pixels, factor);
      std::vector<cv::Point>& all = kind == kMoverClass ? result.movers : result.candidates;
      for (const cv::Point pixel : pixels) all.push_back(pixel + region.tl());
    }
  }
  result.evidence = sun.Evidence();

  for (const cv::Point pixel : result.movers) result.labels.Add(pixel, kMover);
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
