#pragma once

#include "render/composite_options.h"
#include "render/view.h"

namespace gnomon::render {

/// The camera that looks at a panorama's models.
struct CameraOptions {
  cv::Size size{1280, 720};
  float focal_length_mm = 35;
  float sensor_width_mm = Lens().sensor_width_mm;
  double heading_deg = 0;
  double pitch_deg = -10;
};

/// A camera that circles a point, and stays above the ground.
class Orbit {
 public:
  /// Starts where all of `bounds` is in view.
  Orbit(const CameraOptions& options, const Eigen::AlignedBox3f& bounds);

  void Turn(double heading_deg, double pitch_deg);
  void Zoom(float factor);
  View view() const;

  CameraOptions camera;

 private:
  float FocalPx() const {
    return camera.focal_length_mm / camera.sensor_width_mm * static_cast<float>(camera.size.width);
  }

  Eigen::Vector3f target_;
  float radius_;
  float distance_;
};

}  // namespace gnomon::render
