#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>

namespace gnomon {

/// How long a test waits for what should take a moment. Only a failure lasts that long.
inline constexpr std::chrono::seconds kTestTimeout{120};

/// Asks until the answer is yes. False if kTestTimeout runs out first.
bool Eventually(const std::function<bool()>& condition);

/// A new, empty folder that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }

  /// Returns the file's path.
  std::string Write(const std::string& name, const std::string& text) const;
  std::string Read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace gnomon
