#include "service/server/scene_store.h"

#include <spdlog/spdlog.h>
#include <zlib.h>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/file.h"
#include "saved_scene.pb.h"
#include "service/server/estimate_message.h"
#include "service/server/frame_message.h"

namespace gnomon {
namespace {

constexpr std::uint32_t kSceneFormat = 1;

// Six bytes a pixel of the largest picture.
constexpr std::size_t kMaxSceneBytes = 256 * kMebibyte;

std::uint32_t Checksum(const std::string& bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::filesystem::path WithSuffix(std::filesystem::path file, const char* suffix) { return file += suffix; }

state::SolvedCamera EncodeCamera(const SolvedCamera& camera) {
  state::SolvedCamera message;
  *message.mutable_intrinsics() = ToMessage(camera.intrinsics);
  *message.mutable_pose() =
      ToMessage(PartialPose{0, camera.pose.pitch_deg, camera.pose.roll_deg, camera.pose.height_m});
  message.set_focal_deviation(camera.deviations.focal_log);
  message.set_height_deviation(camera.deviations.height_log);
  message.set_tilt_deviation(camera.deviations.tilt_deg);
  message.set_horizon_deviation(camera.deviations.horizon);
  message.set_sun_azimuth_deviation(camera.deviations.sun_azimuth_deg);
  message.set_sun_elevation_deviation(camera.deviations.sun_elevation_deg);
  return message;
}

SolvedCamera DecodeCamera(const state::SolvedCamera& message) {
  return {FromMessage(message.intrinsics()),
          {0, message.pose().pitch(), message.pose().roll(), message.pose().height()},
          {message.focal_deviation(), message.height_deviation(), message.tilt_deviation(),
           message.horizon_deviation(), message.sun_azimuth_deviation(), message.sun_elevation_deviation()}};
}

std::string EncodeScene(const Rig& rig, const LearnedScene& scene) {
  state::Scene message;
  *message.mutable_rig() = ToMessage(rig);
  *message.mutable_pose() = ToMessage(scene.pose);
  *message.mutable_picture() = ImageToMessage(scene.picture);
  if (!scene.disparity.empty()) *message.mutable_disparity() = ImageToMessage(scene.disparity);
  message.set_sun_azimuth(scene.sun_direction.azimuth_deg);
  message.set_sun_elevation(scene.sun_direction.elevation_deg);
  *message.mutable_sun_irradiance() = ToMessage(scene.light.sun);
  *message.mutable_sky_irradiance() = ToMessage(scene.light.sky);
  *message.mutable_sky_shape() = ToMessage(scene.sky_shape);
  if (scene.first_pose) *message.mutable_first_pose() = ToMessage(*scene.first_pose);
  if (scene.camera) *message.mutable_camera() = EncodeCamera(*scene.camera);

  state::SceneFile file;
  file.set_format(kSceneFormat);
  file.set_scene(message.SerializeAsString());
  file.set_crc32(Checksum(file.scene()));
  return file.SerializeAsString();
}

// A file without a tone curve is from a release that wrote its defaults where the rig said nothing.
Rig SavedRig(const v1::Rig& message, const Rig& present) {
  constexpr float kFormerDefaultAlbedo = 0.3F;
  Rig saved = FromMessage(message);
  if (message.has_tone_curve()) return saved;
  if (saved.ground_albedo == kFormerDefaultAlbedo && !present.ground_albedo) saved.ground_albedo.reset();
  if (saved.response == Response() && present.response_origin <= ResponseOrigin::kTagged) {
    saved.response = present.response;
    saved.response_origin = present.response_origin;
  }
  return saved;
}

LearnedScene DecodeScene(const Rig& rig, const std::string& bytes) {
  state::SceneFile file;
  state::Scene message;
  if (!file.ParseFromString(bytes) || file.crc32() != Checksum(file.scene())) Fail("it is damaged");
  if (file.format() > kSceneFormat) Fail("it has format {}, which is newer than this release", file.format());
  if (file.format() == 0 || !message.ParseFromString(file.scene()) || !message.has_picture())
    Fail("it is damaged");
  if (!IsSameRig(SavedRig(message.rig(), rig), rig)) Fail("it was learned with another rig");
  LearnedScene scene;
  scene.pose = FromMessage(message.pose());
  scene.picture = ImageFromMessage(message.picture(), CV_8UC3, rig.size, "picture");
  scene.disparity = ImageFromMessage(message.disparity(), CV_16UC1, rig.size, "disparity");
  scene.sun_direction = {message.sun_azimuth(), message.sun_elevation()};
  scene.light = {FromMessage(message.sun_irradiance()), FromMessage(message.sky_irradiance())};
  scene.sky_shape = FromMessage(message.sky_shape());
  if (message.has_first_pose()) scene.first_pose = FromMessage(message.first_pose());
  if (message.has_camera()) scene.camera = DecodeCamera(message.camera());
  return scene;
}

}  // namespace

std::optional<LearnedScene> SceneStore::Load() const {
  try {
    if (!std::filesystem::exists(file_)) return std::nullopt;
    return DecodeScene(rig_, ReadFile(file_, kMaxSceneBytes));
  } catch (const std::exception& error) {
    SetAside(error.what());
    return std::nullopt;
  }
}

void SceneStore::Save(const LearnedScene& scene) const {
  try {
    std::filesystem::create_directories(std::filesystem::absolute(file_).parent_path());
    // Private, since it holds a picture of the site.
    WriteFileAtomically(file_, EncodeScene(rig_, scene),
                        {.is_private = true, .draft = WithSuffix(file_, ".new")});
  } catch (const std::exception& error) {
    spdlog::warn("cannot save the scene to {}: {}", file_.string(), error.what());
  }
}

void SceneStore::SetAside(const std::string& reason) const {
  const std::filesystem::path aside = WithSuffix(file_, ".set-aside");
  std::error_code error;
  std::filesystem::rename(file_, aside, error);
  spdlog::warn("the saved scene is set aside as {}, and learned anew: {}{}", aside.string(), reason,
               error ? " (but renaming it failed: " + error.message() + ")" : "");
}

void SceneStore::Remove() const {
  std::error_code error;
  std::filesystem::remove(file_, error);
  if (error) spdlog::warn("cannot remove {}: {}", file_.string(), error.message());
}

std::string SceneFileName(const std::string& camera_identity) {
  return fmt::format("{:08x}.scene", Checksum(camera_identity));
}

}  // namespace gnomon
