#include "service/cli/analysis/light_ball.h"

#include <algorithm>

#include "estimation/daylight/harmonics.h"

namespace gnomon::analysis {
namespace {

constexpr float kBallAlbedo = 0.4F;
constexpr double kViewPitchDeg = -25;
constexpr float kBallRadiiInView = 5;  ///< Along the picture's shorter side.

/// A ball of radius 1 that rests on the origin, seen from far away.
class BallScene {
 public:
  BallScene(const Environment& environment, Eigen::Vector3f forward)
      : environment_(environment),
        forward_(std::move(forward)),
        sun_(DirectionInWorld(environment.sun_direction)),
        ambient_(AmbientHarmonics(environment.light.sky, environment.sky_shape, sun_,
                                  environment.ground_radiance)) {}

  /// `offset` leads from the ball's centre to the ray, at right angles to it.
  Rgb Radiance(const Eigen::Vector3f& offset, float pixel_size) const {
    const float coverage = Inside(offset.norm(), pixel_size);
    const Rgb ball = coverage > 0 ? OnBall(offset) : Rgb::Zero();
    return coverage < 1 ? coverage * ball + (1 - coverage) * OnGround(offset, pixel_size) : ball;
  }

 private:
  static float Inside(float radius, float blur) { return std::clamp(0.5F + (1 - radius) / blur, 0.0F, 1.0F); }

  Rgb OnBall(const Eigen::Vector3f& offset) const {
    const Eigen::Vector3f normal = offset - forward_ * std::sqrt(std::max(1 - offset.squaredNorm(), 0.0F));
    return kBallAlbedo / kPi *
           (environment_.light.sun * std::max(normal.dot(sun_), 0.0F) + IrradianceOn(ambient_, normal));
  }

  Rgb OnGround(const Eigen::Vector3f& offset, float pixel_size) const {
    const Eigen::Vector3f to_centre = forward_ * ((offset.z() + 1) / forward_.z()) - offset;
    const float sun_hidden = Inside((to_centre - sun_ * to_centre.dot(sun_)).norm(), 2 * pixel_size);
    const float sky_hidden = 1 / (to_centre.squaredNorm() * to_centre.norm());
    const SunAndSky& open = environment_.light;
    const SunAndSky here{open.sun * (1 - sun_hidden), open.sky * (1 - sky_hidden)};
    return environment_.ground_radiance * here.OnLevelGround(sun_.z()) /
           open.OnLevelGround(sun_.z()).max(1e-9F);
  }

  const Environment& environment_;
  Eigen::Vector3f forward_;
  Eigen::Vector3f sun_;
  Harmonics ambient_;
};

}  // namespace

cv::Mat3b DrawLightBall(const Environment& environment, double heading_deg, const Response& response,
                        cv::Size size) {
  const Eigen::Matrix3f world_from_camera =
      WorldFromCamera({.heading_deg = heading_deg, .pitch_deg = kViewPitchDeg});
  const BallScene scene(environment, world_from_camera.col(2));
  const float pixel_size = kBallRadiiInView / static_cast<float>(std::min(size.width, size.height));
  const cv::Point centre(size.width / 2, size.height * 2 / 5);
  cv::Mat3b picture(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Eigen::Vector3f in_camera =
          Eigen::Vector3i(x - centre.x, y - centre.y, 0).cast<float>() * pixel_size;
      const Rgb radiance = scene.Radiance(world_from_camera * in_camera, pixel_size);
      for (int channel = 0; channel < 3; ++channel) {
        picture(y, x)[2 - channel] =
            cv::saturate_cast<std::uint8_t>(255 * response.Encode(radiance[channel]));
      }
    }
  }
  return picture;
}

}  // namespace gnomon::analysis
