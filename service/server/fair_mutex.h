#pragma once

#include <mutex>

namespace gnomon {

/// A thread that unlocks it and locks it again goes behind one that was waiting. With a plain mutex, a busy
/// loop keeps the others out for seconds.
class FairMutex {
 public:
  void lock() {
    const std::lock_guard next_in_line(turnstile_);
    mutex_.lock();
  }

  void unlock() { mutex_.unlock(); }

 private:
  std::mutex turnstile_;
  std::mutex mutex_;
};

}  // namespace gnomon
