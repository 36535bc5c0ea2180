#pragma once

#include <cstdint>
#include <cstring>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace gnomon {

/// What labelling has found out about a pixel.
enum Label : std::uint8_t {
  kChanged = 1,
  kDarkened = 2,    ///< In every channel, at an unchanged depth.
  kDeep = 4,        ///< Darkened by more than hiding the sky can do.
  kTinted = 8,      ///< Darkened about as deeply as a shadow, and in about its colour.
  kCandidate = 16,  ///< Darkened, no speck, and no part of a mover.
  kProposed = 32,   ///< Likely a shadow, before its neighbours have had their say; after, one with a caster.
  kShadow = 64,
  kMover = 128,
};

/// Label bits for each pixel. Morphology is done by counting a label around the few pixels that changed,
/// which costs nothing where the picture is still.
class Labels {
 public:
  explicit Labels(cv::Size size)
      : size_(size),
        stride_(size.width + 2 * kMargin),
        padded_(static_cast<size_t>(stride_ * (size.height + 2 * kMargin))) {}

  void Clear() { std::memset(padded_.data(), 0, padded_.size()); }
  void Add(cv::Point pixel, Label label) {
    padded_[Index(pixel)] = static_cast<Label>(padded_[Index(pixel)] | label);
  }
  void Remove(cv::Point pixel, Label label) {
    padded_[Index(pixel)] = static_cast<Label>(padded_[Index(pixel)] & ~label);
  }
  bool Has(cv::Point pixel, Label label) const { return (padded_[Index(pixel)] & label) != 0; }

  /// 255 where a label is set.
  cv::Mat1b MaskOf(Label label) const {
    const cv::Mat bits(size_, CV_8U, const_cast<Label*>(&padded_[Index({})]), static_cast<size_t>(stride_));
    return cv::Mat1b((bits & label) != 0);
  }

  /// How many pixels of the square around one, itself included, have a label.
  template <int kRadius>
  int CountAround(cv::Point pixel, Label label) const {
    static_assert(kRadius <= 3, "a row of the square must fit one word");
    constexpr std::uint64_t kOnes = 0x0101010101010101ULL;
    const std::uint64_t wanted = (kOnes >> (8 * (7 - 2 * kRadius))) * label;
    std::uint64_t columns = 0;
    for (int y = pixel.y - kRadius; y <= pixel.y + kRadius; ++y) {
      std::uint64_t word = 0;
      std::memcpy(&word, &padded_[Index({pixel.x - kRadius, y})], sizeof word);
      columns += (word & wanted) / label;
    }
    return static_cast<int>((columns * kOnes) >> 56);
  }

 private:
  static constexpr std::ptrdiff_t kMargin = 8;

  size_t Index(cv::Point pixel) const {
    return static_cast<size_t>((pixel.y + kMargin) * stride_ + pixel.x + kMargin);
  }

  cv::Size size_;
  std::ptrdiff_t stride_;
  std::vector<Label> padded_;  ///< Not bytes, a store to which would make the compiler reload all else.
};

}  // namespace gnomon
