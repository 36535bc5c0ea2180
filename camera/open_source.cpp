#include "camera/open_source.h"

#include "base/fail.h"
#include "base/picture_file.h"
#include "camera/recording/layout.h"
#include "camera/recording/picture_folder.h"
#include "camera/recording/recording_source.h"
#include "camera/rig_file.h"
#include "camera/usb/usb_source.h"
#include "camera/v4l2/v4l2_source.h"
#include "camera/video/video_source.h"

namespace gnomon {
namespace {

std::unique_ptr<FrameSource> OpenFolder(const std::filesystem::path& folder,
                                        const std::optional<std::filesystem::path>& rig_file) {
  const std::filesystem::path own_rig = folder / recording_layout::kRig;
  if (std::filesystem::exists(folder / recording_layout::kLeft))
    return OpenRecording(folder, ReadRigFile(rig_file.value_or(own_rig)));
  const bool has_rig = rig_file || std::filesystem::exists(own_rig);
  return OpenPictures(folder, has_rig ? ReadRigFile(rig_file.value_or(own_rig)) : RigFile());
}

}  // namespace

std::unique_ptr<FrameSource> OpenSource(const std::string& source,
                                        const std::optional<std::filesystem::path>& rig_file,
                                        const std::filesystem::path& login_file) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(source, error);
  if (std::filesystem::is_directory(status)) return OpenFolder(source, rig_file);

  const RigFile rig = rig_file ? ReadRigFile(*rig_file) : RigFile();
  const std::string name = PrintableSource(source);
  if (source.starts_with("usb:")) return At(name, [&] { return OpenUsbCamera(source, rig); });
  if (source.starts_with("v4l2:")) return At(name, [&] { return OpenV4l2Camera(source, rig); });
  if (std::filesystem::is_character_file(status))
    Fail("{}: a device; to open it as a camera, write v4l2:{}", name, name);
  if (std::filesystem::is_regular_file(status) ? IsPictureName(source)
                                               : !IsUrl(source) && IsPicturePattern(source)) {
    return OpenPictures(source, rig);
  }
  if (std::filesystem::exists(status)) return OpenVideo("file:" + source, name, rig);
  if (IsUrl(source)) return OpenVideo(source, name, rig, login_file);
  Fail(
      "{}: {}; a source is demo, a recording, pictures, a video file, a stream's URL, v4l2:DEVICE or "
      "usb:VID:PID",
      name, error.message());
}

}  // namespace gnomon
