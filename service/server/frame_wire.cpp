#include "service/server/frame_wire.h"

#include <google/protobuf/io/coded_stream.h>

#include "service/server/estimate_message.h"
#include "service/server/frame_message.h"
#include "service/server/tone_message.h"

namespace gnomon {
namespace {

WirePiece PieceOf(std::string bytes) {
  auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {*owner, owner};
}

/// What precedes the `length` bytes of a field.
std::string FieldStart(int field_number, std::size_t length) {
  constexpr std::uint32_t kLengthDelimited = 2;  // A tag has the wire type in its lowest three bits.
  using google::protobuf::io::CodedOutputStream;
  std::array<std::uint8_t, 16> start{};
  std::uint8_t* end = CodedOutputStream::WriteTagToArray(
      static_cast<std::uint32_t>(field_number) << 3 | kLengthDelimited, start.data());
  end = CodedOutputStream::WriteVarint64ToArray(length, end);
  return {start.data(), end};
}

void AppendImage(int field_number, const cv::Mat& image, WirePieces& pieces) {
  if (image.empty()) return;
  const auto pixels = std::make_shared<const cv::Mat>(image.isContinuous() ? image : image.clone());
  const std::size_t length = pixels->total() * pixels->elemSize();
  const std::string head =
      ImageLayoutOf(image).SerializeAsString() + FieldStart(v1::Image::kDataFieldNumber, length);
  pieces.push_back(PieceOf(FieldStart(field_number, head.size() + length) + head));
  pieces.push_back({{pixels->ptr<char>(), length}, pixels});
}

}  // namespace

WirePieces FrameOnWire(const Rig& rig, const Frame& frame, const SceneMaps& maps) {
  v1::Frame numbers;
  *numbers.mutable_rig() = ToMessage(rig);
  if (maps.intrinsics) *numbers.mutable_rig()->mutable_intrinsics() = ToMessage(*maps.intrinsics);
  *numbers.mutable_ground_normal_in_world() = DirectionToMessage(maps.ground_normal_in_world);
  DescribeCameraModel(maps.camera, numbers);
  WirePieces pieces = {PieceOf(numbers.SerializeAsString())};
  AppendImage(v1::Frame::kPictureFieldNumber, frame.left, pieces);
  AppendImage(v1::Frame::kDisparityFieldNumber, frame.disparity, pieces);
  AppendImage(v1::Frame::kStillDisparityFieldNumber, maps.still_disparity, pieces);
  AppendImage(v1::Frame::kSunlitFieldNumber, maps.sunlit, pieces);
  AppendImage(v1::Frame::kMoversFieldNumber, maps.movers, pieces);
  return pieces;
}

WirePiece FrameEstimateOnWire(const v1::Estimate& estimate) {
  const std::string bytes = estimate.SerializeAsString();
  return PieceOf(FieldStart(v1::Frame::kEstimateFieldNumber, bytes.size()) + bytes);
}

}  // namespace gnomon
