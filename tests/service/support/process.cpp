#include "tests/service/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"

namespace gnomon {
namespace {

Arguments DaemonCommand(const Arguments& arguments) {
  Arguments command = {Program("gnomond")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  if (std::ranges::count(arguments, "--listen") == 0) command.emplace_back("--listen=127.0.0.1:0");
  if (std::ranges::count(arguments, "--state-folder") == 0) command.emplace_back("--no-state");
  return command;
}

}  // namespace

std::string Program(const std::string& name) { return GNOMON_PROGRAM_FOLDER "/" + name; }

Process::Process(const Arguments& command) {
  const std::string output_file = folder_.Write("output", "");
  const std::string errors_file = folder_.Write("errors", "");
  std::vector<char*> argv;
  for (const std::string& argument : command) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);
  id_ = _Fork();  // Unlike fork(), it runs none of gRPC's handlers.
  if (id_ < 0) Fail("cannot start {}: {}", command.front(), ErrnoText());
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(output_file.c_str(), O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  dup2(open(errors_file.c_str(), O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  execvp(argv.front(), argv.data());
  _exit(127);
}

Process::~Process() {
  if (HasEnded()) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::Signal(int signal) {
  if (!HasEnded()) kill(id_, signal);
}

bool Process::HasEnded() {
  int status = 0;
  if (!status_ && waitpid(id_, &status, WNOHANG) == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_.has_value();
}

int Process::Wait() {
  if (!Eventually([this] { return HasEnded(); })) Fail("the process does not end. Its log:\n{}", errors());
  return status_.value_or(-1);
}

std::string Process::WordInLogAfter(const std::string& marker) {
  std::optional<std::string> word;
  Eventually([&] {
    const bool ended = HasEnded();
    for (const std::string& line : WholeLines(errors())) {
      const std::size_t at = line.find(marker);
      if (at != std::string::npos)
        word = Split(std::string_view(line).substr(at + marker.size()), " ").front();
    }
    return word || ended;
  });
  if (!word) Fail("no \"{}\" in the log:\n{}", marker, errors());
  return *word;
}

Outcome RunToEnd(const Arguments& command) {
  Process process(command);
  return {process.Wait(), process.output(), process.errors()};
}

std::vector<std::string> WholeLines(const std::string& text) {
  const std::vector<std::string_view> pieces = Split(text, "\n");
  return {pieces.begin(), pieces.end() - 1};
}

Daemon::Daemon(const Arguments& arguments)
    : Process(DaemonCommand(arguments)), address_(WordInLogAfter("listening on ")) {}

}  // namespace gnomon
