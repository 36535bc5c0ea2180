#include "service/server/rpc/streams.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include <deque>

#include "gnomon/v1/service.pb.h"

namespace gnomon {
namespace {

grpc::Slice SliceOf(const WirePiece& piece) {
  using Owner = std::shared_ptr<const void>;
  return {const_cast<char*>(piece.bytes.data()), piece.bytes.size(),
          [](void* owner) { delete static_cast<Owner*>(owner); }, new Owner(piece.owner)};
}

grpc::ByteBuffer BufferOf(const WirePieces& pieces) {
  std::vector<grpc::Slice> slices;
  slices.reserve(pieces.size());
  for (const WirePiece& piece : pieces) slices.push_back(SliceOf(piece));
  return {slices.data(), slices.size()};
}

grpc::ByteBuffer BufferOf(const SharedPublication& publication) {
  const grpc::Slice slice = SliceOf({publication->wire(), publication});
  return {&slice, 1};
}

grpc::Status StatusOf(const Ending& ending) {
  if (ending.kind == Ending::Kind::kFinished) return grpc::Status::OK;
  return {ending.kind == Ending::Kind::kStopped ? grpc::UNAVAILABLE : grpc::ABORTED, ending.cause};
}

Terms ParseTerms(grpc::ByteBuffer bytes) {
  v1::Subscription request;
  if (!grpc::SerializationTraits<v1::Subscription>::Deserialize(&bytes, &request).ok()) {
    throw std::invalid_argument("the request is not a gnomon.v1.Subscription");
  }
  return TermsOf(request);
}

/// Writes one item at a time, and finishes exactly once. It owns itself until gRPC is done with it.
template <class Reactor, class Item>
class WritingStream : public Reactor, public Outbox<Item> {
 public:
  void Send(Item item) override {
    const std::lock_guard lock(mutex_);
    if (final_status_) return;
    if (keeps_only_newest_) waiting_.clear();
    waiting_.push_back(std::move(item));
    Proceed();
  }

  void Close(const Ending& ending) override {
    EndWith(StatusOf(ending), ending.kind != Ending::Kind::kStopped);
  }

  void OnWriteDone(bool ok) override {
    if (!ok) OnCancel();
    const std::lock_guard lock(mutex_);
    writing_.Clear();
    Proceed();
  }

  void OnCancel() override { EndWith(grpc::Status::CANCELLED, false); }

 protected:
  explicit WritingStream(bool keeps_only_newest) : keeps_only_newest_(keeps_only_newest), self_(this) {}

  /// Runs `action`, and ends the call if it refuses the client.
  void Attempt(const std::function<void()>& action) {
    try {
      action();
    } catch (const TooManySubscribers& error) {
      EndWith({grpc::RESOURCE_EXHAUSTED, error.what()}, false);
    } catch (const std::invalid_argument& error) {
      EndWith({grpc::INVALID_ARGUMENT, error.what()}, false);
    }
  }

  void EndWith(const grpc::Status& status, bool after_waiting_items) {
    const std::lock_guard lock(mutex_);
    if (!final_status_) final_status_ = status;
    if (!after_waiting_items) waiting_.clear();
    Proceed();
  }

  /// Runs `action` unless the call has finished, and keeps it from finishing meanwhile.
  void WhileOpen(const std::function<void()>& action) {
    const std::lock_guard lock(mutex_);
    if (!finished_) action();
  }

  const std::shared_ptr<WritingStream>& self() const { return self_; }
  void Disown() { const std::shared_ptr<WritingStream> last = std::move(self_); }

 private:
  void Proceed() {
    if (finished_ || writing_.Valid()) return;
    if (!waiting_.empty()) {
      writing_ = BufferOf(waiting_.front());
      waiting_.pop_front();
      this->StartWrite(&writing_);
    } else if (final_status_) {
      finished_ = true;
      this->Finish(*final_status_);
    }
  }

  const bool keeps_only_newest_;
  std::shared_ptr<WritingStream> self_;
  std::mutex mutex_;
  std::deque<Item> waiting_;
  grpc::ByteBuffer writing_;
  std::optional<grpc::Status> final_status_;
  bool finished_ = false;
};

class EstimateStream final : public WritingStream<RawWriteReactor, SharedPublication> {
 public:
  explicit EstimateStream(EstimateHub& hub) : WritingStream(true), hub_(hub) {}

  void Start(const grpc::ByteBuffer& request, const ClientQuota& quota, const std::string& client) {
    Attempt([&] {
      place_ = quota.Take(client);
      hub_.Join(self(), ParseTerms(request));
    });
  }

  void OnDone() override {
    hub_.Leave(this);
    Disown();
  }

 private:
  EstimateHub& hub_;
  ClientQuota::Place place_;
};

class FrameStream final : public WritingStream<RawBidiReactor, WirePieces> {
 public:
  explicit FrameStream(FrameHub& hub) : WritingStream(false), hub_(hub) {}

  void Start(const grpc::Status& permission, const ClientQuota& quota, const std::string& client) {
    if (!permission.ok()) return EndWith(permission, false);
    Attempt([&] {
      place_ = quota.Take(client);
      hub_.Join(self());
    });
    WhileOpen([this] { StartRead(&request_); });
  }

  void OnReadDone(bool ok) override {
    if (!ok) return hub_.EndRequests(this);
    Attempt([this] { hub_.Request(this, ParseTerms(request_)); });
    request_.Clear();
    WhileOpen([this] { StartRead(&request_); });
  }

  void OnWriteDone(bool ok) override {
    hub_.Sent(this);
    WritingStream::OnWriteDone(ok);
  }

  void OnDone() override {
    hub_.Leave(this);
    Disown();
  }

 private:
  FrameHub& hub_;
  ClientQuota::Place place_;
  grpc::ByteBuffer request_;
};

}  // namespace

RawWriteReactor* StartEstimateStream(EstimateHub& hub, const grpc::ByteBuffer& request,
                                     const ClientQuota& quota, const std::string& client) {
  auto* stream = new EstimateStream(hub);
  stream->Start(request, quota, client);
  return stream;
}

RawBidiReactor* StartFrameStream(FrameHub& hub, const grpc::Status& permission, const ClientQuota& quota,
                                 const std::string& client) {
  auto* stream = new FrameStream(hub);
  stream->Start(permission, quota, client);
  return stream;
}

}  // namespace gnomon
