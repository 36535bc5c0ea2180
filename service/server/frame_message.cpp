#include "service/server/frame_message.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "service/server/estimate_message.h"
#include "service/server/frame_wire.h"
#include "service/server/tone_message.h"

namespace gnomon {
namespace {

static_assert(std::endian::native == std::endian::little, "Images travel as they lie in memory.");

v1::Image::Format FormatOf(int type) {
  switch (type) {
    case CV_8UC3:
      return v1::Image::BGR8;
    case CV_8UC1:
      return v1::Image::UINT8;
    case CV_16UC1:
      return v1::Image::UINT16;
    case CV_16UC3:
      return v1::Image::RGB16;
    case CV_32FC3:
      return v1::Image::FLOAT3;
    default:
      throw std::logic_error("no image format for OpenCV's type " + std::to_string(type));
  }
}

cv::Size SizeOf(const v1::Rig& rig) { return {rig.width(), rig.height()}; }

void AddHistograms(const std::array<VoteHistogram, 3>& histograms,
                   google::protobuf::RepeatedPtrField<v1::VoteHistogram>& messages) {
  for (const VoteHistogram& histogram : histograms) {
    v1::VoteHistogram& message = *messages.Add();
    message.set_lowest(histogram.lowest);
    message.set_highest(histogram.highest);
    message.mutable_weights()->Add(histogram.weights.begin(), histogram.weights.end());
  }
}

std::array<VoteHistogram, 3> HistogramsOf(
    const google::protobuf::RepeatedPtrField<v1::VoteHistogram>& messages) {
  std::array<VoteHistogram, 3> histograms;
  for (int channel = 0; channel < std::min(messages.size(), 3); ++channel) {
    const v1::VoteHistogram& message = messages[channel];
    histograms[static_cast<std::size_t>(channel)] = {
        message.lowest(), message.highest(), {message.weights().begin(), message.weights().end()}};
  }
  return histograms;
}

}  // namespace

v1::Image ImageLayoutOf(const cv::Mat& image) {
  v1::Image message;
  message.set_width(image.cols);
  message.set_height(image.rows);
  message.set_format(FormatOf(image.type()));
  return message;
}

v1::Image ImageToMessage(const cv::Mat& image) {
  v1::Image message = ImageLayoutOf(image);
  const std::size_t row_bytes = static_cast<std::size_t>(image.cols) * image.elemSize();
  std::string& data = *message.mutable_data();
  data.reserve(row_bytes * static_cast<std::size_t>(image.rows));
  for (int row = 0; row < image.rows; ++row) data.append(image.ptr<char>(row), row_bytes);
  return message;
}

cv::Mat ImageFromMessage(const v1::Image& message, int type, const cv::Size& size, const std::string& name) {
  if (message.ByteSizeLong() == 0) return cv::Mat(0, 0, type);
  if (size.empty() || cv::Size(message.width(), message.height()) != size) {
    throw std::invalid_argument(fmt::format("the {} is {}x{}, but the rig says {}x{}", name, message.width(),
                                            message.height(), size.width, size.height));
  }
  const bool swapped = type == CV_8UC3 && message.format() == v1::Image::RGB8;
  if (!swapped && message.format() != FormatOf(type)) {
    throw std::invalid_argument(fmt::format("the {} has the format {}, but must be {}", name,
                                            v1::Image::Format_Name(message.format()),
                                            v1::Image::Format_Name(FormatOf(type))));
  }
  const std::size_t bytes = static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height) *
                            static_cast<std::size_t>(CV_ELEM_SIZE(type));
  if (message.data().size() != bytes) {
    throw std::invalid_argument(fmt::format("the {} holds {} bytes, but its size and format need {}", name,
                                            message.data().size(), bytes));
  }
  cv::Mat image(size, type);
  std::memcpy(image.data, message.data().data(), bytes);
  if (swapped || type == CV_16UC3) cv::cvtColor(image, image, cv::COLOR_RGB2BGR);
  return image;
}

v1::Intrinsics ToMessage(const Intrinsics& intrinsics) {
  v1::Intrinsics message;
  message.set_fx(intrinsics.fx);
  message.set_fy(intrinsics.fy);
  message.set_cx(intrinsics.cx);
  message.set_cy(intrinsics.cy);
  return message;
}

Intrinsics FromMessage(const v1::Intrinsics& message) {
  return {message.fx(), message.fy(), message.cx(), message.cy()};
}

v1::Rig ToMessage(const Rig& rig) {
  v1::Rig message;
  message.set_width(rig.size.width);
  message.set_height(rig.size.height);
  DescribeTone(rig, message);
  if (rig.intrinsics) *message.mutable_intrinsics() = ToMessage(*rig.intrinsics);
  if (rig.baseline_m) message.set_baseline(*rig.baseline_m);
  if (rig.fps) message.set_fps(*rig.fps);
  if (rig.site) {
    message.mutable_site()->set_latitude(rig.site->latitude_deg);
    message.mutable_site()->set_longitude(rig.site->longitude_deg);
    message.mutable_site()->set_altitude(rig.site->altitude_m);
  }
  if (rig.ground_albedo) message.set_ground_albedo(*rig.ground_albedo);
  *message.mutable_pose() = ToMessage(rig.pose);
  if (rig.sun) {
    message.mutable_sun()->set_azimuth(rig.sun->azimuth_deg);
    message.mutable_sun()->set_elevation(rig.sun->elevation_deg);
  }
  for (const KnownLength& known : rig.known_lengths) {
    v1::KnownLength& length = *message.add_known_lengths();
    length.set_from_x(known.from_px.x);
    length.set_from_y(known.from_px.y);
    length.set_to_x(known.to_px.x);
    length.set_to_y(known.to_px.y);
    length.set_length(known.length_m);
    length.set_is_height(known.is_height);
  }
  if (rig.reference_patch) {
    v1::ReferencePatch& patch = *message.mutable_reference_patch();
    patch.set_x(rig.reference_patch->region.x);
    patch.set_y(rig.reference_patch->region.y);
    patch.set_width(rig.reference_patch->region.width);
    patch.set_height(rig.reference_patch->region.height);
    *patch.mutable_albedo() = ToMessage(Rgb(rig.reference_patch->albedo.data()));
  }
  if (!rig.ignore.empty()) *message.mutable_ignore() = ImageToMessage(rig.ignore);
  return message;
}

Rig FromMessage(const v1::Rig& message) {
  Rig rig;
  rig.size = SizeOf(message);
  ReadTone(message, rig);
  if (message.has_intrinsics()) rig.intrinsics = FromMessage(message.intrinsics());
  if (message.has_baseline()) rig.baseline_m = message.baseline();
  if (message.has_fps()) rig.fps = message.fps();
  if (message.has_site()) {
    rig.site = {message.site().latitude(), message.site().longitude(), message.site().altitude()};
  }
  if (message.has_ground_albedo()) rig.ground_albedo = message.ground_albedo();
  rig.pose = FromMessage(message.pose());
  if (message.has_sun()) rig.sun = {message.sun().azimuth(), message.sun().elevation()};
  for (const v1::KnownLength& known : message.known_lengths()) {
    rig.known_lengths.push_back(
        {{known.from_x(), known.from_y()}, {known.to_x(), known.to_y()}, known.length(), known.is_height()});
  }
  if (message.has_reference_patch()) {
    const v1::ReferencePatch& patch = message.reference_patch();
    rig.reference_patch = {{patch.x(), patch.y(), patch.width(), patch.height()},
                           {patch.albedo().r(), patch.albedo().g(), patch.albedo().b()}};
  }
  rig.ignore = ImageFromMessage(message.ignore(), CV_8UC1, rig.size, "mask of what to ignore");
  return rig;
}

bool IsSameRig(const Rig& a, const Rig& b) {
  return ToMessage(a).SerializeAsString() == ToMessage(b).SerializeAsString();
}

v1::Frame ToMessage(const Rig& rig, const Frame& frame, const SceneMaps& maps) {
  std::string bytes;
  for (const WirePiece& piece : FrameOnWire(rig, frame, maps)) bytes += piece.bytes;
  v1::Frame message;
  if (!message.ParseFromString(bytes)) throw std::logic_error("a frame message does not parse");
  return message;
}

Frame FromMessage(const v1::Frame& message) {
  const Estimate estimate = FromMessage(message.estimate());
  const cv::Size size = SizeOf(message.rig());
  Frame frame;
  frame.index = estimate.frame;
  frame.captured = estimate.moment;
  frame.left = ImageFromMessage(message.picture(), CV_8UC3, size, "picture");
  frame.disparity = ImageFromMessage(message.disparity(), CV_16UC1, size, "disparity");
  return frame;
}

v1::Inspection ToMessage(const Snapshot& snapshot) {
  v1::Inspection message;
  *message.mutable_frame() = ToMessage(snapshot.rig, snapshot.frame, snapshot.maps);
  *message.mutable_frame()->mutable_estimate() = ToMessage(snapshot.estimate);
  const Inspection& stages = snapshot.inspection;
  if (!stages.normals.empty()) *message.mutable_normals() = ImageToMessage(stages.normals);
  if (!stages.candidates.empty()) *message.mutable_candidates() = ImageToMessage(stages.candidates);
  if (!stages.shadows.empty()) *message.mutable_shadows() = ImageToMessage(stages.shadows);
  AddHistograms(stages.sun_votes, *message.mutable_sun_votes());
  AddHistograms(stages.sky_votes, *message.mutable_sky_votes());
  return message;
}

Snapshot FromMessage(const v1::Inspection& message) {
  const v1::Frame& frame = message.frame();
  const cv::Size size = SizeOf(frame.rig());
  return {
      .rig = FromMessage(frame.rig()),
      .frame = FromMessage(frame),
      .estimate = FromMessage(frame.estimate()),
      .maps = {.still_disparity =
                   ImageFromMessage(frame.still_disparity(), CV_16UC1, size, "still disparity"),
               .sunlit = ImageFromMessage(frame.sunlit(), CV_8UC1, size, "map of the sun"),
               .movers = ImageFromMessage(frame.movers(), CV_8UC1, size, "map of movers"),
               .ground_normal_in_world = FromMessage(frame.ground_normal_in_world()),
               .camera = CameraModelOf(frame)},
      .inspection = {.normals = ImageFromMessage(message.normals(), CV_32FC3, size, "map of normals"),
                     .candidates = ImageFromMessage(message.candidates(), CV_8UC1, size, "map of candidates"),
                     .shadows = ImageFromMessage(message.shadows(), CV_8UC1, size, "map of shadows"),
                     .sun_votes = HistogramsOf(message.sun_votes()),
                     .sky_votes = HistogramsOf(message.sky_votes())}};
}

}  // namespace gnomon
