#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>

namespace gnomon {

/// Spaces out the attempts with a password that a camera has refused, since it would lock the account.
class LoginBackoff {
 public:
  using Time = std::chrono::sys_seconds;

  /// `file`, unless it is empty, carries the refusals of this very `address` over a restart.
  LoginBackoff(const std::string& address, std::filesystem::path file);

  /// Runs `log_in`, which throws LoginRefused if it is refused. Throws instead while it is too soon.
  void Attempt(const std::function<void()>& log_in,
               Time now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));

 private:
  Time NextAttempt() const;
  void Save() const;

  std::size_t fingerprint_;
  std::filesystem::path file_;
  int refusals_ = 0;
  Time refused_at_;
};

}  // namespace gnomon
