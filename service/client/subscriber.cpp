#include "service/client/subscriber.h"

#include <google/protobuf/util/time_util.h>
#include <grpcpp/channel.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "gnomon/v1/service.grpc.pb.h"
#include "service/client/failure_text.h"

namespace gnomon {
namespace {

constexpr std::chrono::milliseconds kRetryPause{100};
constexpr std::chrono::milliseconds kPauseAfterRefusal{1000};
constexpr std::size_t kMaxWaitingEstimates = 1000;

v1::Subscription RequestFor(const SubscriberOptions& options) {
  v1::Subscription request;
  if (options.max_rate_hz) request.set_max_rate(*options.max_rate_hz);
  *request.mutable_smoothing() =
      google::protobuf::util::TimeUtil::MillisecondsToDuration(options.smoothing.count());
  return request;
}

/// Whether the daemon has answered with a no, rather than gone away.
bool IsRefusal(const grpc::Status& status) {
  switch (status.error_code()) {
    case grpc::ABORTED:
    case grpc::INVALID_ARGUMENT:
    case grpc::PERMISSION_DENIED:
    case grpc::RESOURCE_EXHAUSTED:
    case grpc::UNAUTHENTICATED:
    case grpc::UNIMPLEMENTED:
      return true;
    default:
      return false;
  }
}

}  // namespace

template <class Message>
class Subscriber<Message>::Stream {
 public:
  Stream(Connection connection, const SubscriberOptions& options)
      : connection_(std::move(connection)), options_(options), thread_([this] { Run(); }) {}

  ~Stream() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
      if (call_ != nullptr) call_->TryCancel();
    }
    changed_.notify_all();
    thread_.join();
  }

  std::shared_ptr<const Message> Latest() const {
    const std::lock_guard lock(mutex_);
    return latest_;
  }

  std::shared_ptr<const Message> Next(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, timeout, [this] { return !waiting_.empty() || ended_ || refused_; });
    if (waiting_.empty()) {
      if (refused_) throw ServiceError(problem_);
      return nullptr;
    }
    std::shared_ptr<const Message> message = std::move(waiting_.front());
    waiting_.pop_front();
    changed_.notify_all();
    return message;
  }

  StreamState state() const {
    const std::lock_guard lock(mutex_);
    if (ended_) return waiting_.empty() ? StreamState::kEnded : StreamState::kConnected;
    return connected_ ? StreamState::kConnected : StreamState::kConnecting;
  }

  std::string problem() const {
    const std::lock_guard lock(mutex_);
    return problem_;
  }

 private:
  static constexpr bool kOfFrames = std::is_same_v<Message, v1::Frame>;

  void Run() {
    std::unique_lock lock(mutex_);
    while (!closing_) {
      grpc::ClientContext call;
      call_ = &call;
      lock.unlock();
      const grpc::Status status = Receive(call);
      lock.lock();
      call_ = nullptr;
      // A daemon that is short of memory cuts off streams that it has accepted, and then takes them again.
      const bool cut_off =
          std::exchange(connected_, false) && status.error_code() == grpc::RESOURCE_EXHAUSTED;
      ended_ = status.ok();
      refused_ = IsRefusal(status) && !cut_off;
      if (!ended_) problem_ = Describe(status);
      changed_.notify_all();
      // Only a hosted service aborts, and it never comes back. Any other refusal may be lifted.
      if (ended_ || closing_ || status.error_code() == grpc::ABORTED) return;
      const auto retry_time =
          std::chrono::steady_clock::now() + (refused_ ? kPauseAfterRefusal : kRetryPause);
      lock.unlock();
      // A channel reconnects only while some thread waits on it.
      channel()->WaitForConnected(std::chrono::system_clock::now() + kRetryPause);
      lock.lock();
      changed_.wait_until(lock, retry_time, [this] { return closing_; });
    }
  }

  const std::shared_ptr<grpc::Channel>& channel() const {
    return kOfFrames ? connection_.frame_channel() : connection_.light_channel();
  }

  std::string Describe(const grpc::Status& status) const {
    if (status.error_code() == grpc::ABORTED) return status.error_message();
    return FailureText(connection_.name(), status);
  }

  /// One call, until it ends.
  grpc::Status Receive(grpc::ClientContext& call) {
    const v1::Subscription request = RequestFor(options_);
    if constexpr (kOfFrames) {
      const auto stream = v1::FrameService::Stub(channel()).SubscribeFrames(&call);
      int open_requests = 0;
      do {
        for (const int wanted = WaitForRoom(); open_requests < wanted; ++open_requests)
          stream->Write(request);
        --open_requests;
      } while (ReadOne(*stream));
      return stream->Finish();
    } else {
      const auto stream = v1::LightService::Stub(channel()).SubscribeEstimates(&call, request);
      while (ReadOne(*stream)) {
      }
      return stream->Finish();
    }
  }

  /// How many frames we may have asked for now.
  int WaitForRoom() {
    if (!options_.in_order) return 1;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || std::ssize(waiting_) < kMaxOpenFrameRequests; });
    return kMaxOpenFrameRequests - static_cast<int>(waiting_.size());
  }

  template <class Reader>
  bool ReadOne(Reader& reader) {
    auto message = std::make_shared<Message>();
    if (!reader.Read(message.get())) return false;
    {
      const std::lock_guard lock(mutex_);
      if (!options_.in_order) waiting_.clear();
      if (waiting_.size() == kMaxWaitingEstimates) waiting_.pop_front();
      waiting_.push_back(message);
      latest_ = std::move(message);
      connected_ = true;
      refused_ = false;
      problem_.clear();
    }
    changed_.notify_all();
    return true;
  }

  const Connection connection_;
  const SubscriberOptions options_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<const Message>> waiting_;
  std::shared_ptr<const Message> latest_;
  grpc::ClientContext* call_ = nullptr;
  std::string problem_;
  bool connected_ = false;
  bool refused_ = false;
  bool ended_ = false;
  bool closing_ = false;

  std::thread thread_;
};

template <class Message>
Subscriber<Message>::Subscriber(const Connection& connection, const SubscriberOptions& options)
    : stream_(std::make_unique<Stream>(connection, options)) {}

template <class Message>
Subscriber<Message>::~Subscriber() = default;

template <class Message>
std::shared_ptr<const Message> Subscriber<Message>::Latest() const {
  return stream_->Latest();
}

template <class Message>
std::shared_ptr<const Message> Subscriber<Message>::Next(std::chrono::milliseconds timeout) {
  return stream_->Next(timeout);
}

template <class Message>
StreamState Subscriber<Message>::state() const {
  return stream_->state();
}

template <class Message>
std::string Subscriber<Message>::problem() const {
  return stream_->problem();
}

template class Subscriber<v1::Estimate>;
template class Subscriber<v1::Frame>;

}  // namespace gnomon
