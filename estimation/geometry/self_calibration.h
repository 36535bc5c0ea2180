#pragma once

#include "estimation/background/background.h"
#include "estimation/geometry/camera_solver.h"

namespace gnomon {

/// Gathers the evidence on a single camera, and solves it again as that grows: often at first, and then only
/// if a whole new set of tracks gives a surer answer.
class SelfCalibration {
 public:
  explicit SelfCalibration(const Rig& rig);

  /// The camera, if it has been solved anew.
  std::optional<SolvedCamera> Update(const Background& background, const FigureTracks& tracks,
                                     const std::optional<SkyAngles>& sun, Seconds age);

  /// Takes up a camera that was solved before. It stands until the scene gives a surer one.
  void Recall(const SolvedCamera& camera);

  /// Takes the focal length that a turn of the camera has shown.
  void ObserveFocal(double focal_px, double deviation_log);

  /// Moves on to another view, in which the rig's pose and the camera as last solved have become these.
  void Turn(const cv::Matx33d& new_from_old, const PartialPose& stated,
            const std::optional<SolvedCamera>& solved);

 private:
  CameraEvidence evidence_;
  cv::Mat1b ignore_;
  Seconds lines_due_{};
  bool has_news_ = true;
  std::size_t solved_figures_ = 0;  ///< How many had been kept when it was last solved.
  Seconds solved_at_{};
  double trust_due_ = 0;
  std::optional<SolvedCamera> established_;
};

}  // namespace gnomon
