#include "service/cli/camera/calibrate_command.h"

#include <map>
#include <opencv2/core.hpp>

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/picture_file.h"
#include "base/picture_size.h"
#include "base/progress.h"
#include "base/text.h"
#include "camera/output_guard.h"
#include "camera/recording/layout.h"
#include "camera/recording/picture_folder.h"
#include "service/cli/camera/scene_command.h"
#include "service/cli/program.h"

namespace gnomon {
namespace {

namespace fs = std::filesystem;

struct PicturePair {
  fs::path left;
  fs::path right;  // Empty if `left` holds both eyes, or a single camera's picture.
};

std::vector<fs::path> ListPictures(const std::vector<std::string>& arguments) {
  std::vector<fs::path> files;
  for (const fs::path argument : arguments) {
    if (!fs::exists(argument)) Fail("{}: no such file or folder", argument.string());
    if (!fs::is_directory(argument)) {
      files.push_back(argument);
      continue;
    }
    const fs::path recorded = argument / recording_layout::kLeft;
    const PictureFolder folder(fs::is_directory(recorded) ? recorded : argument);
    for (size_t i = 0; i < folder.names.size(); ++i) files.push_back(folder.File(i));
  }
  return files;
}

// "left07.jpg" goes with "right07.jpg". Pictures without any such pair are a single camera's.
std::vector<PicturePair> PairByName(const std::vector<fs::path>& files) {
  std::map<std::string, PicturePair> by_rest_of_name;
  for (const fs::path& file : files) {
    for (const std::string_view eye : {"left", "right"}) {
      std::string name = Lowercased(file.stem().string());
      const size_t found = name.rfind(eye);
      if (found == std::string::npos) continue;
      PicturePair& pair = by_rest_of_name[file.parent_path() / name.erase(found, eye.size())];
      (eye == "left" ? pair.left : pair.right) = file;
    }
  }
  std::vector<PicturePair> pairs;
  for (const auto& [name, pair] : by_rest_of_name) {
    if (!pair.left.empty() && !pair.right.empty()) pairs.push_back(pair);
  }
  if (pairs.empty()) {
    for (const fs::path& file : files) pairs.push_back({file, {}});
  }
  return pairs;
}

std::vector<PicturePair> FindPairs(const CalibrateCommand& command) {
  std::vector<PicturePair> pairs;
  const fs::path first = command.pictures.front();
  if (command.side_by_side) {
    for (const fs::path& file : ListPictures(command.pictures)) pairs.push_back({file, {}});
  } else if (command.pictures.size() == 1 && fs::is_directory(first / recording_layout::kRight)) {
    const PictureFolder left(first / recording_layout::kLeft);
    const PictureFolder right(first / recording_layout::kRight);
    left.CheckPairedWith(right);
    for (size_t i = 0; i < left.names.size(); ++i) pairs.push_back({left.File(i), right.File(i)});
  } else {
    pairs = PairByName(ListPictures(command.pictures));
  }
  // A recording has many frames of each pose.
  constexpr size_t kMostPairs = 150;
  std::vector<PicturePair> spread(std::min(pairs.size(), kMostPairs));
  for (size_t i = 0; i < spread.size(); ++i) spread[i] = pairs[i * pairs.size() / spread.size()];
  return spread;
}

struct BoardSearch {
  std::vector<BoardObservation> observations;
  std::vector<fs::path> files;  // Of each observation.
  cv::Size size;
};

// Left and right; the latter is empty for a single camera.
std::pair<cv::Mat3b, cv::Mat3b> ReadEyes(const PicturePair& pair, bool side_by_side) {
  const cv::Mat3b first = ReadPicture(pair.left);
  if (side_by_side) return {first.colRange(0, first.cols / 2), first.colRange(first.cols / 2, first.cols)};
  return {first, pair.right.empty() ? cv::Mat3b() : ReadPicture(pair.right)};
}

// Two boards in one picture would pass for one lens, and a very wrong one.
void CheckSingleCamera(const std::vector<PicturePair>& pictures, const Checkerboard& board) {
  constexpr size_t kSamples = 4;
  for (size_t i = 0; i < pictures.size(); i += pictures.size() / kSamples + 1) {
    const auto [left, right] = ReadEyes(pictures[i], /*side_by_side=*/true);
    if (FindBoard(left, right, board))
      Fail("{} shows the board twice; give --side-by-side if each picture holds both eyes",
           pictures[i].left.string());
  }
}

BoardSearch SearchPairs(const std::vector<PicturePair>& pairs, const Checkerboard& board, bool side_by_side) {
  BoardSearch search;
  ProgressBar progress("views", pairs.size());
  std::int64_t done = 0;
  for (const PicturePair& pair : pairs) {
    progress.Show(done++);
    const auto [left, right] = ReadEyes(pair, side_by_side);
    std::optional<BoardObservation> observation = FindBoard(left, right, board);
    if (!observation) continue;
    if (search.size.empty()) search.size = left.size();
    if (left.size() != search.size || (!right.empty() && right.size() != search.size)) {
      Fail("{}: it has a picture of {}, but all must be {}", pair.left.string(),
           SizeText(left.size() != search.size ? left.size() : right.size()), SizeText(search.size));
    }
    search.observations.push_back(std::move(*observation));
    search.files.push_back(pair.left);
  }
  return search;
}

}  // namespace

void RunCalibrate(const CalibrateCommand& command) {
  OutputGuard().AdmitNewFile(command.output);
  if (command.from_scene) {
    RunSceneCommand({.source = command.pictures.front(), .rig_file = command.rig_file}, command.output);
    return;
  }
  if (command.board.inner_corners.empty()) {
    RunCurveCommand(command.curve, ListPictures(command.pictures), command.output);
    return;
  }
  const std::vector<PicturePair> pairs = FindPairs(command);
  const bool is_stereo = command.side_by_side || (!pairs.empty() && !pairs.front().right.empty());
  if (is_stereo && command.board.square_m == 0)
    Fail("a stereo pair needs --square, which gives its baseline");
  if (!is_stereo) CheckSingleCamera(pairs, command.board);
  const BoardSearch search = SearchPairs(pairs, command.board, command.side_by_side);
  const BoardCalibration calibration = CalibrateFromBoard(search.observations, search.size, command.board);
  WriteFileAtomically(command.output, CalibrationText(calibration));

  const CalibratedView& view = calibration.view;
  PrintLine(fmt::format("{:20}{} used; the board is in {} of {}", is_stereo ? "Pairs" : "Pictures (1 camera)",
                        calibration.used, search.observations.size(), pairs.size()));
  for (const size_t outlier : calibration.outliers) {
    PrintLine(fmt::format("Left out            {}, which fits far worse than the rest",
                          search.files[outlier].string()));
  }
  PrintLine(fmt::format("Reprojection error  {:.2f} px (RMS; under 0.5 is good)",
                        calibration.reprojection_error_px));
  if (is_stereo)
    PrintLine(fmt::format("Row error           {:.2f} px (RMS, after rectifying)", calibration.row_error_px));
  PrintLine(fmt::format("Focal length        {:.1f} px at {}", view.left.pinhole.fx, SizeText(search.size)));
  if (is_stereo)
    PrintLine(
        fmt::format("Baseline            {:.4f} m (check it with a ruler)", cv::norm(view.left_in_right)));
  PrintLine(fmt::format("In the rig, under camera:\n  calibration: {}{}", command.output.string(),
                        view.left_in_right[0] > 0 ? "\n  swap_eyes: true" : ""));
}

}  // namespace gnomon
