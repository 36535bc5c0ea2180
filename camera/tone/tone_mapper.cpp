#include "camera/tone/tone_mapper.h"

#include <utility>

#include "camera/yuv.h"

namespace gnomon {
namespace {

constexpr int kDroppedBits = ToneTables::kDroppedBits;
constexpr int kSignalSteps = 1 << (16 - kDroppedBits);
constexpr float kStepsPerUnitOfLight = 16384;  // A fifth of a level, where sRGB is steepest.

template <typename Function>
auto Sampled(int count, const Function& function) {
  std::vector<decltype(function(0.0F))> samples;
  samples.reserve(static_cast<size_t>(count));
  for (int i = 0; i < count; ++i)
    samples.push_back(function(static_cast<float>(i) / static_cast<float>(count - 1)));
  return samples;
}

std::vector<std::uint8_t> WorkingLevels() {
  std::vector<std::uint8_t> levels(static_cast<size_t>(LightOfWorking(1) * kStepsPerUnitOfLight));
  for (size_t step = 0; step < levels.size(); ++step) {
    const float light = (static_cast<float>(step) + 0.5F) / kStepsPerUnitOfLight;
    levels[step] = cv::saturate_cast<std::uint8_t>(255 * WorkingOfLight(light));
  }
  return levels;
}

}  // namespace

ToneMapper::ToneMapper(Transfer hdr) {
  tables_.steps_of_signal = Sampled(kSignalSteps, [hdr](float signal) {
    return cv::Vec3f::all(kStepsPerUnitOfLight * bt2100::Decode(hdr, signal));
  });
  tables_.primaries = kBt709FromBt2020;
  tables_.level_of_steps = WorkingLevels();
  if (hdr != Transfer::kHlg) return;
  tables_.luminance_shares =
      cv::Vec3f(kBt2020Luma.red, 1 - kBt2020Luma.red - kBt2020Luma.blue, kBt2020Luma.blue);
  std::vector<float>& gains = tables_.gain_of_luminance;
  gains.resize(static_cast<size_t>(kStepsPerUnitOfLight / bt2100::kHlgWhite) + 2);
  for (size_t step = 0; step < gains.size(); ++step)
    gains[step] =
        std::pow((static_cast<float>(step) + 0.5F) / kStepsPerUnitOfLight, bt2100::kHlgSystemGamma - 1);
}

ToneMapper::ToneMapper(Cube cube, const Response& output) : side_(cube.lattice.side) {
  const auto light_of = [&](cv::Vec3f entry) {
    for (float& value : entry.val) value = output.Decode(std::max(value, 0.0F));
    return entry;
  };
  if (side_ == 0) {
    tables_.steps_of_signal = Sampled(kSignalSteps, [&](float signal) {
      return kStepsPerUnitOfLight * light_of(cube.Apply(cv::Vec3f::all(signal)));
    });
    tables_.level_of_steps = WorkingLevels();
    return;
  }
  lattice_ = std::exchange(cube.lattice.entries, {});
  for (cv::Vec3f& entry : lattice_) {
    entry = light_of(entry);
    for (float& value : entry.val) value = 255 * WorkingOfLight(value);
  }
  // A lattice of its own corners' places leaves just the steps that come before the lattice.
  cube.lattice.side = 2;
  for (int corner = 0; corner < 8; ++corner)
    cube.lattice.entries.emplace_back(cv::Vec3i(corner % 2, corner / 2 % 2, corner / 4) * (side_ - 1));
  places_ = Sampled(kSignalSteps, [&](float signal) { return cube.Apply(cv::Vec3f::all(signal)); });
}

cv::Vec3b ToneMapper::ThroughLattice(const cv::Vec3w& bgr) const {
  const cv::Vec3f place(places_[bgr[2] >> kDroppedBits][0], places_[bgr[1] >> kDroppedBits][1],
                        places_[bgr[0] >> kDroppedBits][2]);
  const cv::Vec3b levels = InLattice(lattice_, side_, place);
  return {levels[2], levels[1], levels[0]};
}

cv::Mat3b ToneMapper::Apply(const cv::Mat& picture) const {
  constexpr int kDeepPerLevel = 65535 / 255;
  cv::Mat3w deep;
  if (picture.depth() == CV_8U) {
    picture.convertTo(deep, CV_16U, kDeepPerLevel);
  } else {
    deep = picture;
  }
  cv::Mat3b working(deep.size());
  for (int y = 0; y < deep.rows; ++y) {
    if (side_ == 0) {
      MapToneRow(tables_, deep.ptr<std::uint16_t>(y), deep.cols, working.ptr(y));
    } else {
      std::transform(deep[y], deep[y] + deep.cols, working[y],
                     [this](const cv::Vec3w& bgr) { return ThroughLattice(bgr); });
    }
  }
  return working;
}

Response ToneMapper::WorkingResponse() { return Response::Table(Sampled(256, LightOfWorking)); }

Response ResponseOf(Transfer transfer) {
  if (IsHdr(transfer)) return ToneMapper::WorkingResponse();
  if (transfer == Transfer::kBt709) return Response::Bt709();
  if (transfer == Transfer::kGamma22) return Response::Gamma(2.2F);
  if (transfer == Transfer::kGamma28) return Response::Gamma(2.8F);
  return transfer == Transfer::kLinear ? Response::Gamma(1) : Response();
}

Response WithBlackLevel(const Response& response, float black_level) {
  if (black_level == 0) return response;
  return Response::Table(Sampled(256, [&](float encoded) {
    return response.Decode(std::max(255 * encoded - black_level, 0.0F) / (255 - black_level));
  }));
}

}  // namespace gnomon
