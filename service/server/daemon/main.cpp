#include "base/stop_signal.h"
#include "service/cli/options.h"
#include "service/server/daemon/daemon.h"

namespace gnomon {
namespace {

void AddDaemonFlags(CLI::App& app) {
  auto config = std::make_shared<DaemonConfig>();
  // CLI11 applies flags in the order of their declaration, so all others override the file.
  app.add_option_function<std::string>(
         "--config", [config](const std::string& file) { *config = ReadDaemonConfig(file); },
         "Settings in YAML; flags override them")
      ->type_name("FILE");
  const CLI::Option* check =
      app.add_flag("--check")->description("Validate the settings and the files they name, then exit");
  CLI::Option* source = AddSourceOptions(app, config->name);
  source->description(source->get_description() + ", or push (default: demo)");
  app.add_flag("--loop,!--no-loop", config->loop, "Play a recording again and again");
  app.add_option("--listen", config->rpc.address, "For gRPC; any address but loopback needs TLS")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  AddPathOption(app, "--tls-authority", config->rpc.tls.authority,
                "Certificate that signed those of the clients");
  AddPathOption(app, "--tls-certificate", config->rpc.tls.certificate, "The daemon's certificate");
  AddPathOption(app, "--tls-key", config->rpc.tls.key, "The daemon's private key");
  app.add_option("--http", config->http.address, "Also serve estimates, and no pictures, over HTTP")
      ->type_name("HOST:PORT");
  app.add_option("--http-allow-origin", config->http.allowed_origins,
                 "Let web pages from there read them; * is any")
      ->type_name("ORIGIN")
      ->allow_extra_args(false);
  app.add_option("--osc", config->osc.receivers, "Also send the light there, as OSC over UDP")
      ->type_name("HOST:PORT")
      ->allow_extra_args(false);
  app.add_option_function<std::string>(
         "--osc-convention", [config](const std::string& name) { config->osc.engine = Engines().at(name); },
         "The engine whose axes and units OSC has")
      ->type_name("")
      ->check(CLI::IsMember(Engines()));
  app.add_option("--metrics", config->metrics_address, "Serve Prometheus metrics on this loopback address")
      ->type_name("HOST:PORT");
  app.add_option("--state-folder", config->state_folder, "Where a live camera's learned scene is saved")
      ->type_name("DIR");
  app.add_flag_callback(
      "--no-state", [config] { config->saves_state = false; }, "Neither load nor save a learned scene");
  app.add_flag("--verbose", config->verbose, "Log details, such as failed TLS handshakes");

  app.callback([config, check] {
    if (check->count() == 0) return RunDaemon(*config, StopSignal());
    RehearseDaemon(*config);
    PrintLine("the configuration is valid");
  });
}

}  // namespace
}  // namespace gnomon

int main(int argc, char** argv) {
  return gnomon::RunProgram("gnomond",
                            "Measures sun and sky light from a camera's moving shadows, and serves it",
                            gnomon::AddDaemonFlags, argc, argv);
}
