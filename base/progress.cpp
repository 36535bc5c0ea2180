#include "base/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace gnomon {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval{100};
constexpr int kBarColumns = 24;

}  // namespace

ProgressBar::ProgressBar(std::string unit, std::optional<std::int64_t> total)
    : unit_(std::move(unit)), total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::Show(std::int64_t done) {
  const Clock::time_point now = Clock::now();
  if (!on_terminal_ || done <= 0 || (drawn_ && now - *drawn_ < kRedrawInterval)) return;
  drawn_ = now;
  const double rate = static_cast<double>(done) / std::chrono::duration<double>(now - started_).count();
  std::string line = fmt::format("{} {}, {:.0f}/s", done, unit_, rate);
  if (total_ && *total_ >= done) {
    const auto filled = static_cast<std::size_t>(done * kBarColumns / *total_);
    line = fmt::format("[{:-<{}}] {}/{} {}, {:.0f}/s, {:.0f} s left", std::string(filled, '#'), kBarColumns,
                       done, *total_, unit_, rate, static_cast<double>(*total_ - done) / rate);
  }
  // The cursor goes back to the start, so that a log line overwrites the bar.
  fmt::print(stderr, "\x1b[K{}\r", line);
}

void ProgressBar::Erase() {
  if (drawn_) std::fputs("\x1b[K", stderr);
  drawn_.reset();
}

}  // namespace gnomon
