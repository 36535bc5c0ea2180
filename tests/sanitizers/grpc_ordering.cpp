// Debian's gRPC and Abseil are not instrumented, so ThreadSanitizer sees neither their locks nor how a call's
// operations pass from thread to thread. These wrappers show it both. Suppressing reports that involve gRPC
// instead would hide every race in the service's own callbacks too.

#include <absl/synchronization/mutex.h>
#include <grpc/grpc.h>
#include <grpcpp/support/server_callback.h>

#include "tests/sanitizers/wrapped.h"

namespace {

/// Lets go of a mutex for the time of a wait.
class Waiting {
 public:
  explicit Waiting(absl::Mutex* mutex) : mutex_(mutex) { __tsan_release(mutex_); }
  ~Waiting() { __tsan_acquire(mutex_); }

 private:
  absl::Mutex* mutex_;
};

grpc_event Received(grpc_event event) {
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}

}  // namespace

void absl::Mutex::Lock() {
  static const auto wrapped = Wrapped<void(Mutex*)>();
  wrapped(this);
  __tsan_acquire(this);
}

bool absl::Mutex::TryLock() {
  static const auto wrapped = Wrapped<bool(Mutex*)>();
  const bool locked = wrapped(this);
  if (locked) __tsan_acquire(this);
  return locked;
}

void absl::Mutex::Unlock() {
  static const auto wrapped = Wrapped<void(Mutex*)>();
  __tsan_release(this);
  wrapped(this);
}

void absl::ReleasableMutexLock::Release() {
  mu_->Unlock();
  mu_ = nullptr;
}

void absl::CondVar::Wait(Mutex* mu) {
  static const auto wrapped = Wrapped<void(CondVar*, Mutex*)>();
  const Waiting waiting(mu);
  wrapped(this, mu);
}

bool absl::CondVar::WaitWithDeadline(Mutex* mu, Time deadline) {
  static const auto wrapped = Wrapped<bool(CondVar*, Mutex*, Time)>();
  const Waiting waiting(mu);
  return wrapped(this, mu, deadline);
}

bool absl::CondVar::WaitWithTimeout(Mutex* mu, Duration timeout) {
  return WaitWithDeadline(mu, Now() + timeout);
}

void grpc::internal::ServerCallbackCall::ScheduleOnDone(bool inline_ondone) {
  static const auto wrapped = Wrapped<void(ServerCallbackCall*, bool)>();
  __tsan_acquire(&callbacks_outstanding_);
  wrapped(this, inline_ondone);
}

grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag,
                                      void* reserved) {
  static const auto wrapped = Wrapped<decltype(grpc_call_start_batch)>();
  __tsan_release(tag);
  return wrapped(call, ops, nops, tag, reserved);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline, void* reserved) {
  static const auto wrapped = Wrapped<decltype(grpc_completion_queue_next)>();
  return Received(wrapped(cq, deadline, reserved));
}

grpc_event grpc_completion_queue_pluck(grpc_completion_queue* cq, void* tag, gpr_timespec deadline,
                                       void* reserved) {
  static const auto wrapped = Wrapped<decltype(grpc_completion_queue_pluck)>();
  return Received(wrapped(cq, tag, deadline, reserved));
}
