#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace gnomon {

/// A line on standard error that shows how far a job has got. It is silent unless that is a terminal.
class ProgressBar {
 public:
  /// `unit` names what is counted, such as "frames". Without a total there is only a count.
  ProgressBar(std::string unit, std::optional<std::int64_t> total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Erase(); }

  /// Cheap enough to call for every item.
  void Show(std::int64_t done);

  /// Frees the line for other output, until the next Show().
  void Erase();

 private:
  using Clock = std::chrono::steady_clock;

  std::string unit_;
  std::optional<std::int64_t> total_;
  bool on_terminal_;
  Clock::time_point started_ = Clock::now();
  std::optional<Clock::time_point> drawn_;
};

}  // namespace gnomon
