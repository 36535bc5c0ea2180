#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>

namespace gnomon {

/// The threads that all background jobs share: one for each processor, but from 2 to 8. They last as long as
/// the process, because OpenCV leaks about a kilobyte for each thread that has ever called it.
size_t BackgroundThreads();

/// Jobs start in the order in which they were given.
void RunInBackground(std::function<void()> job);

/// The result of a background job. Its destructor waits, so the job may use whatever outlives it.
template <typename Result>
class BackgroundJob {
 public:
  explicit BackgroundJob(std::function<Result()> work) {
    const auto task = std::make_shared<std::packaged_task<Result()>>(std::move(work));
    result_ = task->get_future();
    RunInBackground([task] { (*task)(); });
  }
  BackgroundJob(BackgroundJob&&) noexcept = default;
  BackgroundJob& operator=(BackgroundJob&&) = delete;
  ~BackgroundJob() { Wait(); }

  bool IsDone() const { return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

  void Wait() const {
    if (result_.valid()) result_.wait();
  }

  /// Once only. Throws what the job threw.
  Result Take() { return result_.get(); }

 private:
  std::future<Result> result_;
};

}  // namespace gnomon
