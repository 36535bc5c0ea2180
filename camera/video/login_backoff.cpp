#include "camera/video/login_backoff.h"

#include <algorithm>
#include <fstream>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/log.h"
#include "base/utc_text.h"
#include "camera/video/codec.h"

namespace gnomon {
namespace {

// Cameras commonly lock after five to seven refusals within half an hour.
constexpr int kWaitsInMinutes[] = {1, 4, 16, 30};

// Enough to notice another password, and too few to find it by.
constexpr std::size_t kFingerprints = 1 << 16;

}  // namespace

LoginBackoff::LoginBackoff(const std::string& address, std::filesystem::path file)
    : fingerprint_(std::hash<std::string>()(address) % kFingerprints), file_(std::move(file)) {
  std::size_t fingerprint = 0;
  std::uint16_t refusals = 0;
  std::uint32_t seconds = 0;
  std::ifstream saved(file_);
  if (saved >> fingerprint >> refusals >> seconds && fingerprint == fingerprint_) {
    refusals_ = std::min<int>(refusals, std::size(kWaitsInMinutes));
    refused_at_ = Time(std::chrono::seconds(seconds));
  }
}

void LoginBackoff::Attempt(const std::function<void()>& log_in, Time now) {
  refused_at_ = std::min(refused_at_, now);  // The clock may have been set back.
  if (refusals_ > 0 && now < NextAttempt()) {
    Fail("it refused the user or password, so the next attempt waits until {}Z{}",
         FormatUtcTime(NextAttempt()).substr(0, 19),
         file_.empty() ? "" : fmt::format(", or a start without {}", file_.string()));
  }
  try {
    log_in();
  } catch (const LoginRefused&) {
    refusals_ = std::min<int>(refusals_ + 1, std::size(kWaitsInMinutes));
    refused_at_ = now;
    if (!file_.empty()) Save();
    throw;
  }
  refusals_ = 0;
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
}

LoginBackoff::Time LoginBackoff::NextAttempt() const {
  return refused_at_ + std::chrono::minutes(kWaitsInMinutes[refusals_ - 1]);
}

void LoginBackoff::Save() const {
  try {
    MakeFolder(std::filesystem::absolute(file_).parent_path());
    WriteFileAtomically(
        file_, fmt::format("{} {} {}\n", fingerprint_, refusals_, refused_at_.time_since_epoch().count()),
        {.is_private = true});
  } catch (const std::runtime_error& error) {
    LogWarning(error.what());
  }
}

}  // namespace gnomon
