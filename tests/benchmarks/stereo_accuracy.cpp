// Compares the stereo matcher with OpenCV's SGBM on pairs with true disparity, in the layout of KITTI 2012.

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "base/fail.h"
#include "base/picture_file.h"
#include "camera/stereo/matcher.h"
#include "tests/benchmarks/peers.h"

namespace gnomon::bench {
namespace {

constexpr double kBadErrorPx = 3;

struct Tally {
  const char* name;
  double with_truth = 0;
  double matched = 0;  ///< Of those with truth.
  double bad = 0;      ///< Of those matched.
  double pixels = 0;
  double matched_anywhere = 0;

  void Add(const DisparityMap& found, const DisparityMap& truth) {
    cv::Mat error;
    cv::absdiff(found, truth, error);
    const cv::Mat both = (found > 0) & (truth > 0);
    with_truth += cv::countNonZero(truth);
    matched += cv::countNonZero(both);
    bad += cv::countNonZero(both & (error > kBadErrorPx * kDisparityUnitsPerPixel));
    pixels += static_cast<double>(found.total());
    matched_anywhere += cv::countNonZero(found);
  }
};

DisparityMap MatchBySgbm(const cv::Mat3b& left, const cv::Mat3b& right, bool filtered) {
  std::array<cv::Mat, 2> greys;
  cv::cvtColor(left, greys[0], cv::COLOR_BGR2GRAY);
  cv::cvtColor(right, greys[1], cv::COLOR_BGR2GRAY);
  cv::Mat sixteenths;
  MakeSgbm(left.cols, filtered)->compute(greys[0], greys[1], sixteenths);
  DisparityMap disparity;
  sixteenths.convertTo(disparity, CV_16U, kDisparityUnitsPerPixel / 16);
  return disparity;
}

void Compare(const std::filesystem::path& folder) {
  std::array<Tally, 3> tallies = {{{"Gnomon"}, {"SGBM with its filters"}, {"SGBM without them"}}};
  for (const auto& entry : std::filesystem::directory_iterator(folder / "disp_noc")) {
    const DisparityMap truth = ReadDisparity(entry.path());
    const cv::Mat3b left = ReadPicture(folder / "image_0" / entry.path().filename());
    const cv::Mat3b right = ReadPicture(folder / "image_1" / entry.path().filename());
    Rig rig;
    rig.size = left.size();
    tallies[0].Add(StereoMatcher(rig).Match(left, right), truth);
    tallies[1].Add(MatchBySgbm(left, right, true), truth);
    tallies[2].Add(MatchBySgbm(left, right, false), truth);
  }
  if (tallies[0].with_truth == 0) Fail("{} holds no true disparity", (folder / "disp_noc").string());
  fmt::print("{:24}{:>14}{:>22}{:>18}\n", "per cent", "bad (> 3 px)", "density where true",
             "density overall");
  for (const Tally& tally : tallies) {
    fmt::print("{:24}{:14.1f}{:22.1f}{:18.1f}\n", tally.name, 100 * tally.bad / tally.matched,
               100 * tally.matched / tally.with_truth, 100 * tally.matched_anywhere / tally.pixels);
  }
}

}  // namespace
}  // namespace gnomon::bench

int main(int argc, char** argv) try {
  if (argc != 2 || argv[1][0] == '-') {
    std::fputs("usage: stereo_accuracy FOLDER, which holds image_0/, image_1/ and disp_noc/\n", stderr);
    return 2;
  }
  gnomon::bench::Compare(argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "stereo_accuracy: %s\n", error.what());
  return 1;
}
