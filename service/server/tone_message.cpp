#include "service/server/tone_message.h"

#include <algorithm>
#include <stdexcept>

namespace gnomon {
namespace {

// The message's origins follow ours, after its zero.
static_assert(static_cast<int>(ResponseOrigin::kStated) + 1 == v1::ToneCurve::STATED);

v1::Response NearestResponse(const Response& response) {
  // An inferred curve may be sRGB in all but its form, and so is the working picture of HDR, but for its
  // highlights.
  constexpr float kSameWithinLevels = 1;
  const bool is_srgb = std::ranges::all_of(std::array{0.005F, 0.04F, 0.25F, 0.5F}, [&](float light) {
    return 255 * std::abs(response.Encode(light) - Response().Encode(light)) < kSameWithinLevels;
  });
  v1::Response message;
  message.set_curve(is_srgb ? v1::Response::SRGB : v1::Response::GAMMA);
  if (!is_srgb) message.set_gamma(response.NearestGamma());
  return message;
}

Response TableIn(const google::protobuf::RepeatedField<float>& table) {
  if (table.size() < 2 || !std::is_sorted(table.begin(), table.end()) || !(table[0] >= 0))
    throw std::invalid_argument("a tone curve must rise from black to white");
  return Response::Table({table.begin(), table.end()});
}

}  // namespace

void DescribeTone(const Rig& rig, v1::Rig& message) {
  const Response& response = rig.response;
  *message.mutable_response() = NearestResponse(response);
  v1::ToneCurve& curve = *message.mutable_tone_curve();
  curve.set_origin(static_cast<v1::ToneCurve::Origin>(static_cast<int>(rig.response_origin) + 1));
  if (response.curve == Response::Curve::kGamma) curve.set_gamma(response.gamma);
  curve.set_bt709(response.curve == Response::Curve::kBt709);
  curve.mutable_table()->Add(response.table.begin(), response.table.end());
  if (rig.glare) message.set_glare(*rig.glare);
  if (rig.vignetting > 0) message.set_vignetting(rig.vignetting);
}

void ReadTone(const v1::Rig& message, Rig& rig) {
  if (message.has_glare()) rig.glare = message.glare();
  rig.vignetting = message.vignetting();
  if (!message.has_tone_curve()) {
    if (message.has_response()) rig.response_origin = ResponseOrigin::kStated;
    if (message.response().curve() == v1::Response::GAMMA)
      rig.response = Response::Gamma(message.response().gamma());
    return;
  }
  const v1::ToneCurve& curve = message.tone_curve();
  rig.response_origin = static_cast<ResponseOrigin>(
      std::clamp(curve.origin(), v1::ToneCurve::UNKNOWN, v1::ToneCurve::STATED) - 1);
  if (curve.has_gamma()) rig.response = Response::Gamma(curve.gamma());
  if (curve.bt709()) rig.response = Response::Bt709();
  if (!curve.table().empty()) rig.response = TableIn(curve.table());
}

void DescribeCameraModel(const CameraModel& camera, v1::Frame& message) {
  v1::CameraModel& model = *message.mutable_camera_model();
  for (const float linear : camera.response.DecodingTable()) model.add_linear(linear);
  model.set_glare(camera.glare);
  model.set_vignetting(camera.vignetting);
  *message.mutable_rig()->mutable_response() = NearestResponse(camera.response);
}

CameraModel CameraModelOf(const v1::Frame& message) {
  Rig rig;
  ReadTone(message.rig(), rig);
  if (!message.has_camera_model()) return {rig.response};
  const v1::CameraModel& model = message.camera_model();
  const bool is_the_rigs = std::ranges::equal(model.linear(), rig.response.DecodingTable());
  return {is_the_rigs ? rig.response : TableIn(model.linear()), model.glare(), model.vignetting()};
}

}  // namespace gnomon
