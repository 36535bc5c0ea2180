#include "service/cli/camera/scene_command.h"

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/file.h"
#include "base/progress.h"
#include "camera/open_source.h"
#include "camera/rig_file.h"
#include "camera/rig_tree.h"
#include "service/cli/program.h"
#include "service/pipeline/solved_clip.h"

namespace gnomon {
namespace {

/// A rig is trusted in full, so what is less sure than these bounds is left to later runs.
constexpr float kUnsureSunDeg = 45;
constexpr float kUnsureTiltDeg = 10;
constexpr float kUnsureFactor = 1.5F;

/// The keys that the file has already, if its paths still lead to their files from the output's folder.
RigTree StatedKeys(const SourceName& name, const std::filesystem::path& output) {
  const std::optional<std::filesystem::path> file = RigFileOf(name.source, name.rig_file);
  if (!file) return RigTree(YAML::Node());
  const auto folder_of = [](const std::filesystem::path& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path).parent_path());
  };
  if (!ReadRigFile(*file).named_files.empty() && folder_of(*file) != folder_of(output))
    Fail("{} names other files, so the output must be in its folder", file->string());
  return RigTree(ParseYaml(ReadTextFile(*file, kMebibyte), *file));
}

/// Adds to `keys` what `stated` leaves open, and returns a line on each.
std::vector<std::string> AddSolvedKeys(const Rig& stated, const SolvedClip& solved, RigTree& keys) {
  const Rig& rig = solved.rig;
  const GeometryUncertainty bounds = solved.geometry_uncertainty.value_or(GeometryUncertainty());
  std::vector<std::string> lines;
  const auto add = [&](const char* section, const char* key, double value, double bound, const char* unit) {
    keys.Set(section, key, YAML::Node(fmt::format("{:.2f}", value)));
    lines.push_back(fmt::format("{:22}{:7.2f}{}", fmt::format("{}.{}", section, key), value,
                                bound > 0 ? fmt::format(" ± {:.2f}{}", bound, unit) : unit));
  };
  if (!stated.intrinsics && rig.intrinsics && bounds.focal_length < kUnsureFactor) {
    const auto angle_deg = [&](double focal_px) {
      return 2 * Degrees(std::atan(rig.size.width / 2.0 / focal_px));
    };
    const double view_deg = angle_deg(rig.intrinsics->fx);
    add("camera", "field_of_view", view_deg, angle_deg(rig.intrinsics->fx / bounds.focal_length) - view_deg,
        "°");
  }
  const auto add_pose = [&](const char* key, std::optional<double> PartialPose::*part, double bound,
                            const char* unit) {
    if (!(stated.pose.*part) && rig.pose.*part) add("pose", key, *(rig.pose.*part), bound, unit);
  };
  if (bounds.tilt_deg < kUnsureTiltDeg) {
    add_pose("pitch", &PartialPose::pitch_deg, bounds.tilt_deg, "°");
    add_pose("roll", &PartialPose::roll_deg, bounds.tilt_deg, "°");
  }
  if (bounds.height < kUnsureFactor)
    add_pose("height", &PartialPose::height_m, rig.pose.height_m.value_or(0) * (bounds.height - 1), " m");
  if (stated.sun || bounds.sun_azimuth_deg > kUnsureSunDeg) return lines;
  if (rig.sun) {
    add("sun", "azimuth", rig.sun->azimuth_deg, bounds.sun_azimuth_deg, "°");
    add("sun", "elevation", rig.sun->elevation_deg, bounds.sun_elevation_deg, "°");
    lines.emplace_back("The sun holds for this clip only. For a live camera, replace it by the site.");
  } else {
    add_pose("heading", &PartialPose::heading_deg, bounds.sun_azimuth_deg, "°");
  }
  return lines;
}

}  // namespace

void RunSceneCommand(const SourceName& name, const std::filesystem::path& output) {
  if (!IsPath(name.source)) Fail("--scene needs a file or a folder; save a clip with `gnomon record` first");
  RigTree keys = StatedKeys(name, output);
  const std::unique_ptr<FrameSource> source = OpenNamedSource(name);
  ProgressBar progress("frames", source->FrameCount());
  const SolvedClip solved = SolveClip(*source, {}, [&](std::int64_t done) { progress.Show(done); });
  progress.Erase();
  if (!solved.geometry_uncertainty) Fail("{} shows no ground from which to solve the camera", name.source);

  std::vector<std::string> lines = AddSolvedKeys(source->rig(), solved, keys);
  if (lines.empty()) Fail("{} shows nothing clearly that the rig does not already state", name.source);
  for (const Warning& warning : solved.warnings) {
    if (warning.kind == Warning::Kind::kGeometryGuessed) lines.push_back(warning.sentence);
  }
  std::string comment = "# Solved from the scene. Nine times in ten, the truth lies within the bounds.\n";
  for (const std::string& line : lines) comment += fmt::format("# {}\n", line);
  WriteFileAtomically(output, comment + keys.Text());
  for (const std::string& line : lines) PrintLine(line);
}

}  // namespace gnomon
