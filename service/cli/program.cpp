#include "service/cli/program.h"

#include <grpc/support/log.h>
#include <semaphore.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <thread>

#include "camera/files/fail.h"
#include "camera/files/file.h"
#include "camera/open_source.h"

namespace gnomon {
namespace {

sem_t signal_arrived;

std::stop_token WatchSignals() {
  std::stop_source stop;
  sem_init(&signal_arrived, 0, 0);
  struct sigaction action {};
  action.sa_handler = [](int) { sem_post(&signal_arrived); };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A handler may do next to nothing, so a thread runs the stop's callbacks.
  std::thread([stop]() mutable {
    while (sem_wait(&signal_arrived) != 0) {
    }
    stop.request_stop();
  }).detach();
  return stop.get_token();
}

}  // namespace

void SetUpLogging(const std::string& program) {
  spdlog::set_default_logger(spdlog::stderr_color_mt(program));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %n %^%l%$: %v");
  // gRPC's threads may log while the process exits, so its logger is never destroyed.
  static const auto* const grpc_logger = new std::shared_ptr(spdlog::default_logger());
  gpr_set_log_function([](gpr_log_func_args* entry) { (*grpc_logger)->debug("gRPC: {}", entry->message); });
}

void ReportError(const std::string& program, const std::string& message) {
  std::string printable;
  for (std::size_t start = 0; start < message.size();) {
    const std::size_t end = std::min(message.find_first_of(" \n", start), message.size());
    printable += PrintableSource(message.substr(start, end - start)) + message.substr(end, 1);
    start = end + 1;
  }
  std::fprintf(stderr, "%s: %s\n", program.c_str(), printable.c_str());
}

void PrintLine(std::string_view line) {
  if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size() || std::fputc('\n', stdout) == EOF ||
      std::fflush(stdout) != 0) {
    Fail("cannot write to standard output: {}", ErrnoText());
  }
}

std::stop_token StopSignal() {
  static const std::stop_token token = WatchSignals();
  return token;
}

const char* Version() { return GNOMON_VERSION; }

}  // namespace gnomon
