#include "camera/tone/tone_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "camera/tone/tone_mapper.h"

namespace gnomon {
namespace {

// In the order of ResponseOrigin.
const Settings::Words kOriginNames = {"unknown", "tagged", "measured", "stated"};

Response ReadResponseTable(const Settings& camera) {
  const std::vector<double> numbers = camera.Numbers("response", 0, 100);
  if (!std::ranges::is_sorted(numbers) || numbers.back() <= numbers.front())
    camera.Refuse("response", "must rise from black to white");
  return Response::Table({numbers.begin(), numbers.end()});
}

void ReadResponseCube(const Settings& camera, RigFile& result) {
  Cube cube;
  try {
    cube = ReadCube(result.named_files.emplace_back(*camera.Path("response")));
  } catch (const std::runtime_error& error) {
    camera.Refuse("response", fmt::format("cannot be used: {}", error.what()));
  }
  const Response outputs[] = {Response::Gamma(1), Response(), Response::Bt709(), Response::Gamma(2.4F)};
  const std::optional<int> output = camera.Choice("cube_output", {"linear", "srgb", "bt709", "bt1886"});
  const float middle = cube.Apply(cv::Vec3f::all(0.5F))[1];
  const float white = cube.Apply(cv::Vec3f::all(1))[1];
  if (white <= std::max(cube.Apply({})[1], 0.0F)) camera.Refuse("response", "must rise from black to white");
  // No camera's curve has so much of the light at half its signal, and every table for a monitor has.
  constexpr float kMostLightAtMiddle = 0.35F;
  if (!output && middle > kMostLightAtMiddle * white) {
    camera.Refuse("response",
                  "seems to give a picture for a monitor, not linear light; say which it gives with "
                  "camera.cube_output: bt709, bt1886, srgb or linear");
  }
  const Response& decoding = outputs[output.value_or(0)];

  // One curve for all channels, without headroom, describes the pictures as they are.
  std::vector<float> table;
  bool is_plain = cube.lattice.side == 0 && white <= 1;
  for (int level = 0; level < 256 && is_plain; ++level) {
    const cv::Vec3f entry = cube.Apply(cv::Vec3f::all(static_cast<float>(level) / 255));
    table.push_back(decoding.Decode(std::max(entry[1], 0.0F)));
    is_plain = entry == cv::Vec3f::all(entry[1]);
  }
  if (!std::ranges::is_sorted(table)) camera.Refuse("response", "must rise from black to white");
  if (!is_plain) result.tone_mapper = std::make_shared<ToneMapper>(std::move(cube), decoding);
  result.rig.response = is_plain ? Response::Table(std::move(table)) : ToneMapper::WorkingResponse();
}

void ReadResponse(const Settings& camera, const std::string& name, RigFile& result) {
  static const std::map<std::string, Transfer> kNames = {
      {"srgb", Transfer::kSrgb},    {"bt709", Transfer::kBt709},        {"bt.709", Transfer::kBt709},
      {"rec709", Transfer::kBt709}, {"rec.709", Transfer::kBt709},      {"linear", Transfer::kLinear},
      {"hlg", Transfer::kHlg},      {"hlg_scene", Transfer::kHlgScene}, {"pq", Transfer::kPq}};
  if (const auto named = kNames.find(Lowercased(name)); named != kNames.end()) {
    result.rig.response = ResponseOf(named->second);
    if (IsHdr(named->second)) result.tone_mapper = std::make_shared<ToneMapper>(named->second);
  } else if (ReadingsOf(name, Unit::kNone).empty()) {
    camera.Refuse("response", fmt::format("is {}, not srgb, bt709, linear, hlg, hlg_scene, pq, a gamma such "
                                          "as 2.2, a .cube file or a list of numbers",
                                          Quoted(name)));
  } else {
    result.rig.response = Response::Gamma(static_cast<float>(
        *camera.Number("response", 1, 4, Unit::kNone, "the decoding gamma: 2.2, not 0.45")));
  }
}

}  // namespace

void ReadToneKeys(const Settings& camera, RigFile& result) {
  Rig& rig = result.rig;
  const std::vector<std::string> response = camera.Texts("response");
  const bool is_cube = response.size() == 1 && Lowercased(response[0]).ends_with(".cube");
  if (is_cube) {
    ReadResponseCube(camera, result);
  } else if (camera.Has("cube_output")) {
    camera.Refuse("cube_output", "means nothing unless camera.response is a .cube file");
  } else if (response.size() == 1) {
    ReadResponse(camera, response[0], result);
  } else if (!response.empty()) {
    rig.response = ReadResponseTable(camera);
  }
  if (!response.empty()) rig.response_origin = ResponseOrigin::kStated;
  if (const std::optional<int> origin = camera.Choice("response_origin", kOriginNames)) {
    if (response.empty()) camera.Refuse("response_origin", "means nothing without camera.response");
    rig.response_origin = static_cast<ResponseOrigin>(*origin);
  }

  result.black_level = static_cast<float>(
      camera.Number("black_level", 0, 100, Unit::kNone, "a pixel value of 255").value_or(0));
  if (result.tone_mapper && result.black_level > 0)
    camera.Refuse("black_level", "does not go with an HDR or log curve, which has its own");
  constexpr std::string_view kShare = "a share, unless % follows";
  if (const auto glare = camera.Number("glare", 0, 0.5, Unit::kShare, kShare))
    rig.glare = static_cast<float>(*glare);
  rig.vignetting = static_cast<float>(camera.Number("vignetting", 0, 0.9, Unit::kShare, kShare).value_or(0));
}

std::string ToneKeysText(const Rig& rig) {
  const Response& response = rig.response;
  std::string text;
  if (rig.response_origin != ResponseOrigin::kUnknown || response != Response()) {
    text = "  response: ";
    text += response.curve == Response::Curve::kSrgb    ? "srgb"
            : response.curve == Response::Curve::kBt709 ? "bt709"
            : response.curve == Response::Curve::kGamma
                ? fmt::format("{}", response.gamma)
                : fmt::format("[{}]", fmt::join(response.table, ", "));
    text += '\n';
    if (rig.response_origin != ResponseOrigin::kStated)
      text +=
          fmt::format("  response_origin: {}\n", kOriginNames.begin()[static_cast<int>(rig.response_origin)]);
  }
  if (rig.glare) text += fmt::format("  glare: {}\n", *rig.glare);
  if (rig.vignetting > 0) text += fmt::format("  vignetting: {}\n", rig.vignetting);
  return text;
}

}  // namespace gnomon
