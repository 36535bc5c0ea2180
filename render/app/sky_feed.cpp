#include "render/app/sky_feed.h"

#include <spdlog/spdlog.h>

#include <opencv2/imgproc.hpp>

namespace gnomon::render {
namespace {

/// A sky camera's pictures are shrunk to this height, which keeps up with video.
constexpr int kSkyCameraRows = 192;

/// Exposes `radiance` as `options` say, and fixes an automatic exposure there.
Take TakeOf(const cv::Mat3f& radiance, PanoramaOptions& options) {
  Panorama panorama = SplitPanorama(AsSphereMap(radiance));
  if (!options.exposure) {
    options.exposure = AutomaticExposure(panorama);
    if (options.is_shown) spdlog::info("showing the panorama with --exposure {:.4g}", *options.exposure);
  }
  for (SphereMap* map : {&panorama.picture, &panorama.reflections, &panorama.coarse}) {
    for (cv::Vec3f& pixel : *map) pixel = PixelOf((RgbOf(pixel) * *options.exposure).min(kBrightestRadiance));
  }
  panorama.irradiance = {panorama.irradiance.sun * *options.exposure,
                         panorama.irradiance.sky * *options.exposure};
  panorama.height_m = options.height_m;
  Take take;
  take.shot.light = LightOf(std::make_shared<const Panorama>(std::move(panorama)));
  take.has_view = take.has_light = true;
  return take;
}

class PanoramaFile : public Feed {
 public:
  PanoramaFile(const std::filesystem::path& file, PanoramaOptions options)
      : take_(TakeOf(ReadRadiance(file), options)) {
    const SkyAngles sun = AnglesOf(take_->shot.light.sun_in_world);
    spdlog::info("{}: {}", file.string(),
                 take_->shot.light.HasSun() ? fmt::format("the sun is at azimuth {:.1f}, elevation {:.1f}",
                                                          sun.azimuth_deg, sun.elevation_deg)
                                            : "no sun");
  }

  std::optional<Take> Next(std::chrono::milliseconds) override { return std::exchange(take_, std::nullopt); }
  bool ended() const override { return !take_; }
  FeedStatus status() const override { return {.name = "PANORAMA", .detail = ""}; }
  std::optional<std::int64_t> length() const override { return 1; }
  bool is_live() const override { return false; }

 private:
  std::optional<Take> take_;
};

/// Passes on all but the takes of another feed.
class Relay : public Feed {
 public:
  explicit Relay(std::unique_ptr<Feed> feed) : inner(std::move(feed)) {}

  bool ended() const override { return inner->ended(); }
  FeedStatus status() const override { return inner->status(); }
  std::optional<std::int64_t> length() const override { return inner->length(); }
  bool is_live() const override { return inner->is_live(); }
  bool can_seek() const override { return inner->can_seek(); }
  void Seek(std::int64_t index) override { inner->Seek(index); }

 protected:
  std::unique_ptr<Feed> inner;
};

class SkyCamera : public Relay {
 public:
  SkyCamera(std::unique_ptr<Feed> pictures, const PanoramaOptions& options)
      : Relay(std::move(pictures)), options_(options) {}

  std::optional<Take> Next(std::chrono::milliseconds timeout) override {
    const std::optional<Take> picture = inner->Next(timeout);
    if (!picture) return std::nullopt;
    cv::Mat3f radiance = RadianceOf(picture->shot.picture, picture->shot.camera.response);
    const double shrink = std::min(1.0, static_cast<double>(kSkyCameraRows) / radiance.rows);
    cv::resize(radiance, radiance, {}, shrink, shrink, cv::INTER_AREA);
    Take take = TakeOf(radiance, options_);
    take.index = picture->index;
    take.fps = picture->fps;
    take.elapsed_s = picture->elapsed_s;
    return take;
  }

  FeedStatus status() const override {
    const FeedStatus status = inner->status();
    return status.stale ? status : FeedStatus{.name = "SKY CAMERA", .detail = ""};
  }

 private:
  PanoramaOptions options_;
};

class VideoUnderSky : public Relay {
 public:
  VideoUnderSky(std::unique_ptr<Feed> video, std::unique_ptr<Feed> sky)
      : Relay(std::move(video)), sky_(std::move(sky)) {}

  std::optional<Take> Next(std::chrono::milliseconds timeout) override {
    std::optional<Take> take = inner->Next(timeout);
    if (!take) return std::nullopt;
    // A recorded sky goes frame by frame with the video; a live one is never waited for.
    std::optional<Take> sky = sky_->Next(std::chrono::milliseconds(0));
    while (!sky && !sky_->is_live() && !sky_->ended()) sky = sky_->Next(timeout);
    // A black sky, as at night, says nothing about how the light is spread.
    if (sky) panorama_ = sky->shot.light.irradiance.sky.minCoeff() > 0 ? sky->shot.light.panorama : nullptr;
    take->shot.light.panorama = panorama_;
    return take;
  }

 private:
  std::unique_ptr<Feed> sky_;
  std::shared_ptr<const Panorama> panorama_;
};

}  // namespace

std::unique_ptr<Feed> OpenPanoramaFile(const std::filesystem::path& file, const PanoramaOptions& options) {
  return std::make_unique<PanoramaFile>(file, options);
}

std::unique_ptr<Feed> OpenSkyCamera(std::unique_ptr<Feed> pictures, const PanoramaOptions& options) {
  return std::make_unique<SkyCamera>(std::move(pictures), options);
}

std::unique_ptr<Feed> UnderSky(std::unique_ptr<Feed> video, std::unique_ptr<Feed> sky) {
  return std::make_unique<VideoUnderSky>(std::move(video), std::move(sky));
}

}  // namespace gnomon::render
