#include "camera/tone/cube_file.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <span>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"

namespace gnomon {
namespace {

constexpr std::size_t kMaxCubeBytes = 96 * kMebibyte;
constexpr int kLongestCurve = 65536;
constexpr int kLargestLattice = 129;

using CubeWords = std::span<const std::string_view>;

cv::Vec3f CubeNumbers(CubeWords words, size_t count) {
  constexpr double kLargestEntry = 1e6;
  if (words.size() != count) Fail("expected {} numbers, and found {}", count, words.size());
  cv::Vec3f numbers;
  for (size_t i = 0; i < count; ++i) {
    const std::optional<double> number = ParseNumber(words[i]);
    if (!number || std::abs(*number) > kLargestEntry) Fail("{} is not a usable number", Quoted(words[i]));
    numbers.val[i] = static_cast<float>(*number);
  }
  return numbers;
}

int CubeSide(CubeWords words, int most) {
  const float side = CubeNumbers(words, 1)[0];
  if (side < 2 || side > static_cast<float>(most)) Fail("the size is {}, outside 2..{}", side, most);
  return static_cast<int>(side);
}

// Titles and the keywords of other programs are passed over.
void ReadCubeKeyword(const std::string& keyword, CubeWords words, Cube& cube) {
  if (keyword == "lut_1d_size") cube.curves.side = CubeSide(words, kLongestCurve);
  if (keyword == "lut_3d_size") cube.lattice.side = CubeSide(words, kLargestLattice);
  if (keyword == "domain_min") cube.curves.lowest = cube.lattice.lowest = CubeNumbers(words, 3);
  if (keyword == "domain_max") cube.curves.highest = cube.lattice.highest = CubeNumbers(words, 3);
  if (keyword == "lut_1d_input_range" || keyword == "lut_3d_input_range") {
    Cube::Table& table = keyword == "lut_1d_input_range" ? cube.curves : cube.lattice;
    const cv::Vec3f range = CubeNumbers(words, 2);
    table.lowest = cv::Vec3f::all(range[0]);
    table.highest = cv::Vec3f::all(range[1]);
  }
}

void ReadCubeLine(std::string_view line, Cube& cube) {
  std::vector<std::string_view> words = Split(line.substr(0, line.find('#')), " \t");
  std::erase(words, "");
  if (words.empty()) return;
  if (std::isalpha(static_cast<unsigned char>(words[0][0])) != 0) {
    ReadCubeKeyword(Lowercased(words[0]), CubeWords(words).subspan(1), cube);
    return;
  }
  Cube::Table& table = std::ssize(cube.curves.entries) < cube.curves.side ? cube.curves : cube.lattice;
  table.entries.push_back(CubeNumbers(words, 3));
}

cv::Vec3f PlaceIn(const Cube::Table& table, const cv::Vec3f& signal) {
  cv::Vec3f place;
  for (int channel = 0; channel < 3; ++channel) {
    const float share = (signal[channel] - table.lowest[channel]) / (table.highest - table.lowest)[channel];
    place[channel] = std::clamp(share, 0.0F, 1.0F) * static_cast<float>(table.side - 1);
  }
  return place;
}

}  // namespace

cv::Vec3f InLattice(const std::vector<cv::Vec3f>& entries, int side, const cv::Vec3f& place) {
  cv::Vec3i low;
  for (int axis = 0; axis < 3; ++axis) low[axis] = std::min(static_cast<int>(place[axis]), side - 2);
  const cv::Vec3f past = place - cv::Vec3f(low);
  const auto mix = [](const cv::Vec3f& a, const cv::Vec3f& b, float share) { return a + (b - a) * share; };
  const auto along_red = [&](int green, int blue) {
    const int first = low[0] + side * (low[1] + green + side * (low[2] + blue));
    return mix(entries[static_cast<size_t>(first)], entries[static_cast<size_t>(first) + 1], past[0]);
  };
  return mix(mix(along_red(0, 0), along_red(1, 0), past[1]), mix(along_red(0, 1), along_red(1, 1), past[1]),
             past[2]);
}

cv::Vec3f Cube::Apply(cv::Vec3f signal) const {
  if (curves.side > 0) {
    const cv::Vec3f place = PlaceIn(curves, signal);
    for (int channel = 0; channel < 3; ++channel) {
      const size_t low = std::min(static_cast<size_t>(place[channel]), curves.entries.size() - 2);
      signal[channel] = std::lerp(curves.entries[low][channel], curves.entries[low + 1][channel],
                                  place[channel] - static_cast<float>(low));
    }
  }
  return lattice.side > 0 ? InLattice(lattice.entries, lattice.side, PlaceIn(lattice, signal)) : signal;
}

Cube ReadCube(const std::filesystem::path& file) {
  const std::string text = ReadTextFile(file, kMaxCubeBytes);
  Cube cube;
  std::string_view rest = text;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    try {
      ReadCubeLine(line, cube);
    } catch (const std::runtime_error& error) {
      Fail("{}:{}: {}", file.string(), number, error.what());
    }
  }
  const int expected = cube.curves.side + cube.lattice.side * cube.lattice.side * cube.lattice.side;
  if (expected == 0) Fail("{} has neither LUT_1D_SIZE nor LUT_3D_SIZE", file.string());
  const auto found = std::ssize(cube.curves.entries) + std::ssize(cube.lattice.entries);
  if (found != expected || std::ssize(cube.curves.entries) != cube.curves.side)
    Fail("{} has {} entries, and its size asks for {}", file.string(), found, expected);
  for (const Cube::Table* table : {&cube.curves, &cube.lattice}) {
    if (std::ranges::min((table->highest - table->lowest).val) <= 0)
      Fail("{}: its range of input is empty", file.string());
  }
  return cube;
}

std::string CubeText(const std::vector<float>& curve) {
  std::string text = fmt::format("TITLE \"Pixel value to linear light\"\nLUT_1D_SIZE {}\n", curve.size());
  for (const float value : curve) text += fmt::format("{0} {0} {0}\n", value);
  return text;
}

}  // namespace gnomon
