#pragma once

#include <CLI/CLI.hpp>

#include "base/text.h"
#include "service/cli/input.h"
#include "service/cli/program.h"

// The flags that several commands share. CLI11 is slow to compile: include this only where flags are
// declared.

namespace gnomon {

/// `Path` is a std::filesystem::path or an optional one, which CLI11 itself would cut at the first space.
template <class Path>
CLI::Option* AddPathOption(CLI::App& app, const std::string& flag, Path& path, const std::string& help) {
  const auto assign = [&path](const std::string& text) { path = text; };
  return app.add_option_function<std::string>(flag, assign, help)->type_name("FILE");
}

/// --server and the TLS files. Returns the first.
inline CLI::Option* AddEndpointOptions(CLI::App& app, Endpoint& endpoint) {
  CLI::Option* server = app.add_option("--server", endpoint.address, "Where gnomond listens");
  AddPathOption(app, "--tls-authority", endpoint.tls.authority, "Certificate that signed the daemon's")
      ->envname("GNOMON_TLS_AUTHORITY");
  AddPathOption(app, "--tls-certificate", endpoint.tls.certificate, "This client's certificate")
      ->envname("GNOMON_TLS_CERTIFICATE");
  AddPathOption(app, "--tls-key", endpoint.tls.key, "This client's private key")->envname("GNOMON_TLS_KEY");
  return server->type_name("HOST:PORT")->capture_default_str();
}

/// SOURCE and --rig. Returns the first.
inline CLI::Option* AddSourceOptions(CLI::App& app, SourceName& name) {
  CLI::Option* source =
      app.add_option("SOURCE", name.source,
                     "demo, a recording, pictures, a video file, a stream's URL, v4l2:DEVICE or usb:VID:PID")
          ->type_name("");
  AddPathOption(app, "--rig", name.rig_file, "Gives or overrides the source's rig");
  return source;
}

/// SOURCE or --server.
inline void AddInputOptions(CLI::App& app, Input& input) {
  CLI::Option* source = AddSourceOptions(app, input.name);
  app.get_option("--rig")->needs(source);
  AddEndpointOptions(app, input.server)->excludes(source);
}

/// Accepts a whole number from `least` on.
inline CLI::Validator AtLeast(std::int64_t least) {
  return {[least](const std::string& text) {
            std::int64_t number = 0;
            const bool fits = CLI::detail::lexical_cast(text, number) && number >= least;
            return fits ? "" : text + " is not a whole number of " + std::to_string(least) + " or more";
          },
          ""};
}

/// Accepts a number from `least` to `most`. Unlike CLI11's own range, it refuses NaN.
inline CLI::Validator Between(double least, double most) {
  const std::string range = CLI::detail::to_string(least) + ".." + CLI::detail::to_string(most);
  return {[=](const std::string& text) {
            const std::optional<double> number = ParseNumber(text);
            return number && *number >= least && *number <= most ? "" : text + " is not a number in " + range;
          },
          ""};
}

/// SOURCE or --server, and --frame.
inline void AddSnapshotOptions(CLI::App& app, Input& input) {
  AddInputOptions(app, input);
  app.add_option("--frame", input.frame, "Index of the SOURCE's frame (default: a recording's last)")
      ->type_name("N")
      ->check(AtLeast(0))
      ->needs("SOURCE");
}

/// The whole of a main(): `declare` adds the flags and the callbacks, which parsing then runs. A callback
/// fails by throwing. Returns the exit status.
inline int RunProgram(const char* name, const char* description, void (*declare)(CLI::App&), int argc,
                      const char* const* argv) try {
  SetUpProcess(name);
  CLI::App app(description, name);
  app.set_version_flag("--version", std::string(name) + " " + Version());
  declare(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    // A mistyped word also leaves something missing, and is the better clue.
    const std::vector<std::string> unknown = app.remaining(true);
    ReportError(name,
                (unknown.empty() ? error.what() : "unknown argument " + unknown.front()) + " (see --help)");
    return kExitWrongUsage;
  }
  return 0;
} catch (const std::exception& error) {
  ReportError(name, error.what());
  return kExitFailed;
}

}  // namespace gnomon
