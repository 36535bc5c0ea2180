#pragma once

#include "render/composite_options.h"
#include "render/passes/cast.h"

namespace gnomon::render {

/// Where the models, the sun and the camera were when a frame was drawn. As far as the next frame has the
/// same arrangement, the passes' textures still hold.
class Arrangement {
 public:
  Arrangement(const Shot& shot, const Cast& cast, const CompositeOptions& options, float blur_px);

  /// Whether the same models stand in the same poses under the same sun.
  bool HasStageOf(const Arrangement& other) const;
  /// Whether they are also seen the same way.
  bool HasPictureOf(const Arrangement& other) const;
  /// Its own view if `wanted` differs from that by less than anyone could see, and otherwise `wanted`.
  View ViewFor(const View& wanted) const;

 private:
  struct Placed {
    std::shared_ptr<const PreparedModel> model;
    const Actor* actor;
    Eigen::Matrix4f world_from_model;
    std::optional<double> pose_time_s;
    float brightness;
    bool is_stand_in;
    bool is_in_view;

    bool operator==(const Placed&) const = default;
  };

  std::vector<Placed> actors_;
  Eigen::Vector3f sun_in_world_;  ///< Zero without a sun.
  Eigen::Vector3f ground_normal_;
  View view_;
  bool has_depth_;
  int antialias_;
  Transparency transparency_;
  float blur_px_;
};

}  // namespace gnomon::render
