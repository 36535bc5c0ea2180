#pragma once

#include <cstdint>
#include <cstring>
#include <opencv2/core/mat.hpp>

namespace gnomon {

/// What the shadow detector has found out about a recoloured pixel.
enum Label : std::uint8_t {
  kChanged = 1,
  kDarkened = 2,    ///< In every channel, at an unchanged depth.
  kDeep = 4,        ///< Darkened by more than hiding the sky can do.
  kTinted = 8,      ///< Darkened about as deeply as a shadow, and in about its colour.
  kCandidate = 16,  ///< Darkened, no speck, and no part of a mover.
  kProposed = 32,   ///< For whichever of the next two is being decided, before specks are removed.
  kShadow = 64,
  kMover = 128,
};

/// Label bits for each pixel. Morphology is done by counting a label around the few pixels that changed,
/// which costs nothing where the picture is still.
class Labels {
 public:
  explicit Labels(cv::Size size)
      : padded_(size + cv::Size(2 * kMargin, 2 * kMargin), 0),
        bits_(padded_(cv::Rect({kMargin, kMargin}, size))) {}

  void Clear() { std::memset(padded_.data, 0, padded_.total()); }
  void Add(cv::Point pixel, Label label) { bits_(pixel) |= label; }
  void Remove(cv::Point pixel, Label label) { bits_(pixel) &= static_cast<std::uint8_t>(~label); }
  bool Has(cv::Point pixel, Label label) const { return (bits_(pixel) & label) != 0; }
  /// 255 where a label is set.
  cv::Mat1b MaskOf(Label label) const { return cv::Mat1b((bits_ & label) != 0); }

  /// How many pixels of the square around one, itself included, have a label.
  template <int kRadius>
  int CountAround(cv::Point pixel, Label label) const {
    static_assert(kRadius <= 3, "a row of the square must fit one word");
    constexpr std::uint64_t kOnes = 0x0101010101010101ULL;
    const std::uint64_t wanted = (kOnes >> (8 * (7 - 2 * kRadius))) * label;
    std::uint64_t columns = 0;
    for (int y = pixel.y - kRadius; y <= pixel.y + kRadius; ++y) {
      std::uint64_t word = 0;
      std::memcpy(&word, padded_[y + kMargin] + kMargin + pixel.x - kRadius, sizeof word);
      columns += (word & wanted) / label;
    }
    return static_cast<int>((columns * kOnes) >> 56);
  }

 private:
  static constexpr int kMargin = 8;

  cv::Mat1b padded_;
  cv::Mat1b bits_;
};

}  // namespace gnomon
