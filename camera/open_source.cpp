#include "camera/open_source.h"

#include "camera/files/fail.h"
#include "camera/recording/layout.h"
#include "camera/recording/recording_source.h"
#include "camera/rig_file.h"

namespace gnomon {

std::string PrintableSource(const std::string& source) {
  const size_t scheme_end = source.find("://");
  if (scheme_end == std::string::npos) return source;
  const size_t at_sign = source.rfind('@');
  const std::string rest = source.substr(at_sign == std::string::npos ? scheme_end + 3 : at_sign + 1);
  return source.substr(0, scheme_end + 3) + rest.substr(0, rest.find('?'));
}

std::unique_ptr<FrameSource> OpenSource(const std::string& source,
                                        const std::optional<std::filesystem::path>& rig_file) {
  const std::filesystem::path folder = source;
  if (!std::filesystem::is_directory(folder)) Fail("{}: no such recording", PrintableSource(source));
  return OpenRecording(folder, ReadRigFile(rig_file.value_or(folder / recording_layout::kRig)));
}

}  // namespace gnomon
