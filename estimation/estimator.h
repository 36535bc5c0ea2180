#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "camera/camera_model.h"
#include "estimation/estimate.h"
#include "estimation/geometry/solved_camera.h"

namespace gnomon {

/// What a compositor needs beyond the picture and the light. Each map is aligned with the latest frame.
struct SceneMaps {
  DisparityMap still_disparity;  ///< Of the scene without movers, averaged over time. Empty without depth.
  cv::Mat1b sunlit;              ///< Share of the sun that reaches each pixel now, 0..255; still shadows too.
  cv::Mat1b movers;              ///< 255 on things that move, with the picture's sharp edges.
  /// Unit normal of the ground plane, which passes through the world's origin.
  Eigen::Vector3f ground_normal_in_world = Eigen::Vector3f::UnitZ();
  CameraModel camera{};  ///< As stated, measured or inferred so far. The light is in its linear units.
  std::optional<Intrinsics> intrinsics{};  ///< As stated, or solved so far.
};

/// Votes for one channel of one light, in bins that are evenly spaced in the logarithm of irradiance.
struct VoteHistogram {
  float lowest = 0;   ///< Irradiance at the first bin's lower edge.
  float highest = 0;  ///< Irradiance at the last bin's upper edge.
  std::vector<float> weights;
};

/// The stages of the latest estimate, for people to look at.
struct Inspection {
  cv::Mat3f normals;                       ///< East, north, up; zero where unknown. Empty without depth.
  cv::Mat1b candidates;                    ///< 255 where the picture darkened and the depth did not change.
  cv::Mat1b shadows;                       ///< 255 on the candidates that were accepted.
  std::array<VoteHistogram, 3> sun_votes;  ///< Red, green, blue.
  std::array<VoteHistogram, 3> sky_votes;
};

/// What is worth keeping over a restart.
struct LearnedScene {
  PartialPose pose;
  cv::Mat3b picture;        ///< The still scene, encoded by the rig's response.
  DisparityMap disparity;   ///< Of the still scene. Empty without depth.
  SkyAngles sun_direction;  ///< When `picture` was lit.
  SunAndSky light;          ///< In the units of `picture`; together they hold the albedos.
  SkyShape sky_shape;
  std::optional<SolvedCamera> camera{};  ///< Of a single camera that has solved itself.
  /// Of the view with which the scene began, if the camera has turned since. The rig's pose is about that
  /// one.
  std::optional<PartialPose> first_pose{};
};

/// Is told the name of each stage of the method as it ends, so that a benchmark can time them.
using StageListener = std::function<void(std::string_view stage)>;

/// Frames in, light out. It has no files, clocks or threads: the same frames give the same estimates.
///
///     Estimator estimator(rig);
///     for (const Frame& frame : frames) Publish(estimator.Process(frame));
class Estimator {
 public:
  explicit Estimator(const Rig& rig, StageListener on_stage_done = {});
  ~Estimator();

  /// Takes the next frame, with its disparity if the camera has depth. Time may repeat or jump.
  Estimate Process(const Frame& frame);

  /// Whether a frame of this moment needs a disparity of its own. Between analysed frames an earlier one will
  /// do, and ReplaceDisparity() makes the maps right after all.
  bool NeedsDisparity(const Moment& next) const;
  void ReplaceDisparity(const DisparityMap& of_latest_frame);

  /// The estimate to give while the source has no frames.
  Estimate ProcessOutage(const Moment& now, const std::string& cause);

  // Made on request, about the latest frame; the caller owns the pixels. Asking changes no later estimate,
  // but may label the frame, so only one thread may ask at a time.

  /// 255 where something that moves, or has just moved there, casts a shadow.
  cv::Mat1b ShadowMask() const;
  SceneMaps Maps() const;
  Inspection Inspect() const;

  /// As in the maps, without the cost of making those.
  CameraModel Camera() const;

  /// Nothing until the light has been measured.
  std::optional<LearnedScene> Learned() const;

  /// Takes up a saved scene in place of what has been learned, before `first_frame` is processed. Returns
  /// false, and changes nothing, if that frame shows another view.
  bool Resume(const LearnedScene& saved, const Frame& first_frame);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gnomon
