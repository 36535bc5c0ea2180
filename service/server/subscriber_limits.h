#pragma once

namespace gnomon {

/// How many streams a daemon serves at once. One more is refused.
struct SubscriberLimits {
  int estimate_subscribers = 2000;
  int frame_subscribers = 16;
};

}  // namespace gnomon
