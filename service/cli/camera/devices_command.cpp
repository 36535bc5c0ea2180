#include "service/cli/camera/devices_command.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <cmath>
#include <cstdio>

#include "camera/files/fail.h"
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
  google::protobuf::Struct object;
  auto& fields = *object.mutable_fields();
  fields["source"].set_string_value(device.source);
  if (!device.name.empty()) fields["name"].set_string_value(device.name);
  if (!device.problem.empty()) fields["problem"].set_string_value(device.problem);
  google::protobuf::ListValue& modes = *fields["modes"].mutable_list_value();
  for (const CameraMode& mode : device.modes) {
    auto& entry = *modes.add_values()->mutable_struct_value()->mutable_fields();
    entry["format"].set_string_value(mode.format == PixelFormat::kYuyv ? "yuyv" : "mjpeg");
    entry["width"].set_number_value(mode.size.width);
    entry["height"].set_number_value(mode.size.height);
    if (mode.fps > 0) entry["fps"].set_number_value(std::round(100 * mode.fps) / 100);
  }
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(object, &json).ok())
    Fail("cannot write {} as JSON", device.source);
  return json;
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
