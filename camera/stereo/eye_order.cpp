#include "camera/stereo/eye_order.h"

#include <bit>

#include "base/log.h"
#include "camera/stereo/matcher.h"

namespace gnomon {
namespace {

// Of the pixels with depth, for an order to count as right: their share, and how many times the other's.
constexpr float kLeastShare = 0.3F;
constexpr float kLeastLead = 1.5F;

// A start at night shows nothing, so later pairs are tried too, ever more seldom.
bool IsTried(std::uint64_t pair) { return pair % 1024 == 0 || (pair >= 16 && std::has_single_bit(pair)); }

float ShareWithDepth(const Rig& rig, const Frame& frame) {
  StereoMatcher matcher(rig);
  matcher.Match(frame.left, frame.right);
  return matcher.health().valid_share;
}

bool Beats(float share, float other) { return share > kLeastShare && share > kLeastLead * other; }

}  // namespace

Frame EyeOrder::Arrange(const Rig& rig, const std::function<Frame(bool)>& rectify) {
  std::unique_lock lock(mutex_);
  if (!is_known_ && IsTried(pairs_++)) {
    const float as_given = ShareWithDepth(rig, rectify(swapped_));
    const float exchanged = ShareWithDepth(rig, rectify(!swapped_));
    is_known_ = Beats(as_given, exchanged) || Beats(exchanged, as_given);
    if (Beats(exchanged, as_given)) {
      swapped_ = !swapped_;
      LogWarning(
          "The two eyes come in the other order than the rig says (camera.swap_eyes), and are exchanged");
    }
  }
  const bool swapped = swapped_;
  lock.unlock();
  return rectify(swapped);
}

}  // namespace gnomon
