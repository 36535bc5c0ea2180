#pragma once

#include "estimation/scene_state.h"

// The stages of the method, in their order. Each reads the scene as the stages before it and the last frame
// have left it, and adds to the frame's context. All feedback goes through the scene.

namespace gnomon {

class Segmenter;

// For every frame.

/// Moves the scene's clocks on, and undoes the frame's sway.
void Stabilize(SceneState& scene, FrameContext& context);
/// Matches the exposure, finds what has changed, and scales the light with the picture.
void CompareWithBackground(SceneState& scene, FrameContext& context);

// For up to ten frames a second.

/// Part of the next stage. Returns whether the camera has changed.
bool SolveSingleCamera(SceneState& scene);
/// Fits the ground or solves the single camera, and renews some rows of normals and of where still things
/// hide the sun.
void SurveyGeometry(SceneState& scene, const FrameContext& context);
/// Finds movers and their shadows: by geometry if there is any, and else by the segmenter. It changes nothing
/// in the scene, so it can also be run for the maps of a frame that is not analysed.
void LabelPixels(const SceneState& scene, FrameContext& context, Segmenter& segmenter);
/// Follows a single camera's people and vehicles, which tell of its pose and of the sun.
void FollowFigures(SceneState& scene, FrameContext& context);
/// Checks the sun's direction against the shadows.
void LocateSun(SceneState& scene, FrameContext& context);
/// Follows the light by the still scene: sunlit ground, shade and sky.
void TrackLight(SceneState& scene, FrameContext& context);
/// Decides whether the sun shines, and takes the shadows' votes or their absence.
void MeasureShadows(SceneState& scene, const FrameContext& context);
/// Infers the tone curve and the glare, as far as the rig leaves them open.
void InferCamera(SceneState& scene, const FrameContext& context);
/// Judges some rows of the ground again: sunlit, shaded or odd.
void ReviewAlbedos(SceneState& scene, const FrameContext& context);
/// Fixes what shadows cannot tell, the light's strength and colour: by priors, walls and a grey card.
void MeasureScale(SceneState& scene, const FrameContext& context);
/// Reads the light from the edges of still shadows, now and then, where movers have not shown it. Returns
/// whether it has.
bool MeasureStillShadows(SceneState& scene);
/// Takes in what has come to stay.
void UpdateBackground(SceneState& scene, const FrameContext& context);

}  // namespace gnomon
