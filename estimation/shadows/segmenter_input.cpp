#include "estimation/shadows/segmenter_input.h"

#include "estimation/shadows/segmenter_network.h"

namespace gnomon {
namespace {

/// Gives the mean levels of squares of pixels, a row of squares at a time.
template <typename Value, typename Sum, std::ptrdiff_t kChannels>
class RowShrinker {
 public:
  RowShrinker(cv::Mat picture, int factor)
      : picture_(std::move(picture)),
        factor_(factor),
        sums_(static_cast<size_t>(picture_.cols * kChannels)),
        levels_(static_cast<size_t>(picture_.cols / factor * kChannels)) {}

  std::uint8_t* Row(int y) {
    const std::ptrdiff_t count = std::ssize(sums_);
    Sum* __restrict sums = sums_.data();
    std::copy_n(picture_.ptr<Value>(y * factor_), count, sums);
    for (int row = RowStep(); row < factor_; row += RowStep()) {
      const auto* __restrict values = picture_.ptr<Value>(y * factor_ + row);
      for (std::ptrdiff_t i = 0; i < count; ++i) sums[i] = static_cast<Sum>(sums[i] + values[i]);
    }
    // The usual factors are constants, so that the compiler can unroll and vectorize the loop.
    switch (factor_) {
      case 1:
        return Average(std::integral_constant<int, 1>());
      case 2:
        return Average(std::integral_constant<int, 2>());
      case 3:
        return Average(std::integral_constant<int, 3>());
      case 4:
        return Average(std::integral_constant<int, 4>());
      default:
        return Average(factor_);
    }
  }

 private:
  /// Reading memory is the cost, and half of a large square's rows average the noise well enough.
  int RowStep() const { return factor_ >= 4 ? 2 : 1; }

  std::uint8_t* Average(auto factor) {
    const float mean = 1 / ToFloat(factor * ((factor + RowStep() - 1) / RowStep()));
    const Sum* __restrict sums = sums_.data();
    std::uint8_t* __restrict levels = levels_.data();
    for (std::ptrdiff_t x = 0, width = std::ssize(levels_) / kChannels; x < width; ++x) {
      for (std::ptrdiff_t channel = 0; channel < kChannels; ++channel) {
        decltype(Sum() + Sum()) total = 0;
        for (std::ptrdiff_t column = 0; column < factor; ++column)
          total += sums[(x * factor + column) * kChannels + channel];
        levels[x * kChannels + channel] =
            static_cast<std::uint8_t>(std::clamp(static_cast<float>(total) * mean + 0.5F, 0.0F, 255.0F));
      }
    }
    return levels_.data();
  }

  cv::Mat picture_;
  int factor_;
  std::vector<Sum> sums_;  ///< Over the squares' rows.
  std::vector<std::uint8_t> levels_;
};

}  // namespace

void FillSegmenterInput(const Difference& difference, const cv::Mat1b& ignore, cv::Rect region, int factor,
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

  RowShrinker<std::uint8_t, std::uint16_t, 3> picture(difference.picture(region), factor);
  RowShrinker<std::uint8_t, std::uint16_t, 1> mask(ignore.empty() ? cv::Mat() : cv::Mat(ignore(region) != 0),
                                                   factor);
  const auto plane = [&](size_t rgb) {
    return RowShrinker<float, float, 1>(difference.background.plane(rgb)(region), factor);
  };
  std::array background{plane(2), plane(1), plane(0)};
  for (int y = 0; y < padded.height; ++y) {
    const int row = std::min(y, size.height - 1);
    std::uint8_t* frame = picture.Row(row);
    const std::array still{background[0].Row(row), background[1].Row(row), background[2].Row(row)};
    if (!ignore.empty()) {
      const std::uint8_t* ignored = mask.Row(row);
      for (size_t i = 0; i < 3 * static_cast<size_t>(size.width); ++i)
        frame[i] = ignored[i / 3] != 0 ? still[i % 3][i / 3] : frame[i];
    }
    for (int side = 0; side < 2; ++side) {
      const int first = 3 * (y % 2 * 2 + side);
      const std::array rows{input.Row(first, y / 2), input.Row(first + 1, y / 2),
                            input.Row(first + 2, y / 2)};
      for (int block = 0; block < padded.width / 2; ++block) {
        const std::ptrdiff_t x = std::min(2 * block + side, size.width - 1);
        rows[0][block] = {kInputs[frame[3 * x]], kInputs[frame[3 * x + 1]]};
        rows[1][block] = {kInputs[frame[3 * x + 2]], kInputs[still[0][x]]};
        rows[2][block] = {kInputs[still[1][x]], kInputs[still[2][x]]};
      }
    }
  }
}

}  // namespace gnomon
