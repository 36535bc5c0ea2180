#pragma once

#include <string>

#include "service/cli/analysis/known.h"

namespace gnomon::analysis {

enum class Engine { kThreeJs, kFilament, kUnity, kUnreal };

/// JSON with the sun and the ambient harmonics, in the engine's axes, signs and scale. Unreal gets no
/// harmonics, since its sky light takes a panorama.
std::string LightForEngine(const Environment& environment, Engine engine);

/// A glTF 2.0 scene (x east, y up, -z north) with the sun, and with the camera if its lens and pose are
/// known.
std::string GltfScene(const Environment& environment, const Rig& rig, const PartialPose& pose);

}  // namespace gnomon::analysis
