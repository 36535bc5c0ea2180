#pragma once

#include "render/passes/sun_shadows.h"
#include "render/passes/tiles.h"
#include "render/stage.h"

namespace gnomon::render {

/// What the models do to the real pixels.
class RealLayer {
 public:
  /// Takes the real surfaces within `area`, to which all the shadows below are confined.
  void UploadReceivers(const Shot& shot, const RealScene& scene, const cv::Rect& area);
  void UploadNearness(const RealScene& scene);
  void UploadOccluders(const Shot& shot, const RealScene& scene);

  /// Writes the scene within `area` to a depth buffer, for shadow volumes to fall on.
  Receiving DrawDepth(gl::Device& device, const Shot& shot, const cv::Rect& area);

  /// `tiles` has one entry for each actor.
  void DrawSky(gl::Device& device, const Shot& shot, std::span<Actor* const> actors,
               std::span<const SkyShadowTiles> tiles);

  /// The stand-ins' shadows are in the picture already; they only tell where the models have no sun to take.
  void DrawSun(gl::Device& device, const Shot& shot, std::span<Actor* const> actors,
               std::span<Actor* const> stand_ins, float blur_px);

  void DrawSpot(gl::Device& device, const Shot& shot, const std::optional<SpotLight>& spot,
                std::span<Actor* const> actors);

  /// Sets the uniforms of real.glsl.
  void SetScene(gl::Program& program, const Shot& shot) const;

  /// Sets those of relight.glsl too, and gives the macros that it needs.
  void SetShadows(gl::Program& program, const Shot& shot) const;
  std::string Defines() const;

  float shadow_density = 1;  ///< As in Stage.
  Rgb gain = Rgb::Ones();    ///< Of all the light, since the models and their sky shadows were drawn.

 private:
  cv::Rect area_;
  gl::Texture things_{GL_R32F};
  gl::Texture occluders_{GL_RGBA32F};
  gl::Texture receivers_{GL_RGBA8_SNORM};
  gl::Texture depth_{GL_DEPTH32F_STENCIL8};
  gl::Texture sky_kept_{GL_RGBA16F};
  std::optional<SpotLight> spot_;
  gl::Texture spot_kept_{GL_R8, GL_LINEAR};
  AmbientCube ambient_;
  SunShadows sun_shadows_;
  const gl::Texture* sun_kept_ = nullptr;  ///< Null if no sun shadow is in view.
  SunShadows stand_in_shadows_;
  const gl::Texture* past_stand_ins_ = nullptr;
};

}  // namespace gnomon::render
