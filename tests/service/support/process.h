#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/service/support/scratch.h"

namespace gnomon {

using Arguments = std::vector<std::string>;

/// The path of one of the project's programs, such as "gnomond".
std::string Program(const std::string& name);

/// A child process whose output is kept. It is killed with this object, and with the test.
class Process {
 public:
  /// The first argument is the program, which may be on the PATH.
  explicit Process(const Arguments& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  void Signal(int signal);
  bool HasEnded();

  /// The exit status, or 128 plus the signal that ended it. Throws if it does not end.
  int Wait();

  /// What it has written so far.
  std::string output() const { return folder_.Read("output"); }
  std::string errors() const { return folder_.Read("errors"); }

  /// Waits for a whole line with `marker` on standard error, and returns the word that follows it. Throws
  /// with the log if the process ends first.
  std::string WordInLogAfter(const std::string& marker);

 private:
  Scratch folder_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;
};

Outcome RunToEnd(const Arguments& command);

/// The lines of a text that have their line end.
std::vector<std::string> WholeLines(const std::string& text);

/// The real gnomond, once it listens. Unless the arguments say otherwise, it takes a free port and saves no
/// state.
class Daemon : public Process {
 public:
  explicit Daemon(const Arguments& arguments);

  const std::string& address() const { return address_; }

 private:
  std::string address_;
};

}  // namespace gnomon
