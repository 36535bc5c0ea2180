#include "service/setup/rig_editor.h"

#include <absl/strings/escaping.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/picture_file.h"
#include "base/settings.h"
#include "base/yaml_file.h"
#include "camera/geometry.h"
#include "camera/rig_tree.h"

namespace gnomon::setup {
namespace {

using Edits = nlohmann::json;

YAML::Node Rounded(const Edits& number, int decimals) {
  return YAML::Node(fmt::format("{:.{}f}", number.get<double>(), decimals));
}

void EditPlace(const Edits& edits, RigTree& rig) {
  if (!edits.contains("place")) return;
  rig.Remove("site", {"coordinates", "lat", "lon", "long", "lng"});
  rig.Remove("sun", {"azimuth", "elevation"});  // It would stand in the almanac's way.
  for (const char* key : {"latitude", "longitude"})
    rig.Set("site", key, Rounded(edits.at("place").at(key), 5));
}

// Null gives a part back to the estimator.
void EditPose(const Edits& edits, RigTree& rig) {
  for (const char* key : {"heading", "pitch", "roll", "height"}) {
    if (!edits.contains(key)) continue;
    if (edits.at(key).is_null()) {
      rig.Remove("pose", {key});
    } else {
      rig.Set("pose", key, Rounded(edits.at(key), 2));
    }
  }
}

void EditSun(const Edits& edits, RigTree& rig) {
  if (!edits.contains("sun")) return;
  rig.Remove("sun", {"azimuth", "elevation"});
  if (edits.at("sun").is_null()) return;
  for (const char* key : {"azimuth", "elevation"}) rig.Set("sun", key, Rounded(edits.at("sun").at(key), 1));
}

// `scale` takes the pictures' pixels to those that the file's numbers are for.
void EditCard(const Edits& edits, double scale, RigTree& rig) {
  if (!edits.contains("card")) return;
  rig.Remove("scene", {"grey_card", "gray_card"});
  const Edits& card = edits.at("card");
  if (card.is_null()) return;
  YAML::Node node;
  node.SetStyle(YAML::EmitterStyle::Flow);
  for (const char* key : {"x", "y"}) node[key] = static_cast<int>(card.at(key).get<int>() * scale);
  for (const char* key : {"width", "height"})
    node[key] = std::max(static_cast<int>(card.at(key).get<int>() * scale), 1);
  node["albedo"] = Rounded(card.at("albedo"), 3);
  rig.Set("scene", "grey_card", node);
}

// Empty if nothing is painted.
cv::Mat1b PaintedMask(const std::string& address, cv::Size size) {
  std::string bytes;
  if (!absl::Base64Unescape(address.substr(address.find(',') + 1), &bytes)) Fail("the mask is damaged");
  const cv::Mat4b rgba = DecodeTexture(bytes, [size](std::int64_t width, std::int64_t height) {
    if (width > size.width || height > size.height) Fail("the mask is larger than the picture");
  });
  cv::Mat1b opacity;
  cv::extractChannel(rgba, opacity, 3);
  cv::resize(opacity, opacity, size);
  const cv::Mat1b mask(opacity > 127);
  return cv::countNonZero(mask) > 0 ? mask : cv::Mat1b();
}

// Files that are taken away again unless the rig is saved too.
class NewFiles {
 public:
  NewFiles() = default;
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles() {
    std::error_code ignored;
    for (const std::filesystem::path& file : files_) std::filesystem::remove(file, ignored);
  }

  /// Returns the name that it got.
  std::string Add(const std::filesystem::path& wanted, const std::string& bytes) {
    WriteFileAtomically(files_.emplace_back(FreeName(wanted)), bytes);
    return files_.back().filename();
  }

  void Keep() { files_.clear(); }

 private:
  std::vector<std::filesystem::path> files_;
};

}  // namespace

RigEditor::RigEditor(std::filesystem::path file, bool among_frames)
    : file_(std::move(file)), among_frames_(among_frames) {
  if (std::filesystem::exists(file_)) ReadRigFile(file_);
  if (!std::filesystem::is_directory(std::filesystem::absolute(file_).parent_path()))
    Fail("{}: its folder does not exist", file_.string());
}

std::string RigEditor::Save(const std::string& edits_text, cv::Size size) {
  const Edits edits = Edits::parse(edits_text);
  if (size.empty()) Fail("there is no picture yet");
  const bool exists = std::filesystem::exists(file_);
  const std::string former = exists ? ReadFile(file_, kMebibyte) : "";
  const RigFile read = exists ? ReadRigFile(file_) : RigFile();
  const cv::Size described = DescribedSize(read, size);
  const std::filesystem::path folder = file_.parent_path();
  const std::string stem = file_.stem();

  RigTree rig(exists ? ParseYaml(ReadTextFile(file_, kMebibyte), file_) : YAML::Node());
  NewFiles files;
  EditPlace(edits, rig);
  EditPose(edits, rig);
  EditSun(edits, rig);
  // A dragged horizon stays where it was put only with the lens that it was drawn for.
  const bool fixes_lens =
      edits.contains("fieldOfView") && !read.rig.intrinsics && !read.centred_lens && !read.calibration;
  if (fixes_lens) rig.Set("camera", "field_of_view", Rounded(edits.at("fieldOfView"), 2));
  EditCard(edits, 1.0 * described.width / size.width, rig);
  if (edits.contains("ignore")) {
    const cv::Mat1b mask = PaintedMask(edits.at("ignore").get<std::string>(), size);
    rig.Remove("scene", {"ignore"});
    if (!mask.empty())
      rig.Set("scene", "ignore",
              YAML::Node(
                  files.Add(folder / ((among_frames_ ? "." : "") + stem + "-ignore.png"), EncodePng(mask))));
  }

  std::string sentence = fmt::format("Saved as {}.", file_.string());
  if (fixes_lens) sentence += " It now states the lens too, as camera.field_of_view.";
  if (exists && former != written_)  // Its comments do not come through.
    sentence += fmt::format(" The earlier file is kept as {}.",
                            files.Add(folder / (stem + "-before-setup.yaml"), former));
  const std::string text = rig.Text();
  const auto check = [&](const std::filesystem::path& draft) {
    try {
      const std::optional<ReferencePatch> card = ReadRigFile(draft).rig.reference_patch;
      if (card && (card->region & cv::Rect({}, described)) != card->region)
        Fail("the grey card reaches outside the picture");
    } catch (const std::runtime_error& error) {
      const std::string cause = error.what();  // Without the draft's name and line.
      Fail("{}", cause.starts_with(draft.string()) ? cause.substr(cause.find(": ", draft.string().size()) + 2)
                                                   : cause);
    }
  };
  WriteFileAtomically(file_, text, {.check = check});
  files.Keep();
  written_ = text;
  return sentence;
}

std::filesystem::path FreeName(const std::filesystem::path& wanted) {
  std::filesystem::path name = wanted;
  for (int number = 2; std::filesystem::exists(std::filesystem::symlink_status(name)); ++number)
    name.replace_filename(
        fmt::format("{}-{}{}", wanted.stem().string(), number, wanted.extension().string()));
  return name;
}

}  // namespace gnomon::setup
