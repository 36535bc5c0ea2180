#include "service/server/rpc/services.h"

#include <atomic>

#include "gnomon/v1/service.grpc.pb.h"
#include "service/server/camera_session.h"
#include "service/server/estimate_message.h"
#include "service/server/push_source.h"
#include "service/server/rpc/callers.h"
#include "service/server/rpc/streams.h"

namespace gnomon {
namespace {

using google::protobuf::Empty;

constexpr std::chrono::seconds kLongestFade{600};

/// Who may use one service.
struct Guard {
  grpc::Status Check(const grpc::ServerContextBase& context) const {
    return callers.Permit(context, names, setting);
  }

  const Callers& callers;
  std::vector<std::string> names;
  std::string setting;
};

/// None of these calls takes a thread, so any number of clients may make them at once.
using LightBase =
    v1::LightService::WithCallbackMethod_GetEstimate<v1::LightService::WithCallbackMethod_GetStatus<
        v1::LightService::WithRawCallbackMethod_SubscribeEstimates<v1::LightService::Service>>>;

class LightCalls final : public LightBase {
 public:
  LightCalls(CameraSession& session, const Callers& callers)
      : session_(session),
        callers_(callers),
        quota_(session.limits().estimate_subscribers, "estimate subscribers", "limits.estimate_subscribers") {
  }

  grpc::ServerUnaryReactor* GetEstimate(grpc::CallbackServerContext* context, const Empty* /*request*/,
                                        v1::Estimate* reply) override {
    *reply = session_.estimates().Poll()->message();
    return Answered(*context);
  }

  RawWriteReactor* SubscribeEstimates(grpc::CallbackServerContext* context,
                                      const grpc::ByteBuffer* request) override {
    return StartEstimateStream(session_.estimates(), *request, quota_, callers_.Identify(*context));
  }

  grpc::ServerUnaryReactor* GetStatus(grpc::CallbackServerContext* context, const Empty* /*request*/,
                                      v1::DaemonStatus* reply) override {
    *reply = session_.Status();
    return Answered(*context);
  }

 private:
  static grpc::ServerUnaryReactor* Answered(grpc::CallbackServerContext& context) {
    grpc::ServerUnaryReactor* reactor = context.DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }

  CameraSession& session_;
  const Callers& callers_;
  ClientQuota quota_;
};

class FrameCalls final
    : public v1::FrameService::WithRawCallbackMethod_SubscribeFrames<v1::FrameService::Service> {
 public:
  FrameCalls(CameraSession& session, Guard guard)
      : session_(session),
        guard_(std::move(guard)),
        quota_(session.limits().frame_subscribers, "frame subscribers", "limits.frame_subscribers") {}

  RawBidiReactor* SubscribeFrames(grpc::CallbackServerContext* context) override {
    return StartFrameStream(session_.frames(), guard_.Check(*context), quota_,
                            guard_.callers.Identify(*context));
  }

  grpc::Status Inspect(grpc::ServerContext* context, const Empty* /*request*/,
                       v1::Inspection* reply) override {
    if (grpc::Status permission = guard_.Check(*context); !permission.ok()) return permission;
    std::optional<v1::Inspection> inspection = session_.Inspect();
    if (!inspection) return {grpc::FAILED_PRECONDITION, "there is no frame yet"};
    *reply = std::move(*inspection);
    return grpc::Status::OK;
  }

 private:
  CameraSession& session_;
  Guard guard_;
  ClientQuota quota_;
};

class ControlCalls final : public v1::ControlService::Service {
 public:
  ControlCalls(CameraSession& session, Guard guard) : session_(session), guard_(std::move(guard)) {}

  grpc::Status Hold(grpc::ServerContext* context, const Empty* /*request*/, Empty* /*reply*/) override {
    if (grpc::Status permission = guard_.Check(*context); !permission.ok()) return permission;
    if (!session_.Hold()) return {grpc::FAILED_PRECONDITION, "there is no light to hold yet"};
    return grpc::Status::OK;
  }

  grpc::Status Release(grpc::ServerContext* context, const v1::ReleaseRequest* request,
                       Empty* /*reply*/) override {
    if (grpc::Status permission = guard_.Check(*context); !permission.ok()) return permission;
    const google::protobuf::Duration& fade = request->fade();
    if (fade.seconds() < 0 || fade.nanos() < 0 || fade.seconds() > kLongestFade.count() ||
        FromMessage(fade) > kLongestFade) {
      return {grpc::INVALID_ARGUMENT,
              "the fade is outside 0.." + std::to_string(kLongestFade.count()) + " s"};
    }
    session_.Release(FromMessage(fade));
    return grpc::Status::OK;
  }

  grpc::Status Reset(grpc::ServerContext* context, const Empty* /*request*/, Empty* /*reply*/) override {
    if (grpc::Status permission = guard_.Check(*context); !permission.ok()) return permission;
    session_.Reset();
    return grpc::Status::OK;
  }

 private:
  CameraSession& session_;
  Guard guard_;
};

class PushCalls final : public v1::PushService::Service {
 public:
  PushCalls(PushSource* source, Guard guard) : source_(source), guard_(std::move(guard)) {}

  grpc::Status PushFrames(grpc::ServerContext* context, grpc::ServerReader<v1::PushedFrame>* reader,
                          Empty* /*reply*/) override {
    if (grpc::Status permission = guard_.Check(*context); !permission.ok()) return permission;
    if (source_ == nullptr)
      return {grpc::FAILED_PRECONDITION, "the daemon was not started with the source push"};
    if (in_use_.exchange(true)) return {grpc::ALREADY_EXISTS, "another client is pushing frames"};
    grpc::Status status;
    try {
      for (v1::PushedFrame frame; reader->Read(&frame);) source_->Push(frame);
    } catch (const std::invalid_argument& error) {
      status = {grpc::INVALID_ARGUMENT, error.what()};
    }
    in_use_ = false;
    return status;
  }

 private:
  PushSource* source_;
  Guard guard_;
  std::atomic<bool> in_use_ = false;
};

}  // namespace

std::vector<std::unique_ptr<grpc::Service>> MakeServices(CameraSession& session, PushSource* push,
                                                         const Callers& callers, const ClientRights& rights) {
  std::vector<std::unique_ptr<grpc::Service>> services;
  services.push_back(std::make_unique<LightCalls>(session, callers));
  services.push_back(std::make_unique<FrameCalls>(session, Guard{callers, rights.frames, "clients.frames"}));
  services.push_back(
      std::make_unique<ControlCalls>(session, Guard{callers, rights.control, "clients.control"}));
  services.push_back(std::make_unique<PushCalls>(push, Guard{callers, rights.push, "clients.push"}));
  return services;
}

}  // namespace gnomon
