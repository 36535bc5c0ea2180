#include "render/app/request.h"
#include "render/app/service_feed.h"
#include "render/app/sky_feed.h"
#include "render/app/source_feed.h"
#include "service/cli/options.h"
#include "service/client/connection.h"

namespace gnomon::render {
namespace {

struct Arguments {
  Input input;
  Request request;
  std::string environment;
  PanoramaOptions panorama;
  std::array<int, 2> size = {request.camera.size.width, request.camera.size.height};
  std::optional<float> f_number;
  std::optional<float> focus_m;
};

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
  const auto place_at_pixel = [=](const std::array<float, 2>& pixel) {
    last().at_pixel.emplace(pixel[0], pixel[1]);
  };
  in_order(app.add_option_function<std::array<float, 2>>("--at-pixel", place_at_pixel,
                                                         "On the ground seen at this pixel instead"))
      ->delimiter(',')
      ->type_name("X,Y")
      ->check(Between(-kFarthestPixel, kFarthestPixel));
  add_number(
      "--up", "METRES", [=](float up) { last().placement.up_m = up; }, "Above the ground")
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
  in_order(app.add_option_function<std::string>(
               "--animation", [=](const std::string& name) { last().options.animation = name; },
               "The clip to play, by name or number, or none (default: the first)"))
      ->type_name("NAME");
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
         "--screen-door", [&request] { request.composite.transparency = Transparency::kScreenDoor; },
         "Draws glass faster, and grainy")
      ->group("Picture");
  app.add_flag_callback(
         "--no-cache", [&request] { request.cache_folder.clear(); },
         "Neither reads nor saves prepared models")
      ->group("Picture");
}

/// `names` are those of the enumeration's values, in order.
template <typename Choice>
CLI::Option* AddChoice(CLI::App& app, const char* flag, const std::vector<std::string>& names, auto& value,
                       const char* help) {
  const auto choose = [names, &value](const std::string& name) {
    value = static_cast<Choice>(std::ranges::find(names, name) - names.begin());
  };
  return app.add_option_function<std::string>(flag, choose, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->type_name("")
      ->group("Output");
}

void AddOutputFlags(CLI::App& app, Request& request) {
  AddPathOption(app, "--output", request.output.folder,
                "Writes 000000.png, ... by frame index, with no window")
      ->type_name("DIR")
      ->group("Output");
  CLI::Option* video =
      app.add_option("--video", request.output.video,
                     "Writes a new .mp4, .mov, .mkv, .avi, .ts or .webm file with the source's sound,\n"
                     "or sends to srt://, rtmp://, udp://, or - for Matroska on standard output")
          ->type_name("FILE")
          ->group("Output");
  VideoOptions& options = request.output.video_options;
  AddChoice<VideoCodec>(app, "--codec", {"h264", "hevc", "prores", "ffv1", "vp9"}, options.codec,
                        "Of --video (default: the source's, or H.264)")
      ->needs(video);
  AddChoice<VideoQuality>(app, "--quality", {"low", "medium", "high", "lossless"}, options.quality,
                          "Of a video (default: high)");
  AddPathOption(app, "--alpha-video", request.output.alpha_video,
                "Writes the models and their shadows alone into a new .mov, .mkv or .webm")
      ->group("Output");
  CLI::Option* layers = AddPathOption(app, "--layers", request.output.layers,
                                      "Writes the virtual part alone into fill/ and shadow/, for a keyer")
                            ->type_name("DIR")
                            ->group("Output");
  AddChoice<LayerFormat>(app, "--layer-format", {"png", "png16", "exr"}, request.output.layer_format,
                         "Of --layers (default: png)")
      ->needs(layers);
  app.add_option("--gl-device", request.output.gl_device,
                 "The OpenGL device's number or a part of its name (default: the first)")
      ->type_name("NAME")
      ->group("Output");
  app.add_option("--count", request.count, "Stops after so many pictures")
      ->type_name("N")
      ->check(AtLeast(1))
      ->group("Output");
}

void AddPanoramaFlags(CLI::App& app, Arguments& arguments) {
  CLI::Option* environment =
      app.add_option("--environment", arguments.environment,
                     "An equirectangular or upward fisheye .hdr, .exr, .png or .jpg, or a fisheye SOURCE.\n"
                     "Alone, it is the scene; with a SOURCE or --server, it shapes their sky")
          ->type_name("FILE")
          ->group("Panorama");
  const auto add = [&](const char* flag, const char* unit, auto& value, const char* help) {
    return app.add_option(flag, value, help)->type_name(unit)->needs(environment)->group("Panorama");
  };
  CameraOptions& camera = arguments.request.camera;
  add("--shot-height", "METRES", arguments.panorama.height_m, "Of the panorama's camera")
      ->check(Between(0.01, 1000))
      ->capture_default_str();
  add("--exposure", "FACTOR", arguments.panorama.exposure, "Multiplies its values (default: automatic)")
      ->check(Between(1e-9, 1e9));
  add("--heading", "DEG", camera.heading_deg, "Of the view")
      ->check(Between(-360, 360))
      ->capture_default_str();
  add("--pitch", "DEG", camera.pitch_deg, "Of the view")->check(Between(-90, 90))->capture_default_str();
  add("--focal-length", "MM", camera.focal_length_mm, "Of the view")
      ->check(Between(1, 5000))
      ->capture_default_str();
  add("--size", "WIDTHxHEIGHT", arguments.size, "Of the picture (default: 1280x720)")
      ->delimiter('x')
      ->check(CLI::Range(16, 4096));
}

void AddLensFlags(CLI::App& app, Arguments& arguments) {
  CLI::Option* f_number = app.add_option("--f-number", arguments.f_number, "Turns depth of field on")
                              ->type_name("N")
                              ->check(Between(0.5, 128))
                              ->group("Lens");
  app.add_option("--focus", arguments.focus_m, "Distance in focus (default: the first model's)")
      ->type_name("METRES")
      ->check(Between(0.01, 1e6))
      ->needs(f_number)
      ->group("Lens");
  app.add_option("--sensor-width", arguments.request.camera.sensor_width_mm, "Of the camera")
      ->type_name("MM")
      ->check(Between(1, 300))
      ->capture_default_str()
      ->group("Lens");
}

void Render(const Arguments& arguments, bool names_server) {
  Request request = arguments.request;
  for (const SceneModel& model : request.scene.models) {
    if (model.options.unit_m && model.options.height_m)
      throw CLI::ValidationError("--unit and --height both size a model; give one");
    if (model.at_pixel && model.is_placed)
      throw CLI::ValidationError("--at and --at-pixel both place a model; give one");
  }
  if (request.output.empty() && !request.output.gl_device.empty())
    throw CLI::ValidationError("--gl-device needs an output; a window is drawn by its display's device");
  request.output.video_options.original = OriginalOf(arguments.input.name);
  request.guard = GuardFor(arguments.input);
  request.guard.ProtectSource(arguments.environment, std::nullopt);
  request.camera.size = {arguments.size[0], arguments.size[1]};
  if (arguments.f_number)
    request.composite.lens = Lens{*arguments.f_number, request.camera.sensor_width_mm, arguments.focus_m};

  Run(request, [&] {
    const std::string& environment = arguments.environment;
    const Input& input = arguments.input;
    PanoramaOptions panorama = arguments.panorama;
    panorama.is_shown = input.name.source.empty() && !names_server;
    std::unique_ptr<Feed> sky;
    if (!environment.empty()) {
      sky = IsRadianceFile(environment)
                ? OpenPanoramaFile(environment, panorama)
                : OpenSkyCamera(OpenSourceFeed({.source = environment}, false), panorama);
    }
    if (sky && panorama.is_shown) return sky;
    auto video = input.name.source.empty() ? OpenServiceFeed(Connection(input.server), true, std::nullopt)
                                           : OpenSourceFeed(input.name, true);
    return sky ? UnderSky(std::move(video), std::move(sky)) : std::move(video);
  });
}

void AddFlags(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  AddInputOptions(app, arguments->input);
  AddModelFlags(app, arguments->request.scene.models);
  const std::vector<CLI::Option*> model_flags =
      app.get_options([](CLI::Option* flag) { return flag->get_group() == "Models"; });
  CLI::Option* scene =
      AddPathOption(app, "--scene", arguments->request.scene_file, "A scene file, in place of these flags")
          ->group("Models");
  for (CLI::Option* flag : model_flags) scene->excludes(flag);
  AddPictureFlags(app, arguments->request);
  AddPanoramaFlags(app, *arguments);
  AddLensFlags(app, *arguments);
  AddOutputFlags(app, arguments->request);
  app.callback([arguments, &app] { Render(*arguments, app.count("--server") > 0); });
}

}  // namespace
}  // namespace gnomon::render

int main(int argc, char** argv) {
  return gnomon::RunProgram("gnomon-render",
                            "Draws models into the video of a SOURCE or a daemon, in its light",
                            gnomon::render::AddFlags, argc, argv);
}
