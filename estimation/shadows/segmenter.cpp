#include "estimation/shadows/segmenter.h"

#include <opencv2/imgproc.hpp>

#include "estimation/shadows/changed_regions.h"
#include "estimation/shadows/segmenter_network.h"

namespace gnomon {
namespace {

/// The classes, in the order of the network's outputs.
enum PixelClass { kStillClass, kShadowClass, kMoverClass };

/// Sets `sums` to the sums over squares of `factor` pixels, in row `y` of such squares.
template <int kChannels, typename Value, typename Sum>
void SumSquares(const cv::Mat& picture, int y, int factor, std::vector<Sum>& sums) {
  const std::ptrdiff_t squares = picture.cols / factor;
  const std::ptrdiff_t count = squares * factor * kChannels;
  sums.assign(picture.ptr<Value>(y * factor), picture.ptr<Value>(y * factor) + count);
  Sum* __restrict sum = sums.data();
  for (int row = 1; row < factor; ++row) {
    const auto* __restrict values = picture.ptr<Value>(y * factor + row);
    for (std::ptrdiff_t i = 0; i < count; ++i) sum[i] += values[i];
  }
  if (factor == 1) return;
  for (std::ptrdiff_t x = 0; x < squares; ++x) {
    std::array<Sum, kChannels> total{};
    for (std::ptrdiff_t column = x * factor; column < (x + 1) * factor; ++column) {
      for (size_t channel = 0; channel < kChannels; ++channel)
        total[channel] += (sum + column * kChannels)[channel];
    }
    std::ranges::copy(total, sum + x * kChannels);
  }
}

/// Shrinks a region of frame and background by `factor`, and pads them by repeating their edges.
void FillInput(const Difference& difference, const cv::Mat1b& ignore, cv::Rect region, int factor,
               FeatureMap& input) {
  static const auto kInputs = [] {
    std::array<std::int16_t, 256> table{};
    for (size_t level = 0; level < table.size(); ++level)
      table[level] = SegmenterNetwork::InputOf(static_cast<int>(level));
    return table;
  }();
  constexpr int kStride = SegmenterNetwork::kStride;
  const cv::Size size = region.size() / factor;
  const cv::Size padded = (size + cv::Size(kStride - 1, kStride - 1)) / kStride * kStride;
  input.Reshape(padded / 2, 4 * 3);
  const auto width = static_cast<size_t>(size.width);
  const float mean = 1 / ToFloat(factor * factor);
  std::vector<int> sums;
  std::vector<float> plane_sums;
  std::vector<std::uint8_t> frame(3 * width);
  std::array<std::vector<std::uint8_t>, 3> still;
  const auto levels = [mean](const auto& from, std::vector<std::uint8_t>& to) {
    std::transform(from.begin(), from.begin() + std::ssize(to), to.begin(), [mean](auto sum) {
      return static_cast<std::uint8_t>(std::clamp(static_cast<float>(sum) * mean + 0.5F, 0.0F, 255.0F));
    });
  };
  for (int y = 0; y < padded.height; ++y) {
    if (y < size.height) {
      SumSquares<3, std::uint8_t>(difference.picture(region), y, factor, sums);
      levels(sums, frame);
      for (size_t channel = 0; channel < 3; ++channel) {
        SumSquares<1, float>(difference.background.plane(2 - channel)(region), y, factor, plane_sums);
        still[channel].resize(width);
        levels(plane_sums, still[channel]);
      }
      if (!ignore.empty()) {
        SumSquares<1, std::uint8_t>(ignore(region), y, factor, sums);
        for (size_t i = 0; i < frame.size(); ++i)
          frame[i] = sums[i / 3] != 0 ? still[i % 3][i / 3] : frame[i];
      }
    }
    for (int side = 0; side < 2; ++side) {
      const int first = 3 * (y % 2 * 2 + side);
      const std::array rows{input.Row(first, y / 2), input.Row(first + 1, y / 2),
                            input.Row(first + 2, y / 2)};
      for (int block = 0; block < padded.width / 2; ++block) {
        const size_t x = std::min(static_cast<size_t>(2 * block + side), width - 1);
        rows[0][block] = {kInputs[frame[3 * x]], kInputs[frame[3 * x + 1]]};
        rows[1][block] = {kInputs[frame[3 * x + 2]], kInputs[still[0][x]]};
        rows[2][block] = {kInputs[still[1][x]], kInputs[still[2][x]]};
      }
    }
  }
}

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
    FillInput(difference, ignore, region, factor, network_->input);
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
