#include "service/cli/camera/commands.h"

#include <cstdio>

#include "service/cli/camera/calibrate_command.h"
#include "service/cli/camera/devices_command.h"
#include "service/cli/camera/record_command.h"
#include "service/cli/options.h"

namespace gnomon {
namespace {

void AddDevices(CLI::App& app) {
  auto json = std::make_shared<bool>(false);
  CLI::App& flags =
      *app.add_subcommand("devices", "List the cameras, their modes and the SOURCE that opens each");
  flags.add_flag("--json", *json, "Print one JSON object a line");
  flags.callback([json] { RunDevices(*json); });
}

void AddRecord(CLI::App& app) {
  auto command = std::make_shared<RecordCommand>();
  CLI::App& flags = *app.add_subcommand("record", "Save a source's or a daemon's frames as a recording");
  AddInputOptions(flags, command->input);
  AddPathOption(flags, "--output", command->folder, "A new or empty folder")->type_name("DIR")->required();
  flags.add_option("--count", command->count, "Stop after N frames")->type_name("N")->check(AtLeast(1));
  flags.add_option("--duration", command->duration_s, "Stop after so long on the source's clock")
      ->type_name("SECONDS")
      ->check(CLI::PositiveNumber);
  flags.callback([command] { RunRecord(*command); });
}

cv::Size ParseBoard(const std::string& text) {
  cv::Size corners;
  char rest = 0;
  if (std::sscanf(text.c_str(), "%3d%*1[xX]%3d%c", &corners.width, &corners.height, &rest) != 2 ||
      std::min(corners.width, corners.height) < 3 || corners.width == corners.height) {
    throw CLI::ValidationError("--board", text + " is not two different numbers of 3 or more, such as 9x6");
  }
  return corners;
}

void AddCalibrate(CLI::App& app) {
  auto command = std::make_shared<CalibrateCommand>();
  CLI::App& flags =
      *app.add_subcommand("calibrate", "Make a stereo calibration from pictures of a checkerboard");
  flags
      .add_option(
          "PICTURES", command->pictures,
          "A folder with left/ and right/, or pictures (or their folder) with left and right in their names")
      ->type_name("")
      ->required();
  flags
      .add_option_function<std::string>(
          "--board", [command](const std::string& text) { command->board.inner_corners = ParseBoard(text); },
          "Inner corners, where four squares meet: 9x6 for a board of 10 by 7 squares")
      ->type_name("COLUMNSxROWS")
      ->required();
  flags
      .add_option("--square", command->board.square_m,
                  "The side of a square, as measured on the board: 0.025 for 25 mm")
      ->type_name("METRES")
      ->check(CLI::Range(0.001, 0.9))
      ->required();
  flags.add_flag("--side-by-side", command->side_by_side, "Each picture holds both eyes");
  AddPathOption(flags, "--output", command->output, "A new file, for the rig's camera.calibration")
      ->required();
  flags.callback([command] { RunCalibrate(*command); });
}

}  // namespace

void AddCameraCommands(CLI::App& app) {
  AddDevices(app);
  AddRecord(app);
  AddCalibrate(app);
}

}  // namespace gnomon
