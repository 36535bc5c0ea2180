#include "render/app/request.h"
#include "render/app/service_feed.h"
#include "service/cli/options.h"
#include "service/server/hosted_service.h"

namespace gnomon::render {
namespace {

/// Unlike CLI::Range, it refuses NaN.
CLI::Validator Between(double least, double most) {
  return {[=](const std::string& text) {
            double number = 0;
            const bool fits = CLI::detail::lexical_cast(text, number) && number >= least && number <= most;
            std::ostringstream complaint;
            complaint << text << " is not a number from " << least << " to " << most;
            return fits ? "" : complaint.str();
          },
          ""};
}

/// Each flag applies to the --model before it, or to the first.
void AddModelFlags(CLI::App& app, std::vector<SceneModel>& models) {
  const auto last = [&models]() -> SceneModel& {
    return models.empty() ? models.emplace_back() : models.back();
  };
  const auto in_order = [](CLI::Option* option) { return option->trigger_on_parse()->group("Models"); };
  const auto add_number = [&](const char* flag, const char* unit,
                              const std::function<void(const float&)>& set, const char* help) {
    return in_order(app.add_option_function<float>(flag, set, help))->type_name(unit);
  };
  const auto add_file = [=, &models](const std::string& file) {
    (last().file.empty() ? last() : models.emplace_back()).file = file;
  };
  in_order(app.add_option_function<std::string>(
               "--model", add_file,
               "glTF, GLB, OBJ, COLLADA, FBX, PLY, STL or OFF (default: a pawn).\n"
               "Repeat it for more; each flag below goes with the one before it"))
      ->type_name("FILE");
  const auto place = [=](const std::array<float, 2>& at) {
    last().placement.at = {at[0], at[1]};
    last().is_placed = true;
  };
  in_order(app.add_option_function<std::array<float, 2>>("--at", place,
                                                         "Metres from the camera's foot (default: ahead)"))
      ->delimiter(',')
      ->type_name("EAST,NORTH")
      ->check(Between(-kFarthestPlaceM, kFarthestPlaceM));
  add_number(
      "--turn", "DEG", [=](float turn) { last().placement.turn_deg = turn; }, "Clockwise, seen from above")
      ->check(Between(-360, 360));
  add_number(
      "--scale", "FACTOR", [=](float scale) { last().placement.scale = scale; }, "Enlarges the model")
      ->check(Between(kLeastFactor, kMostFactor));
  add_number(
      "--unit", "METRES", [=](float unit) { last().options.unit_m = unit; },
      "The file's unit, if it states none: 0.001 for millimetres")
      ->check(Between(kLeastFactor, kMostFactor));
  add_number(
      "--height", "METRES", [=](float height) { last().options.height_m = height; },
      "Sizes the model by its height instead")
      ->check(Between(kLeastFactor, kMostFactor));
  in_order(app.add_flag_callback(
      "--z-up", [=] { last().options.z_up = true; }, "The file has z up, not y"));
  in_order(app.add_flag_callback(
      "--stand", [=] { last().options.stand = true; }, "Moves its origin to the middle of its base"));
}

void AddPictureFlags(CLI::App& app, Request& request) {
  app.add_option("--lights", request.sky_lights, "Lights on the sky's dome")
      ->check(CLI::IsMember(kDomeLightCounts))
      ->capture_default_str()
      ->group("Picture");
  app.add_option("--antialias", request.composite.antialias, "Samples along each side of a model's pixel")
      ->check(CLI::Range(1, kMaxAntialias))
      ->capture_default_str()
      ->group("Picture");
  app.add_flag_callback(
         "--no-cache", [&request] { request.cache_folder.clear(); },
         "Neither reads nor saves prepared models")
      ->group("Picture");
}

void AddOutputFlags(CLI::App& app, Request& request) {
  AddPathOption(app, "--output", request.output.folder,
                "Writes 000000.png, ... by frame index, with no window")
      ->type_name("DIR")
      ->group("Output");
  app.add_option("--count", request.count, "Stops after so many pictures")
      ->type_name("N")
      ->check(AtLeast(1))
      ->group("Output");
}

void Render(const Input& input, const Request& request) {
  if (input.name.source.empty()) {
    const Connection daemon(input.server);
    Run(request, [&] { return OpenServiceFeed(daemon, true, std::nullopt); });
  } else {
    const HostedService service(input.name);
    Run(request,
        [&] { return OpenServiceFeed(service.connection(), service.is_live(), service.frame_count()); });
  }
}

void AddFlags(CLI::App& app) {
  const auto input = std::make_shared<Input>();
  const auto request = std::make_shared<Request>();
  AddInputOptions(app, *input);
  AddModelFlags(app, request->scene.models);
  AddPictureFlags(app, *request);
  AddOutputFlags(app, *request);
  app.callback([=] { Render(*input, *request); });
}

}  // namespace
}  // namespace gnomon::render

int main(int argc, char** argv) {
  return gnomon::RunProgram("gnomon-render",
                            "Draws models into the video of a SOURCE or a daemon, in its light",
                            gnomon::render::AddFlags, argc, argv);
}
