#include "service/server/hosted_service.h"

#include <thread>

#include "camera/open_source.h"
#include "service/server/camera_session.h"
#include "service/server/rpc/rpc_server.h"

namespace gnomon {

struct HostedService::Parts {
  Parts(std::unique_ptr<FrameSource> source, const std::string& name,
        std::shared_ptr<const SolvedClip> solved, bool runs_free = false)
      : is_live(source->IsLive()),
        frame_count(source->FrameCount()),
        session(std::move(source),
                {.source_name = name, .lockstep = !is_live && !runs_free, .solved = std::move(solved)}),
        server(session, nullptr, {}),
        connection(server.InProcessChannel(), name),
        thread([this](const std::stop_token& stop) { Run(stop); }) {}

  void Run(const std::stop_token& stop) {
    try {
      session.Run(stop);
      session.End({Ending::Kind::kFinished});
    } catch (const std::exception& error) {
      session.End({Ending::Kind::kFailed, error.what()});
    }
  }

  bool is_live;
  std::optional<std::int64_t> frame_count;
  CameraSession session;
  RpcServer server;
  Connection connection;
  std::jthread thread;
};

HostedService::HostedService(const SourceName& name)
    : HostedService(OpenNamedSource(name), PrintableSource(name.source)) {}

HostedService::HostedService(std::unique_ptr<FrameSource> source, const std::string& name,
                             std::shared_ptr<const SolvedClip> solved)
    : parts_(std::make_unique<Parts>(std::move(source), name, std::move(solved))) {}

HostedService::HostedService(std::unique_ptr<FrameSource> source, const std::string& name,
                             FreeRunning /*tag*/)
    : parts_(std::make_unique<Parts>(std::move(source), name, nullptr, /*runs_free=*/true)) {}

HostedService::~HostedService() = default;

const Connection& HostedService::connection() const { return parts_->connection; }

bool HostedService::is_live() const { return parts_->is_live; }

std::optional<std::int64_t> HostedService::frame_count() const { return parts_->frame_count; }

}  // namespace gnomon
