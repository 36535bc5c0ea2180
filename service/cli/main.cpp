#include "base/utc_text.h"
#include "service/cli/analysis/flags.h"
#include "service/cli/camera/commands.h"
#include "service/cli/daemon_commands.h"
#include "service/cli/estimate_command.h"
#include "service/cli/options.h"
#include "service/cli/sun_command.h"
#include "service/setup/setup_command.h"

namespace gnomon {
namespace {

constexpr const char* kJsonHelp = "Print one JSON object a line";

void AddEstimate(CLI::App& app) {
  auto command = std::make_shared<EstimateCommand>();
  CLI::App& flags =
      *app.add_subcommand("estimate", "Estimate the light in every frame of a source, with no daemon");
  AddSourceOptions(flags, command->name)->required();
  flags.add_flag("--json", command->json, kJsonHelp);
  flags
      .add_option("--masks", command->masks_folder,
                  "Write each frame's moving shadows as DIR/000000.png, ...")
      ->type_name("DIR");
  flags.add_option("--movers", command->movers_folder, "As --masks, for the moving things themselves")
      ->type_name("DIR");
  flags.add_option("--csv", command->csv_file, "Also write the estimates as a table")->type_name("FILE");
  flags.add_option("--plot", command->plot_file, "Also plot the light over time, as PNG or JPEG")
      ->type_name("FILE");
  flags.add_option("--count", command->count, "Stop after N frames")->type_name("N")->check(AtLeast(1));
  flags.callback([command] { RunEstimate(*command); });
}

void AddWatch(CLI::App& app) {
  auto command = std::make_shared<WatchCommand>();
  CLI::App& flags = *app.add_subcommand("watch", "Show a daemon's estimates as they come");
  flags.add_flag("--json", command->json, kJsonHelp);
  flags.add_option("--count", command->count, "Stop after N estimates")->type_name("N")->check(AtLeast(1));
  flags.add_option("--rate", command->max_rate_hz, "At most so many estimates a second")
      ->type_name("HZ")
      ->check(Between(0.001, 1000));
  flags.add_option("--smooth", command->smoothing_s, "Average the light with this time constant")
      ->type_name("SECONDS")
      ->check(Between(0, 60));
  AddEndpointOptions(flags, command->server);
  flags.callback([command] { RunWatch(*command); });
}

/// A command that makes one call to a daemon.
CLI::App& AddCall(CLI::App& app, const char* name, const char* help,
                  const std::function<void(const Endpoint&)>& call) {
  auto server = std::make_shared<Endpoint>();
  CLI::App& flags = *app.add_subcommand(name, help);
  AddEndpointOptions(flags, *server);
  return *flags.callback([server, call] { call(*server); });
}

void AddCalls(CLI::App& app) {
  auto json = std::make_shared<bool>(false);
  AddCall(app, "status", "Show how a daemon and its camera are doing", [json](const Endpoint& server) {
    RunStatus(server, *json);
  }).add_flag("--json", *json, kJsonHelp);

  AddCall(app, "hold", "Freeze a daemon's light for all of its clients", RunHold);

  auto fade_s = std::make_shared<double>(2);
  AddCall(app, "release", "Fade from the held light back to the measured one",
          [fade_s](const Endpoint& server) { RunRelease(server, *fade_s); })
      .add_option("--fade", *fade_s, "Length of the fade")
      ->type_name("SECONDS")
      ->check(Between(0, 600))
      ->capture_default_str();

  AddCall(app, "reset", "Make a daemon forget its pose and scene, and learn them anew", RunReset);
}

void AddSun(CLI::App& app) {
  auto command = std::make_shared<SunCommand>();
  CLI::App& flags = *app.add_subcommand("sun", "Print where the sun stands");
  flags.add_option("--latitude", command->site.latitude_deg, "North positive, -90..90")
      ->type_name("DEG")
      ->check(Between(-90, 90))
      ->required();
  flags.add_option("--longitude", command->site.longitude_deg, "East positive, -180..180")
      ->type_name("DEG")
      ->check(Between(-180, 180))
      ->required();
  const auto set_time = [command](const std::string& text) {
    try {
      command->time = ParseUtcTime(text);
    } catch (const std::runtime_error& error) {
      throw CLI::ValidationError("--time", error.what());
    }
  };
  flags
      .add_option_function<std::string>("--time", set_time,
                                        "With a zone, such as 2026-06-10T07:55:00Z (default: now)")
      ->type_name("ISO8601");
  flags.add_flag("--json", command->json, kJsonHelp);
  flags.callback([command] { RunSun(*command); });
}

void AddSetup(CLI::App& app) {
  auto command = std::make_shared<setup::SetupCommand>();
  CLI::App& flags =
      *app.add_subcommand("setup", "Serve a page to aim a camera, check its site and write its rig");
  CLI::Option* source = AddSourceOptions(flags, command->input.name);
  flags.get_option("--rig")->description("The rig file that the page changes; it is made if need be");
  AddEndpointOptions(flags, command->input.server)->excludes(source);
  flags.add_option("--listen", command->address, "For the page; any address but loopback gets HTTPS")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  CLI::Option* certificate = AddPathOption(flags, "--page-certificate", command->certificate,
                                           "For HTTPS (default: a self-signed one for this run)");
  certificate->needs(AddPathOption(flags, "--page-key", command->key, "Its private key")->needs(certificate));
  flags.callback([command] { setup::RunSetup(*command); });
}

void AddCommands(CLI::App& app) {
  app.require_subcommand(1);
  app.set_help_all_flag("--help-all", "Print the flags of every command and exit");
  AddSetup(app);
  AddEstimate(app);
  AddWatch(app);
  AddCalls(app);
  analysis::AddAnalysisCommands(app);
  AddSun(app);
  AddCameraCommands(app);
}

}  // namespace
}  // namespace gnomon

int main(int argc, char** argv) {
  return gnomon::RunProgram("gnomon", "Sun and sky light from moving shadows", gnomon::AddCommands, argc,
                            argv);
}
