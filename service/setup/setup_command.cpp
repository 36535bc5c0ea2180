#include "service/setup/setup_command.h"

#include <thread>

#include "base/file.h"
#include "base/stop_signal.h"
#include "camera/open_source.h"
#include "service/cli/first_message.h"
#include "service/cli/program.h"
#include "service/server/hosted_service.h"
#include "service/setup/access.h"
#include "service/setup/page_server.h"
#include "service/setup/qr_code.h"

namespace gnomon::setup {
namespace {

constexpr std::size_t kMaxEditBytes = 4 * kMebibyte;

WebOptions WebOptionsFor(const SetupCommand& command, const ListenAddress& place) {
  WebOptions options{.max_body_bytes = kMaxEditBytes};
  if (!command.key.empty()) {
    options.certificate = ReadFile(command.certificate, kMebibyte);
    options.key = ReadFile(command.key, kMebibyte);
  } else if (!place.IsLoopback()) {
    std::tie(options.certificate, options.key) = SelfSignedCertificate(ReachableHost(place));
  }
  return options;
}

}  // namespace

void RunSetup(const SetupCommand& command) {
  const std::stop_token stop = StopSignal();
  const ListenAddress place(command.address);
  const WebOptions web = WebOptionsFor(command, place);

  SourceName name = command.input.name;
  const std::optional<std::filesystem::path> named = RigFileOf(name.source, name.rig_file);
  const bool is_followed = name.source != kDemoSourceName && (named || !name.source.empty());
  const std::filesystem::path rig_path = named ? *named : FreeName("rig.yaml");
  std::error_code no_folder;
  RigEditor editor(rig_path, std::filesystem::equivalent(std::filesystem::absolute(rig_path).parent_path(),
                                                         name.source, no_folder));
  std::optional<HostedService> hosted;
  if (!name.source.empty()) {
    name.rig_file = is_followed ? std::optional(rig_path) : std::nullopt;
    hosted.emplace(OpenForServing(name, /*loop=*/true, /*rig_may_come=*/true), PrintableSource(name.source),
                   HostedService::FreeRunning());
  }
  const Connection connection = hosted ? hosted->connection() : Connection(command.input.server);
  connection.GetStatus();

  PageFeed feed(connection, rig_path.string(), is_followed);
  const Access access(place, !web.key.empty());
  const WebServer server(command.address, web, [&](const WebRequest& request) {
    return AnswerPage(request, {access, feed, editor, connection});
  });
  const std::string url = access.Url(ListenAddress(server.address()).port());
  PrintLine(url);
  PrintLine(QrCodeText(url));
  PrintLine("Open that address, and keep it to yourself: the page shows the camera's picture. It saves to " +
            rig_path.string() + ". Ctrl-C ends it.");
  if (place.IsLoopback()) PrintLine("Only this machine can reach it. For a phone, add --listen 0.0.0.0:0");
  if (!web.key.empty() && command.key.empty()) {
    PrintLine("The browser will warn of the certificate, whose SHA-256 fingerprint is " +
              Fingerprint(web.certificate));
  }
  while (!stop.stop_requested()) std::this_thread::sleep_for(kStopCheckInterval);
}

}  // namespace gnomon::setup
