#include "service/cli/program.h"

#include <grpc/support/log.h>
#include <malloc.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>

#include "base/fail.h"
#include "base/file.h"
#include "camera/open_source.h"

namespace gnomon {

void SetUpProcess(const std::string& program) {
  std::signal(SIGXFSZ, SIG_IGN);
  // A picture's memory is used again for the next, rather than given back to the system and faulted in anew.
  mallopt(M_MMAP_THRESHOLD, 32 * kMebibyte);  // The most that glibc takes.
  mallopt(M_TRIM_THRESHOLD, 256 * kMebibyte);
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

const char* Version() { return GNOMON_VERSION; }

}  // namespace gnomon
