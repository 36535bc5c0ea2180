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

void Composition::SetBackground(gl::Device& device, const Shot& shot, const RealLayer& real,
                                const cv::Rect& area, const std::optional<Defocus>& defocus) {
  area_ = area;
  if (!shot.picture.empty()) {
    cv::Mat4b rgba;
    cv::cvtColor(shot.picture(area), rgba, cv::COLOR_BGR2RGBA);
    picture_.Reserve(shot.view.size);
    picture_.Upload(rgba, area.tl());
    background_ = &picture_;
    return;
  }
  ReflectionsOf(shot.light.panorama);
  device.Begin({.colours = {&backdrop_}, .size = shot.view.size});
  gl::Program& program = device.UseOnPixels("backdrop.frag", real.Defines());
  real.SetShadows(program, shot);
  program.Set("panorama", sphere_).Set("panorama_height", panorama_->height_m);
  device.Fill();
  if (defocus) defocus->BlurBackdrop(device, shot.view.size, backdrop_, blurred_);
  background_ = defocus ? &blurred_ : &backdrop_;
}

cv::Mat3b Composition::Draw(gl::Device& device, const Shot& shot, const RealLayer& real,
                            std::span<const cv::Rect> parts, const gl::Texture& layer, bool with_models,
                            cv::Mat1b* coverage) {
  device.Begin({.colours = {&composite_}, .size = shot.view.size, .area = area_});
  const std::string defines =
      (shot.picture.empty() ? "BACKDROP" : real.Defines()) + (shot.response == Response() ? " SRGB" : "");
  gl::Program& program = device.UseOnPixels("compose.frag", defines);
  real.SetShadows(program, shot);
  program.Set("background", *background_)
      .Set("layer", layer)
      .Set("layer_share", with_models ? 1.0F : 0.0F)
      .Set("gamma", shot.response.gamma);
  device.Fill(parts);
  const cv::Mat4b pixels = gl::Device::Read(area_);

  cv::Mat3b picture = shot.picture.empty() ? cv::Mat3b(shot.view.size) : shot.picture.clone();
  for (const cv::Rect& whole_part : parts) {
    const cv::Rect part = whole_part & area_;
    if (part.empty()) continue;
    cv::cvtColor(pixels(part - area_.tl()), picture(part), cv::COLOR_RGBA2BGR);
    if (coverage != nullptr) cv::extractChannel(pixels(part - area_.tl()), (*coverage)(part), 3);
  }
  return picture;
}

}  // namespace gnomon::render
