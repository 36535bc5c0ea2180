#include "service/cli/camera/curve_command.h"

#include "base/atomic_file.h"
#include "base/exif.h"
#include "base/fail.h"
#include "base/picture_file.h"
#include "base/text.h"
#include "camera/recording/photo.h"
#include "camera/tone/cube_file.h"
#include "camera/tone/response_fit.h"
#include "service/cli/program.h"

namespace gnomon {
namespace {

MeasuredResponse MeasureBracket(const std::vector<std::filesystem::path>& files,
                                const std::vector<double>& exposures) {
  constexpr size_t kMostPictures = 50;
  if (files.size() > kMostPictures)
    Fail("a bracket has at most {} pictures, not {}", kMostPictures, files.size());
  if (!exposures.empty() && exposures.size() != files.size())
    Fail("there are {} pictures, but {} exposures", files.size(), exposures.size());
  std::vector<BracketedPicture> pictures;
  for (const std::filesystem::path& file : files) {
    const std::optional<double> exposure = exposures.empty()
                                               ? ReadExif(ReadFile(file, kMaxPictureFileBytes)).exposure
                                               : exposures[pictures.size()];
    if (!exposure)
      Fail("{} has no exposure time in its EXIF; give all of them with --exposures", file.string());
    pictures.push_back({LevelHistogram(ReadPicture(file)), *exposure});
  }
  return ResponseFromBracket(std::move(pictures));
}

}  // namespace

void RunCurveCommand(const CurveCommand& command, const std::vector<std::filesystem::path>& pictures,
                     const std::filesystem::path& output) {
  if (Lowercased(output.extension().string()) != ".cube")
    Fail("cannot write {}: a tone curve's name must end in .cube", output.string());
  if (command.grey_scale && pictures.size() != 1)
    Fail("a grey scale takes one picture, not {}", pictures.size());
  const MeasuredResponse measured =
      command.grey_scale ? ResponseFromGreyScale(ReadPhoto(pictures.front()), command.grey_scale->first,
                                                 command.grey_scale->second, command.albedos)
                         : MeasureBracket(pictures, command.exposures);
  WriteFileAtomically(output, CubeText(measured.response.table));
  PrintLine(fmt::format("Measured            from level {:.0f} to {:.0f}", measured.darkest_level,
                        measured.brightest_level));
  PrintLine(
      fmt::format("Error               {:.2f} levels (median; under 1 is good)", measured.error_levels));
  PrintLine(fmt::format("Nearest gamma       {:.2f} (sRGB has {:.2f})", measured.response.NearestGamma(),
                        Response().NearestGamma()));
  PrintLine(
      fmt::format("In the rig, under camera:\n  response: {}\n  response_origin: measured", output.string()));
}

}  // namespace gnomon
