#include "service/cli/camera/devices_command.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "camera/usb/usb_source.h"
#include "camera/v4l2/v4l2_source.h"
#include "service/cli/program.h"

namespace gnomon {
namespace {

std::string DeviceText(const CameraDevice& device) {
  std::string text = device.source;
  if (!device.name.empty()) text += "  " + device.name;
  if (const std::optional<std::string> model = KnownStereoModel(device.id)) {
    text += fmt::format(" ({}: both eyes side by side)", *model);
  }
  for (const std::string& line : DescribeModes(device.modes)) text += "\n    " + line;
  if (!device.problem.empty()) text += "\n    Cannot be used: " + device.problem;
  return text;
}

std::string DeviceJson(const CameraDevice& device) {
  using Json = nlohmann::ordered_json;
  Json object = {{"source", device.source}};
  if (!device.name.empty()) object["name"] = device.name;
  if (!device.problem.empty()) object["problem"] = device.problem;
  Json& modes = object["modes"] = Json::array();
  for (const CameraMode& mode : device.modes) {
    Json entry = {{"format", mode.format == PixelFormat::kYuyv ? "yuyv" : "mjpeg"},
                  {"width", mode.size.width},
                  {"height", mode.size.height}};
    const double fps = std::round(100 * mode.fps) / 100;
    if (fps > 0) entry["fps"] = fps == std::round(fps) ? Json(std::lround(fps)) : Json(fps);
    modes.push_back(std::move(entry));
  }
  // A driver may cut a name in the middle of a character.
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

void RunDevices(bool json) {
  std::vector<CameraDevice> devices = ListV4l2Cameras();
  for (CameraDevice& device : ListUsbCameras()) devices.push_back(std::move(device));
  for (CameraDevice& device : devices) {
    if (device.problem.empty() && device.modes.empty()) device.problem = "it has no mode in YUYV or MJPEG";
    PrintLine(json ? DeviceJson(device) : DeviceText(device));
  }
  if (devices.empty()) std::fputs("No camera is plugged in.\n", stderr);
}

}  // namespace gnomon
