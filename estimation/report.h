#pragma once

#include "estimation/estimator.h"
#include "estimation/scene_state.h"

// What the estimator tells the outside about a scene.

namespace gnomon {

/// Fills in what does not depend on the present picture: the sun's direction, and the pose of a frame with
/// this warp.
void DescribePlace(const SceneState& scene, const Warp& warp, Estimate& estimate);

/// Fills in status, light and uncertainty.
void DescribeLight(const SceneState& scene, Estimate& estimate);

/// Nothing while the light is unknown.
std::optional<SunAndSky> SunAndSkyOf(const SceneState& scene);

// These need the frame's labelling, and are aligned with the frame as it was captured.
cv::Mat1b ShadowMaskOf(const FrameContext& context);
SceneMaps MapsOf(const SceneState& scene, const FrameContext& context);
Inspection InspectionOf(const SceneState& scene, const FrameContext& context);

}  // namespace gnomon
