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

std::optional<std::filesystem::path> RigFileOf(const std::string& source,
                                               const std::optional<std::filesystem::path>& given) {
  const std::filesystem::path folder = source;
  std::error_code error;
  if (given || !std::filesystem::is_directory(folder, error)) return given;
  const std::filesystem::path own = folder / recording_layout::kRig;
  if (std::filesystem::exists(own) || std::filesystem::exists(folder / recording_layout::kLeft)) return own;
  return std::nullopt;
}

std::unique_ptr<FrameSource> OpenSource(const std::string& source,
                                        const std::optional<std::filesystem::path>& rig_file,
                                        const std::filesystem::path& login_file) {
  const std::optional<std::filesystem::path> file = RigFileOf(source, rig_file);
  return OpenSourceWith(source, file ? ReadRigFile(*file) : RigFile(), login_file);
}

std::unique_ptr<FrameSource> OpenSourceWith(const std::string& source, const RigFile& rig,
                                            const std::filesystem::path& login_file) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(source, error);
  if (std::filesystem::is_directory(status)) {
    const bool is_recording =
        std::filesystem::exists(std::filesystem::path(source) / recording_layout::kLeft);
    return is_recording ? OpenRecording(source, rig) : OpenPictures(source, rig);
  }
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
