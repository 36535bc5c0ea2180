#pragma once

#include <opencv2/core/mat.hpp>

#include "camera/rig.h"
#include "simulation/demo/ambient_light.h"

namespace gnomon::demo {

/// One pinhole camera in the world.
struct Eye {
  Vec3 position;
  Eigen::Matrix3f world_from_camera;
  Intrinsics intrinsics;
  cv::Size size;

  /// The step, in the world, that adds one metre of depth along a pixel's ray.
  Vec3 StepThrough(float x, float y) const {
    return world_from_camera * Vec3(static_cast<float>((x - intrinsics.cx) / intrinsics.fx),
                                    static_cast<float>((y - intrinsics.cy) / intrinsics.fy), 1);
  }
  Vec3 InCamera(const Vec3& point) const { return world_from_camera.transpose() * (point - position); }
  cv::Point2f Project(const Vec3& point) const;
  /// The pixels on which a box can show.
  cv::Rect Covering(const Box& box) const;
  float PixelSizeAt(float depth_m) const { return depth_m / static_cast<float>(intrinsics.fx); }
};

/// What an eye sees before any sensor does.
struct RadianceLayers {
  cv::Mat3f radiance;       ///< Red, green, blue.
  cv::Mat1f depth;          ///< Metres along the optical axis; infinite in the sky.
  cv::Mat1b sunlit;         ///< Share of the sun's disc that reaches the surface, 0..255.
  cv::Mat1b movers;         ///< 255 on walkers.
  cv::Mat1b moving_shadow;  ///< 255 where walkers hide more than half of the sun from the still scene.
};

inline Eigen::Map<Rgb> RgbAt(cv::Mat3f& picture, cv::Point pixel) {
  return Eigen::Map<Rgb>(picture(pixel).val);
}

template <typename Visit>
void ForEachPixel(const cv::Rect& pixels, const Visit& visit) {
  for (int y = pixels.y; y < pixels.y + pixels.height; ++y) {
    for (int x = pixels.x; x < pixels.x + pixels.width; ++x) visit(cv::Point(x, y));
  }
}

/// The still scene through one eye.
class StillView {
 public:
  static constexpr int kTileSide = 8;

  struct Surface {
    Vec3 point;
    int face;  ///< kNoFace in the sky, where the rest means nothing.
    float pixel_size_m;
  };

  /// A block of pixels and a sphere around what they show, by which to skip what cannot shade them.
  struct Tile {
    cv::Rect pixels;
    Vec3 centre;
    float radius;
  };

  StillView(const Street& street, const Eye& eye);

  void Light(const Weather& weather, const AmbientLight& ambient);

  const Eye& eye() const { return eye_; }
  std::span<const Tile> tiles() const { return tiles_; }

  int FaceAt(cv::Point pixel) const { return faces_(pixel); }
  Surface SurfaceAt(cv::Point pixel) const {
    const float depth = layers_.depth(pixel);
    const Vec3 step = corner_step_ + static_cast<float>(pixel.x) * step_per_column_ +
                      static_cast<float>(pixel.y) * step_per_row_;
    return {eye_.position + depth * step, faces_(pixel), eye_.PixelSizeAt(depth)};
  }

  // These follow the weather that Light was last given.

  const RadianceLayers& layers() const { return layers_; }
  Rgb AlbedoAt(cv::Point pixel) const { return Rgb(albedos_(pixel).val); }
  float Visibility(size_t lamp, cv::Point pixel) const {
    return static_cast<float>(visibility_[lamp](pixel)) / 255;
  }
  /// Mean green albedo of the sunlit ground within 20 m, or of all of that ground when none is sunlit.
  float GroundAlbedo() const { return ground_albedo_; }

 private:
  /// A pixel that a share of another face covers, and a neighbour that shows that face.
  struct Edge {
    cv::Point pixel;
    cv::Point neighbour;
    float share;
  };

  void CastTile(const cv::Rect& pixels, std::span<const int> boxes);
  void PaintPixel(cv::Point pixel);
  void FindEdges();
  void UpdateAlbedos();
  void UpdateVisibility(size_t lamp);
  Rgb Shade(cv::Point pixel, const AmbientLight& ambient) const;
  float MeasureGroundAlbedo() const;

  const Street& street_;
  Eye eye_;
  Vec3 corner_step_;
  Vec3 step_per_column_;
  Vec3 step_per_row_;

  cv::Mat1b faces_;
  cv::Mat3f dry_albedos_;
  cv::Mat1b wetting_order_;  ///< 1..255 on paving, 0 elsewhere.
  std::vector<Tile> tiles_;
  std::vector<Edge> edges_;

  Weather weather_;
  cv::Mat3f albedos_;
  std::array<cv::Mat1b, kLampCount> visibility_;
  std::array<std::optional<Vec3>, kLampCount> visibility_made_for_;
  RadianceLayers layers_;
  float ground_albedo_ = 0;
};

/// The least half-width of a shadow's edge, measured across the beam, that the pixels can show.
inline float ShadowBlur(float pixel_size_m, float light_cosine) {
  return pixel_size_m * std::max(light_cosine, 0.05F);
}

}  // namespace gnomon::demo
