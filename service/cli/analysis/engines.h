#pragma once

#include <string>

#include "service/engines/engine.h"
#include "service/engines/known.h"

namespace gnomon::analysis {

/// JSON with the sun, the sky and the ambient harmonics, in the engine's axes, signs and scale.
std::string LightForEngine(const Environment& environment, Engine engine);

/// A glTF 2.0 scene (x east, y up, -z north) with the sun, and with the camera if its lens and pose are
/// known.
std::string GltfScene(const Environment& environment, const Rig& rig, const PartialPose& pose);

}  // namespace gnomon::analysis
