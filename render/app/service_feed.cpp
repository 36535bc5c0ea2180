#include "render/app/service_feed.h"

#include <stdexcept>

#include "service/client/missing_to_draw.h"
#include "service/client/subscriber.h"
#include "service/server/tone_message.h"

namespace gnomon::render {
namespace {

/// No frames come while the camera is lost, so the status is followed on a stream of its own.
constexpr float kStatusRateHz = 4;

template <typename Pixel>
cv::Mat_<Pixel> MapOf(const v1::Image& image) {
  if (image.data().empty()) return {};
  if (image.width() <= 0 || image.height() <= 0 ||
      image.data().size() != static_cast<std::size_t>(image.width()) *
                                 static_cast<std::size_t>(image.height()) * sizeof(Pixel)) {
    throw std::runtime_error("the daemon sent an image whose bytes do not match its size");
  }
  return {image.height(), image.width(), reinterpret_cast<Pixel*>(const_cast<char*>(image.data().data()))};
}

double SecondsOf(const google::protobuf::Duration& time) {
  return static_cast<double>(time.seconds()) + time.nanos() * 1e-9;
}

Rgb FromMessage(const v1::Rgb& colour) { return {colour.r(), colour.g(), colour.b()}; }

std::optional<Daylight> LightOf(const v1::Estimate& estimate) {
  if (!estimate.sky().has_irradiance()) return std::nullopt;
  return Daylight{
      .sun_in_world = DirectionInWorld({estimate.sun().azimuth(), estimate.sun().elevation()}),
      .irradiance = {FromMessage(estimate.sun().irradiance()), FromMessage(estimate.sky().irradiance())},
      .sky_shape = {FromMessage(estimate.sky().shape().aureole()),
                    FromMessage(estimate.sky().shape().horizon()),
                    FromMessage(estimate.sky().shape().corona())},
      .ground_radiance = FromMessage(estimate.ground().radiance()),
      .panorama = nullptr};
}

std::optional<Pose> PoseOf(const v1::Pose& pose) {
  if (!IsWhole(pose)) return std::nullopt;
  return Pose{pose.heading(), pose.pitch(), pose.roll(), pose.height()};
}

View ViewOf(const v1::Intrinsics& lens, cv::Size size, const Pose& pose) {
  return {.size = size,
          .fx = static_cast<float>(lens.fx()),
          .fy = static_cast<float>(lens.fy()),
          .cx = static_cast<float>(lens.cx()),
          .cy = static_cast<float>(lens.cy()),
          .world_from_camera = WorldFromCamera(pose),
          .eye = {0, 0, static_cast<float>(pose.height_m)}};
}

void ReadMaps(const v1::Frame& frame, Shot& shot) {
  shot.baseline_m = static_cast<float>(frame.rig().baseline());
  if (shot.baseline_m > 0) {
    shot.disparity = MapOf<std::uint16_t>(frame.disparity());
    shot.still_disparity = MapOf<std::uint16_t>(frame.still_disparity());
  }
  shot.movers = MapOf<std::uint8_t>(frame.movers());
  if (const v1::Direction& normal = frame.ground_normal_in_world(); normal.z() > 0) {
    shot.ground_normal = {normal.x(), normal.y(), normal.z()};
  }
}

class ServiceFeed : public Feed {
 public:
  ServiceFeed(const Connection& connection, bool is_live, std::optional<std::int64_t> length)
      : frames_(connection, {.in_order = !is_live}), is_live_(is_live), length_(length) {
    if (is_live) estimates_.emplace(connection, SubscriberOptions{.max_rate_hz = kStatusRateHz});
  }

  std::optional<Take> Next(std::chrono::milliseconds timeout) override {
    const std::shared_ptr<const v1::Frame> frame = frames_.Next(timeout);
    if (!frame) return std::nullopt;
    frame_ = frame;
    const v1::Estimate& estimate = frame->estimate();
    const v1::Rig& rig = frame->rig();
    const std::optional<Daylight> light = LightOf(estimate);
    const std::optional<Pose> pose = PoseOf(estimate.pose());
    const cv::Mat3b picture = MapOf<cv::Vec3b>(frame->picture());
    // A light holds only in the units of its own camera model.
    if (light || !light_) camera_ = CameraModelOf(*frame);
    if (light) light_ = light;
    if (pose && rig.has_intrinsics() && (light || !light_))
      view_ = ViewOf(rig.intrinsics(), picture.size(), *pose);
    if (view_ && view_->size != picture.size()) view_.reset();

    Take take{
        .index = estimate.frame(), .shot = {}, .elapsed_s = SecondsOf(estimate.elapsed()), .pixels = frame};
    take.shot.picture = picture;
    take.shot.camera = camera_;
    take.shot.frame = take.index;
    take.fps = rig.fps() > 0 ? rig.fps() : MeasureRate(estimate);
    if (rig.has_site()) take.latitude_and_longitude.emplace(rig.site().latitude(), rig.site().longitude());
    if (estimate.has_time()) {
      take.time.emplace(std::chrono::seconds(estimate.time().seconds()) +
                        std::chrono::nanoseconds(estimate.time().nanos()));
    }
    if (!view_) return take;
    take.has_view = true;
    take.has_light = light_.has_value();
    take.shot.view = *view_;
    take.shot.light = light_.value_or(Daylight());
    ReadMaps(*frame, take.shot);
    // Without a light of its own, a frame cannot tell sun from shade either.
    if (light) take.shot.sunlit = MapOf<std::uint8_t>(frame->sunlit());
    return take;
  }

  FeedStatus status() const override {
    if (frames_.state() == StreamState::kConnecting) {
      return {.name = light_ ? "STALE" : "WAITING", .detail = frames_.problem(), .stale = light_.has_value()};
    }
    const std::shared_ptr<const v1::Estimate> latest = estimates_ ? estimates_->Latest() : nullptr;
    const bool is_lost = latest && latest->status() == v1::Estimate::STALE;
    if (!frame_ && !is_lost) return {};
    const v1::Estimate& estimate = is_lost ? *latest : frame_->estimate();
    FeedStatus status{.name = v1::Estimate::Status_Name(estimate.status()),
                      .detail = estimate.warnings().empty() ? "" : estimate.warnings(0).sentence(),
                      .stale = estimate.status() == v1::Estimate::STALE};
    if (estimate.has_confidence()) status.confidence = estimate.confidence();
    if (estimate.has_age()) status.age_s = static_cast<float>(SecondsOf(estimate.age()));
    if (!light_ || !view_) {
      status.detail = MissingToDraw(estimate) + (status.stale ? " " + status.detail : "");
    } else if (!status.stale && !LightOf(estimate)) {
      status = {
          .name = "STALE", .detail = "Showing the last light until the daemon has a new one.", .stale = true};
    }
    return status;
  }

  bool ended() const override { return frames_.state() == StreamState::kEnded; }
  std::optional<std::int64_t> length() const override { return length_; }
  bool is_live() const override { return is_live_; }

 private:
  /// The mean frame rate so far, for a rig that states none.
  double MeasureRate(const v1::Estimate& estimate) {
    const std::pair now(estimate.frame(), SecondsOf(estimate.elapsed()));
    if (!first_ || now.first < first_->first) first_ = now;
    const double rate = static_cast<double>(now.first - first_->first) / (now.second - first_->second);
    return rate > 0 && std::isfinite(rate) ? rate : Take().fps;
  }

  std::optional<std::pair<std::int64_t, double>> first_;  ///< A frame's index and time.
  FrameSubscriber frames_;
  std::optional<EstimateSubscriber> estimates_;
  bool is_live_;
  std::optional<std::int64_t> length_;
  std::shared_ptr<const v1::Frame> frame_;
  std::optional<Daylight> light_;
  CameraModel camera_;
  std::optional<View> view_;
};

}  // namespace

std::unique_ptr<Feed> OpenServiceFeed(const Connection& connection, bool is_live,
                                      std::optional<std::int64_t> length) {
  return std::make_unique<ServiceFeed>(connection, is_live, length);
}

}  // namespace gnomon::render
