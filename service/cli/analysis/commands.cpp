#include "service/cli/analysis/commands.h"

#include <spdlog/spdlog.h>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/picture_file.h"
#include "base/text.h"
#include "service/cli/analysis/blender_export.h"
#include "service/cli/analysis/inspection_sheet.h"
#include "service/cli/analysis/panorama.h"
#include "service/cli/program.h"

namespace gnomon::analysis {
namespace {

Environment LightToExport(const Estimate& estimate) {
  const std::optional<Environment> environment = EnvironmentOf(estimate);
  for (const Warning& warning : estimate.warnings) spdlog::warn("{}", warning.sentence);
  if (!environment) {
    Fail("there is no light to export: the status is {}{}", StatusName(estimate.status),
         estimate.status == LightStatus::kWaiting ? ", since no clear shadow has been seen"
                                                  : ", without sun and sky");
  }
  return *environment;
}

}  // namespace

void RunInspect(const InspectCommand& command) {
  GuardFor(command.input).AdmitPicture(command.output);
  WritePicture(command.output, DrawInspectionSheet(TakeSnapshot(command.input)));
  PrintLine(command.output.string());
}

void RunExport(const ExportCommand& command) {
  const std::filesystem::path& file = command.output;
  const std::string form = file.empty() ? ".json" : Lowercased(file.extension().string());
  const bool is_panorama = form == ".hdr" || form == ".exr";
  const bool is_blender = form == ".blend" || form == ".py";
  if (!is_panorama && !is_blender && form != ".gltf" && form != ".json") {
    Fail("cannot write {}: its name must end in .hdr, .exr, .gltf, .json, .blend or .py", file.string());
  }
  if (command.without_sun && !is_panorama)
    Fail("--no-sun is for a panorama: name a .hdr or .exr as --output");
  if (!file.empty()) GuardFor(command.input).AdmitFile(file);
  if (is_blender) {
    ExportBlenderScene(command.input, file);
    return;
  }

  const Snapshot snapshot = TakeLight(command.input, /*with_camera=*/form == ".gltf");
  const Environment environment = LightToExport(snapshot.estimate);
  if (is_panorama) {
    Environment shown = environment;
    if (command.without_sun) shown.light.sun = 0;
    (form == ".hdr" ? WriteHdr : WriteExr)(file, DrawPanorama(shown, command.width, command.engine));
  } else if (form == ".gltf") {
    if (!snapshot.rig.intrinsics || !WholePose(snapshot.estimate.pose))
      spdlog::warn("the scene has no camera: its lens or its pose is not known");
    WriteFileAtomically(file, GltfScene(environment, snapshot.rig, snapshot.estimate.pose) + "\n");
  } else if (file.empty()) {
    PrintLine(LightForEngine(environment, command.engine));
  } else {
    WriteFileAtomically(file, LightForEngine(environment, command.engine) + "\n");
  }
}

}  // namespace gnomon::analysis
