#include "tests/render/many_pass.h"

#include <chrono>
#include <opencv2/imgproc.hpp>

#include "render/passes/real_layer.h"
#include "render/real/surroundings.h"
#include "tests/render/shapes.h"

namespace gnomon::render {
namespace {

/// The pixels in which the model stands before the ground: it shadows them from a light at the eye.
cv::Mat1b HiddenGround(gl::Device& device, const Receiving& ground, Actor& actor) {
  const Eigen::Vector4f eye = (ground.view.eye + Eigen::Vector3f::Constant(0.005F)).homogeneous();
  gl::Texture seen(GL_R8);
  actor.spot_volume.Aim(eye);
  DrawShadowVolumes(device, ground, ground.view.Whole(), std::array{&actor}, eye, seen);
  cv::Mat1b hidden;
  cv::extractChannel(gl::Device::Read(ground.view.Whole()), hidden, 0);
  cv::dilate(hidden == 0, hidden, cv::Mat1b::ones(5, 5));
  return hidden;
}

}  // namespace

SkyShadowComparison CompareWithManyPasses(const Shot& shot,
                                          const std::shared_ptr<const PreparedModel>& model) {
  const RealScene scene = ReconstructScene(shot, {});
  const DomeWeights weights = WeighLights(model->dome, Eigen::Matrix3f::Identity(),
                                          SurroundingsAt(shot, scene, model->bounds.center()),
                                          {shot.light.sun_in_world, Rgb::Zero()}, Rgb::Zero());
  gl::Device device;
  RealLayer real;
  real.UploadReceivers(shot, scene, shot.view.Whole());
  real.UploadNearness(scene);
  const Receiving ground = real.DrawDepth(device, shot, shot.view.Whole());
  Actor actor(std::make_shared<GpuModel>(model));
  const cv::Mat1b hidden = HiddenGround(device, ground, actor);

  SkyShadowComparison result;
  gl::Texture lit(GL_R8);
  cv::Mat1f arriving(shot.view.size, 0.0F);
  double unshadowed = 0;
  for (std::size_t i = 0; i < model->dome.sky_lights(); ++i) {
    const std::array<Eigen::Vector3f, 4>& rays = model->dome.lights()[i].rays;
    const float level = weights.lights[i].open[1] * weights.lights[i].direction.z();
    unshadowed += level;
    for (const Eigen::Vector3f& ray : rays) {
      const Eigen::Vector4f light(ray.x(), ray.y(), ray.z(), 0);
      actor.sun_volume.Aim(light);
      const auto start = std::chrono::steady_clock::now();
      DrawShadowVolumes(device, ground, shot.view.Whole(), std::array{&actor}, light, lit);
      glFinish();
      result.reference_ms +=
          std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
      ++result.reference_passes;
      cv::Mat1b mask;
      cv::extractChannel(gl::Device::Read(shot.view.Whole()), mask, 0);
      cv::add(arriving, level * ray.z() / (rays[0] + rays[1] + rays[2] + rays[3]).z(), arriving, mask);
    }
  }

  const cv::Mat3b by_planes = Compositor().Draw(shot, {.models = {{model, {}}}, .spot = std::nullopt});
  double difference = 0;
  double depth = 0;
  int pixels = 0;
  for (int i = 0; i < shot.view.size.area(); ++i) {
    const double reference = arriving(i) / unshadowed;
    if (reference > 0.95 || hidden(i) != 0) continue;
    const double error = std::abs(by_planes(i)[1] / double{kGroundGrey} - reference);
    result.brightness_error += error / std::max(reference, 0.05);
    difference += error;
    depth += 1 - reference;
    ++pixels;
  }
  result.brightness_error /= pixels;
  result.shadow_error = difference / depth;
  return result;
}

}  // namespace gnomon::render
