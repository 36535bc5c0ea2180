#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gnomon/v1/service.pb.h"
#include "service/client/subscriber.h"
#include "simulation/demo/demo_source.h"
#include "tests/service/support/process.h"

namespace gnomon {

/// The demo scene, small and at ten frames a second.
DemoOptions SmallDemo();

/// Writes `frame_count` frames of a demo with disparity as a recording, and returns its folder.
std::string RecordDemo(const Scratch& scratch, DemoSource& demo, int frame_count);

/// Throws unless the line is the JSON of an estimate.
v1::Estimate ParseEstimate(const std::string& json);

/// Hands over messages until one satisfies `wanted`. Throws if none does in time.
template <class Message, class Predicate>
Message NextWhere(Subscriber<Message>& subscriber, const Predicate& wanted) {
  std::shared_ptr<const Message> message;
  const auto found = [&] {
    message = subscriber.Next(std::chrono::milliseconds(100));
    return message && wanted(*message);
  };
  if (!Eventually(found)) throw std::runtime_error("no such message came; " + subscriber.problem());
  return *message;
}

template <class Message>
Message NextOf(Subscriber<Message>& subscriber) {
  return NextWhere(subscriber, [](const Message&) { return true; });
}

bool HasWarning(const v1::Estimate& estimate, v1::Warning::Kind kind);

/// Pushes the demo's frames, each once the daemon has taken the one before, until the daemon has measured the
/// light for two seconds. Throws if it never does.
v1::Estimate PushUntilMeasured(const Connection& daemon, DemoSource& demo);

/// The text of the exception that `action` throws; empty if it throws none.
std::string ErrorOf(const std::function<void()>& action);

}  // namespace gnomon
