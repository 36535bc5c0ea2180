// ThreadSanitizer cannot see how OpenCV's threads start and finish a parallel loop. This wrapper shows it
// that, and leaves the loop's stripes unordered among themselves.

#include <opencv2/core/utility.hpp>

#include "tests/sanitizers/wrapped.h"

namespace {

class OrderedBody : public cv::ParallelLoopBody {
 public:
  OrderedBody(const cv::ParallelLoopBody& body, void* start, void* end)
      : body_(body), start_(start), end_(end) {}

  // Not instrumented, since it must read its members before it can acquire.
  [[gnu::no_sanitize_thread]] void operator()(const cv::Range& stripe) const override {
    __tsan_acquire(start_);
    body_(stripe);
    __tsan_release(end_);
  }

 private:
  const cv::ParallelLoopBody& body_;
  void* start_;
  void* end_;
};

}  // namespace

void cv::parallel_for_(const Range& range, const ParallelLoopBody& body, double nstripes) {
  static const auto wrapped = Wrapped<void(const Range&, const ParallelLoopBody&, double)>();
  char start = 0;
  char end = 0;
  const OrderedBody ordered(body, &start, &end);
  __tsan_release(&start);
  wrapped(range, ordered, nstripes);
  __tsan_acquire(&end);
}
