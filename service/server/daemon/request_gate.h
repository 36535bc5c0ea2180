#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace gnomon {

/// Takes a connection that never blocks, and its request line and headers. It must not wait.
using RequestTaker = std::function<void(FileDescriptor connection, std::string_view head)>;

/// Accepts HTTP connections until `stop`, and hands on each whose head has arrived. All of them wait on the
/// calling thread, within limits of size, time and number, so that no client can hold a worker or fill the
/// memory by what it sends or withholds.
void AdmitRequests(int listener, const std::stop_token& stop, const RequestTaker& take);

/// Answers with nothing but a status, such as "408 Request Timeout". It does not wait.
void RefuseRequest(const FileDescriptor& connection, std::string_view status);

}  // namespace gnomon
