#include "base/thread_pool.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace gnomon {
namespace {

class ThreadPool {
 public:
  ThreadPool() : threads_(BackgroundThreads()) {
    for (std::jthread& thread : threads_) {
      thread = std::jthread([this](const std::stop_token& stop) {
        while (const std::function<void()> job = NextJob(stop)) job();
      });
    }
  }

  void Add(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
    added_.notify_one();
  }

 private:
  std::function<void()> NextJob(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!added_.wait(lock, stop, [this] { return !jobs_.empty(); })) return nullptr;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::function<void()>> jobs_;
  std::vector<std::jthread> threads_;
};

}  // namespace

size_t BackgroundThreads() {
  static const size_t count = std::clamp<size_t>(std::thread::hardware_concurrency(), 2, 8);
  return count;
}

void RunInBackground(std::function<void()> job) {
  static ThreadPool pool;
  pool.Add(std::move(job));
}

}  // namespace gnomon
