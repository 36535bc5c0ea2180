#include "render/passes/composition.h"

#include <opencv2/imgproc.hpp>

#include "render/panorama/panorama.h"

namespace gnomon::render {

const gl::Texture& Composition::ReflectionsOf(const std::shared_ptr<const Panorama>& panorama) {
  if (panorama != panorama_) {
    sphere_.UploadMipmapped(panorama->picture, GL_CLAMP_TO_EDGE);
    reflections_.UploadMipmapped(panorama->reflections, GL_CLAMP_TO_EDGE);
    panorama_ = panorama;
  }
  return reflections_;
}

void Composition::DrawBackdrop(gl::Device& device, const Shot& shot, const RealLayer& real,
                               const std::optional<Defocus>& defocus) {
  ReflectionsOf(shot.light.panorama);
  device.Begin({.colours = {&backdrop_}, .size = shot.view.size});
  gl::Program& program = device.UseOnPixels("backdrop.frag", real.Defines());
  real.SetShadows(program, shot);
  program.Set("panorama", sphere_).Set("panorama_height", panorama_->height_m);
  device.Fill();
  if (defocus) defocus->BlurBackdrop(device, shot.view.size, backdrop_, blurred_);
  background_ = defocus ? &blurred_ : &backdrop_;
}

Keyed Composition::Draw(gl::Device& device, const Shot& shot, const RealLayer& real, const Parts& parts) {
  const cv::Rect area = parts.changed->Bounds();
  const std::vector<cv::Rect> rectangles = parts.changed->Rectangles();
  picture_.Reserve(shot.view.size);
  if (!parts.plain.empty()) {
    cv::Mat4b rgba;
    cv::cvtColor(parts.plain(area), rgba, cv::COLOR_BGR2RGBA);
    picture_.Upload(rgba, area.tl());
  }
  gl::Target target{.colours = {&composite_}, .size = shot.view.size, .area = area};
  if (parts.with_layers) target.colours = {&composite_, &fill_, &shadow_};
  device.Begin(target);
  if (parts.with_layers) {
    gl::Device::ClearColour(1, Eigen::Vector4f::Zero());
    gl::Device::ClearColour(2, Eigen::Vector4f::Ones());
  }
  const std::string defines =
      (shot.picture.empty() ? "BACKDROP" : real.Defines()) + (parts.with_layers ? " LAYERS" : "");
  for (const auto& [tiles, more_defines] :
       {std::pair{*parts.covered, " MODELS"}, {parts.changed->Without(*parts.covered), ""}}) {
    if (tiles.Bounds().empty()) continue;
    gl::Program& program = device.UseOnPixels("compose.frag", defines + more_defines);
    real.SetShadows(program, shot);
    camera_.Set(program, shot, parts.look);
    program.Set("picture", picture_).Set("layer", *parts.models);
    if (shot.picture.empty()) program.Set("backdrop", *background_);
    device.Fill(tiles.Rectangles());
  }

  Keyed keyed{.composite = shot.picture.empty() ? cv::Mat3b(shot.view.size) : shot.picture.clone()};
  const cv::Mat pixels = gl::Device::Read(area);
  for (const cv::Rect& part : rectangles)
    cv::cvtColor(pixels(part - area.tl()), keyed.composite(part), cv::COLOR_RGBA2BGR);
  if (parts.with_layers)
    keyed.layers = {area, gl::Device::Read(area, CV_16U, 1), gl::Device::Read(area, CV_16U, 2)};
  return keyed;
}

}  // namespace gnomon::render
