#pragma once

#include <string>
#include <string_view>

// What the three programs share: logs on standard error, and results on standard output.

namespace gnomon {

inline constexpr int kExitFailed = 1;
inline constexpr int kExitWrongUsage = 2;

/// Sends the log, gRPC's included, to standard error, and makes a limit on file size an error like a full
/// disk.
void SetUpProcess(const std::string& program);

/// Writes "PROGRAM: MESSAGE" to standard error, without the password of any URL in it.
void ReportError(const std::string& program, const std::string& message);

/// Writes a line to standard output at once. Throws if it cannot, as on a full disk.
void PrintLine(std::string_view line);

const char* Version();

}  // namespace gnomon
