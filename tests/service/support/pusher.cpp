#include "tests/service/support/pusher.h"

#include <fmt/core.h>
#include <grpcpp/channel.h>

#include "gnomon/v1/service.grpc.pb.h"
#include "service/server/estimate_message.h"
#include "service/server/frame_message.h"

namespace gnomon {

std::string RigFileText(const Rig& rig) {
  const v1::Rig stated = ToMessage(rig);
  const v1::Intrinsics& lens = stated.intrinsics();
  const v1::Pose& pose = stated.pose();
  return fmt::format(
      "site: {{latitude: {}, longitude: {}, ground_albedo: {}}}\n"
      "camera: {{width: {}, height: {}, fx: {}, fy: {}, cx: {}, cy: {}, baseline: {}}}\n"
      "pose: {{heading: {}, pitch: {}, roll: {}, height: {}}}\n",
      stated.site().latitude(), stated.site().longitude(), stated.ground_albedo(), stated.width(),
      stated.height(), lens.fx(), lens.fy(), lens.cx(), lens.cy(), stated.baseline(), pose.heading(),
      pose.pitch(), pose.roll(), pose.height());
}

v1::PushedFrame ToPushedFrame(const Frame& frame) {
  v1::PushedFrame message;
  *message.mutable_picture() = ImageToMessage(frame.left);
  if (!frame.disparity.empty()) *message.mutable_disparity() = ImageToMessage(frame.disparity);
  if (frame.captured.utc) *message.mutable_time() = ToMessage(*frame.captured.utc);
  return message;
}

struct Pusher::Call {
  grpc::ClientContext context;
  google::protobuf::Empty reply;
  std::unique_ptr<grpc::ClientWriter<v1::PushedFrame>> writer;
};

Pusher::Pusher(const Connection& connection) : call_(std::make_unique<Call>()) {
  call_->context.set_wait_for_ready(true);
  call_->writer =
      v1::PushService::Stub(connection.frame_channel()).PushFrames(&call_->context, &call_->reply);
}

Pusher::~Pusher() {
  if (!call_->writer) return;
  call_->context.TryCancel();
  call_->writer->Finish();
}

bool Pusher::Push(const v1::PushedFrame& frame) { return call_->writer->Write(frame); }

std::string Pusher::Finish() {
  const auto writer = std::move(call_->writer);
  writer->WritesDone();
  return writer->Finish().error_message();
}

}  // namespace gnomon
