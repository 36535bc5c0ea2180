#pragma once

#include "estimation/geometry/camera_solver.h"
#include "estimation/geometry/robust_fit.h"

// What each kind of evidence says about a single camera.

namespace gnomon {

/// The places of the unknowns in Parameters. The horizon stands in for the pitch, since the figures' sizes
/// then bear on it alone, whatever the lens.
enum Unknown {
  kFocalLog,  ///< In diagonals of the picture.
  kHorizon,   ///< The pitch that would put the horizon where it is under a focal length of one diagonal.
  kRoll,
  kHeightLog,
  kShadowX,  ///< The sun's shadow for each unit of height, in the ground's frame.
  kShadowY,
};

/// One choice of the parameters, with what the rig states in their place.
struct TrialCamera {
  TrialCamera(const CameraEvidence& evidence, const Parameters& parameters);

  Intrinsics intrinsics;
  Pose pose;
  GroundCamera view;
  Eigen::Vector2f shadow;
};

/// The parameters of a usual camera with this pitch.
Parameters UsualParameters(const CameraEvidence& evidence, double pitch_deg);

/// All evidence that needs no interpretation: a usual camera, known lengths, and the figures.
void AddPlainResiduals(const CameraEvidence& evidence, const Parameters& parameters,
                       std::vector<Residual>& residuals);

/// Something that may be true of the scene, or not.
struct Claim {
  enum class Kind {
    kUpright,    ///< The edges of vanishing point `first` are.
    kLevel,      ///< They are level.
    kSquare,     ///< They are at right angles to those of `second`.
    kSkyline,    ///< What looks like sky is.
    kElevation,  ///< The sun stands as high as the clock says.
    kAzimuth,    ///< It stands where the clock and the stated heading say.
  };

  Kind kind;
  std::size_t first = 0;
  std::size_t second = 0;
};

/// Returns the log-odds of the claim if its residuals are 0.
double AddClaimResiduals(const CameraEvidence& evidence, const TrialCamera& camera, const Claim& claim,
                         std::vector<Residual>& residuals);

}  // namespace gnomon
