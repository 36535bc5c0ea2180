#include "camera/open_source.h"

#include "camera/files/fail.h"
#include "camera/files/text.h"
#include "camera/recording/layout.h"
#include "camera/recording/recording_source.h"
#include "camera/rig_file.h"
#include "camera/usb/usb_source.h"
#include "camera/v4l2/v4l2_source.h"
#include "camera/video/video_source.h"

namespace gnomon {
namespace {

constexpr std::string_view kSchemeEnd = "://";

std::unique_ptr<FrameSource> OpenFolder(const std::filesystem::path& folder,
                                        const std::optional<std::filesystem::path>& rig_file) {
  if (!std::filesystem::exists(folder / recording_layout::kLeft)) {
    Fail("{}: not a recording, which has its pictures in a folder named left", folder.string());
  }
  return OpenRecording(folder, ReadRigFile(rig_file.value_or(folder / recording_layout::kRig)));
}

}  // namespace

std::string PrintableSource(const std::string& source) {
  const size_t scheme_end = source.find(kSchemeEnd);
  const size_t at_sign = source.rfind('@');
  if (scheme_end == std::string::npos || at_sign < scheme_end) {
    // A URL whose scheme was mistyped or forgotten still holds its password.
    std::error_code error;
    const bool may_be_url = at_sign != std::string::npos && source.find(':') < at_sign &&
                            !source.starts_with("usb:") && !std::filesystem::exists(source, error);
    return may_be_url ? "..." + source.substr(at_sign, source.find_first_of("/?", at_sign) - at_sign)
                      : source;
  }
  const std::string scheme = source.substr(0, scheme_end + kSchemeEnd.size());
  const size_t path_start = std::min(source.find_first_of("/?#", scheme.size()), source.size());
  // Either the password holds a slash or the path holds an at sign, and then no part is safe to show.
  if (at_sign != std::string::npos && at_sign > path_start) return scheme + "...";
  const size_t host_start = at_sign == std::string::npos ? scheme.size() : at_sign + 1;
  const std::string path = source.substr(path_start, source.find_first_of("?#", path_start) - path_start);
  // Some cameras take "password=" in the path, and an RTMP path ends in the stream's key.
  const bool path_is_secret = path.find('=') != std::string::npos || Lowercased(scheme).starts_with("rtmp");
  return scheme + source.substr(host_start, path_start - host_start) + (path_is_secret ? "/..." : path);
}

std::unique_ptr<FrameSource> OpenSource(const std::string& source,
                                        const std::optional<std::filesystem::path>& rig_file) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(source, error);
  if (std::filesystem::is_directory(status)) return OpenFolder(source, rig_file);

  const RigFile rig = rig_file ? ReadRigFile(*rig_file) : RigFile();
  const std::string name = PrintableSource(source);
  if (source.starts_with("usb:")) return At(name, [&] { return OpenUsbCamera(source, rig); });
  if (source.starts_with("v4l2:")) return At(name, [&] { return OpenV4l2Camera(source, rig); });
  if (std::filesystem::is_character_file(status))
    Fail("{}: a device; to open it as a camera, write v4l2:{}", name, name);
  if (std::filesystem::exists(status)) return OpenVideo("file:" + source, name, rig);
  if (source.find(kSchemeEnd) != std::string::npos) return OpenVideo(source, name, rig);
  Fail(
      "{}: {}; a source is demo, a recording's folder, a video file, a stream's URL, v4l2:DEVICE or "
      "usb:VID:PID",
      name, error.message());
}

}  // namespace gnomon
