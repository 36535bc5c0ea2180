#include "service/cli/camera/commands.h"

#include <cstdio>

#include "base/quantity.h"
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

// Seconds, as "0.002" or "1/500".
double ParseExposure(const std::string& text) {
  const std::vector<double> readings = ReadingsOf(text, Unit::kHertz);
  if (readings.size() != 1 || readings[0] <= 0)
    throw CLI::ValidationError("--exposures", text + " is not a time such as 0.002 or 1/500");
  return readings[0];
}

void AddCurveFlags(CLI::App& flags, CurveCommand& curve) {
  CLI::Option* bracket =
      flags.add_flag("--bracket")->description("Measure the tone curve from one view at several exposures");
  flags
      .add_option_function<std::vector<std::string>>(
          "--exposures",
          [&curve](const std::vector<std::string>& texts) {
            for (const std::string& text : texts) curve.exposures.push_back(ParseExposure(text));
          },
          "Of the bracket's pictures, in their order, such as 1/500,1/250,1/125 (default: by their EXIF)")
      ->type_name("SECONDS")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs(bracket);
  const auto set_grey_scale = [&curve](const std::string& text) {
    auto& [first, last] = curve.grey_scale.emplace();
    char rest = 0;
    if (std::sscanf(text.c_str(), "%6d,%6d,%6d,%6d%c", &first.x, &first.y, &last.x, &last.y, &rest) != 4)
      throw CLI::ValidationError("--grey-scale", text + " is not two pixels, such as 100,400,600,400");
  };
  CLI::Option* grey_scale = flags
                                .add_option_function<std::string>(
                                    "--grey-scale", set_grey_scale,
                                    "Measure it from grey patches, by the first and last one's centres")
                                ->type_name("X1,Y1,X2,Y2");
  flags.add_option("--albedos", curve.albedos, "Of those patches (default: a ColorChecker's six)")
      ->type_name("SHARE")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(Between(0.001, 1))
      ->needs(grey_scale);
}

void AddCalibrate(CLI::App& app) {
  auto command = std::make_shared<CalibrateCommand>();
  CLI::App& flags = *app.add_subcommand(
      "calibrate",
      "Measure a lens or a stereo pair by a checkerboard, a camera by its scene, or a tone curve");
  flags
      .add_option(
          "PICTURES", command->pictures,
          "Pictures or their folder. Pairs lie in left/ and right/, or have those words in their names")
      ->type_name("")
      ->required();
  CLI::Option* board =
      flags
          .add_option_function<std::string>(
              "--board",
              [command](const std::string& text) { command->board.inner_corners = ParseBoard(text); },
              "Inner corners, where four squares meet: 9x6 for a board of 10 by 7 squares")
          ->type_name("COLUMNSxROWS");
  flags
      .add_option("--square", command->board.square_m,
                  "For a pair: the side of a square, as measured on the board: 0.025 for 25 mm")
      ->type_name("METRES")
      ->check(CLI::Range(0.001, 0.9))
      ->needs(board);
  flags.add_flag("--side-by-side", command->side_by_side, "Each picture holds both eyes")->needs(board);
  CLI::Option* scene =
      flags.add_flag("--scene", command->from_scene,
                     "Solve lens, pose and sun from one clip, recording or photo, and write a rig file");
  AddPathOption(flags, "--rig", command->rig_file, "What is known already; the output keeps it")
      ->needs(scene);
  AddCurveFlags(flags, command->curve);
  AddPathOption(flags, "--output", command->output,
                "A new file: a rig, or one for a rig's camera.calibration or camera.response")
      ->required();
  flags.callback([command, &flags] {
    if (flags.count("--board") + flags.count("--scene") + flags.count("--bracket") +
            flags.count("--grey-scale") !=
        1)
      throw CLI::ValidationError("give one of --board, --scene, --bracket and --grey-scale");
    if (command->from_scene && command->pictures.size() != 1)
      throw CLI::ValidationError("--scene takes one clip, recording or photo");
    RunCalibrate(*command);
  });
}

}  // namespace

void AddCameraCommands(CLI::App& app) {
  AddDevices(app);
  AddRecord(app);
  AddCalibrate(app);
}

}  // namespace gnomon
