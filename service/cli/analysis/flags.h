#pragma once

#include "service/cli/analysis/commands.h"
#include "service/cli/options.h"

// Inline, so that CLI11 is compiled once, with `main`.

namespace gnomon::analysis {

inline void AddInspect(CLI::App& app) {
  auto command = std::make_shared<InspectCommand>();
  CLI::App& flags =
      *app.add_subcommand("inspect", "Write one picture of every stage, for a source or a daemon");
  AddSnapshotOptions(flags, command->input);
  AddPathOption(flags, "--output", command->output, "A .png or .jpg (default: inspection.png)");
  flags.callback([command] { RunInspect(*command); });
}

inline void AddExport(CLI::App& app) {
  const auto fits_panorama = [](const std::string& text) {
    int width = 0;
    const bool fits =
        CLI::detail::lexical_cast(text, width) && width >= 16 && width <= 16384 && width % 4 == 0;
    return fits ? "" : text + " is not a multiple of 4 in 16..16384";
  };

  auto command = std::make_shared<ExportCommand>();
  CLI::App& flags =
      *app.add_subcommand("export", "Write the light of a source or a daemon for another engine");
  AddSnapshotOptions(flags, command->input);
  AddPathOption(flags, "--output", command->output,
                "A .hdr or .exr panorama, a .gltf, a Blender scene as .blend or .py, or the light as .json "
                "(default: print that)");
  flags.add_option("--width", command->width, "Of a panorama")
      ->type_name("PIXELS")
      ->check(fits_panorama)
      ->capture_default_str();
  flags
      .add_option_function<std::string>(
          "--convention", [command](const std::string& name) { command->engine = Engines().at(name); },
          "Axes, signs and scale of the JSON, and the turn of a panorama (default: three.js)")
      ->type_name("")
      ->check(CLI::IsMember(Engines()));
  flags.add_flag("--no-sun", command->without_sun,
                 "Leave the sun out of a panorama, for use beside a directional light");
  flags.callback([command] { RunExport(*command); });
}

inline void AddAnalysisCommands(CLI::App& app) {
  AddInspect(app);
  AddExport(app);
}

}  // namespace gnomon::analysis
