#pragma once

#include <map>

#include "render/gl/device.h"
#include "render/planes/prepared_model.h"
#include "render/planes/weights.h"
#include "render/shot.h"
#include "render/stage.h"

namespace gnomon::render {

/// A prepared model in OpenGL's memory, shared by all the places where it stands unless it is animated.
class GpuModel {
 public:
  explicit GpuModel(std::shared_ptr<const PreparedModel> prepared_model);

  /// Sets the uniforms of material.glsl and draws. `program` was compiled with `DefinesOf(batch)`.
  void Draw(const Batch& batch, gl::Program& program) const;
  void DrawBare(const Batch& batch) const {
    mesh_.Draw(3 * std::size_t{batch.first}, 3 * std::size_t{batch.count});
  }

  /// Takes the model's vertices, at rest or in a pose.
  void SetVertices(std::span<const Vertex> posed);

  std::string DefinesOf(const Batch& batch) const;
  const Material& MaterialOf(const Batch& batch) const { return prepared->mesh.materials[batch.material]; }

  std::shared_ptr<const PreparedModel> prepared;
  gl::Texture ground_basis{GL_RGBA8};
  gl::Texture object_basis{GL_RGBA8};
  gl::Texture receiver_positions{GL_RGBA32F};
  gl::Texture receiver_normals{GL_RGBA32F};

 private:
  gl::Mesh mesh_;
  std::map<const std::uint8_t*, gl::Texture> colour_textures_;  ///< By the address of their pixels.
  std::map<const std::uint8_t*, gl::Texture> data_textures_;
};

/// A model's shadow volume for one light. It is rebuilt only when that light has moved.
class ShadowVolume {
 public:
  explicit ShadowVolume(const ShadowCaster& caster);

  void Aim(const Eigen::Vector4f& light_in_model);

  /// The caster's points have moved.
  void Forget() { light_in_model_.setZero(); }
  void Draw(bool with_far_cap) const;

 private:
  const ShadowCaster* caster_;
  gl::Mesh mesh_;
  Eigen::Vector4f light_in_model_ = Eigen::Vector4f::Zero();
  std::size_t triangles_ = 0;
  std::size_t without_far_cap_ = 0;
};

/// A model as the sun sees it. It is drawn anew only when the model has turned or the sun has moved.
struct SunMap {
  Eigen::Vector3f sun_in_model = Eigen::Vector3f::Zero();
  Eigen::Affine3f sun_from_model = Eigen::Affine3f::Identity();  ///< Into the unit cube, z towards the sun.
  gl::Texture depth{GL_DEPTH24_STENCIL8};                        ///< Of the nearest opaque surface.
  gl::Texture glass{GL_RGBA16F, GL_LINEAR};  ///< Red: the share that panes let through. Alpha: their depth.
  bool has_glass = false;
};

/// One model at one place, with the light on it in the present frame.
struct Actor {
  explicit Actor(std::shared_ptr<GpuModel> gpu_model);
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

  /// Takes up a place and, if it is animated, a pose.
  void Place(const StagedModel& staged, const Eigen::Vector3f& ground_normal);

  const PreparedModel& model() const { return *gpu->prepared; }
  float scale() const { return world_from_model.linear().col(0).norm(); }
  float size() const { return scale() * bounds.diagonal().norm(); }
  Eigen::Vector3f centre() const { return world_from_model * bounds.center(); }
  Eigen::Affine3f sun_from_world() const { return sun_map.sun_from_model * world_from_model.inverse(); }

  /// The model's frame, brought down to the ground.
  Eigen::Affine3f world_from_plane() const { return Eigen::Translation3f(0, 0, -lift_m) * world_from_model; }
  /// Of its top above the ground, in the model's units.
  float height() const { return bounds.max().z() + lift_m / scale(); }

  bool is_animated() const { return model().mesh.animation != nullptr; }
  bool is_cut() const { return !model().mesh.cut.empty(); }
  bool is_excavation() const { return model().mesh.cut.IsExcavation(); }
  /// Any other casts the sun's shadow by its map.
  bool has_sun_volume() const { return model().caster.closed() && !is_animated() && !is_cut(); }

  /// The centres and radii of its sky balls, in the world.
  std::vector<Eigen::Vector4f> Balls() const;

  std::shared_ptr<GpuModel> gpu;
  bool is_stand_in = false;
  Eigen::Affine3f world_from_model = Eigen::Affine3f::Identity();
  float lift_m = 0;
  float lowest_receiver_m = 0;  ///< How far below the ground its shadows must reach.
  float brightness = 1;

  // In its present pose.
  Eigen::AlignedBox3f bounds;
  GroundShadowingPlane ground;
  std::optional<double> pose_time_s;
  std::vector<Eigen::Vector3f> points;
  std::optional<ShadowCaster> posed_caster;

  /// Of a cut, for each sample of `cut_view`; see cut_resolve.frag.glsl.
  gl::Texture cut_surface{GL_RG32F};
  View cut_view;

  // The pixels that it may change.
  cv::Rect body_area;
  cv::Rect sky_shadow_area;
  cv::Rect sun_shadow_area;

  ShadowVolume sun_volume;
  ShadowVolume spot_volume;
  SunMap sun_map;
  /// The share that the real scene lets through, as `sun_map` sees it.
  gl::Texture real_sun{GL_RG8, GL_LINEAR};

  gl::Texture surroundings{GL_RGBA16F};
  const gl::Texture* reflections = &surroundings;  ///< Or a sharper picture of them.
  gl::Texture irradiance_map{GL_RGBA32F, GL_LINEAR};
  DomeWeights weights;
  gl::Buffer lights;
  /// On the ground plane: ambient light with it over without.
  gl::Texture ground_sky{GL_RGBA16F, GL_LINEAR};
  gl::Texture ground_all{GL_RGBA8, GL_LINEAR};  ///< The same for all light, halved.
  gl::Texture atlas{GL_RGBA16F, GL_LINEAR};     ///< Ambient irradiance on it, and the share that is open.
};

}  // namespace gnomon::render
