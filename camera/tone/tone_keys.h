#pragma once

#include "base/settings.h"
#include "camera/rig_file.h"

namespace gnomon {

/// Reads what a rig's section `camera` says of the tone curve, the black level, glare and vignetting.
void ReadToneKeys(const Settings& camera, RigFile& result);

/// The lines for that section which give a rig's back exactly. What is unknown has none.
std::string ToneKeysText(const Rig& rig);

}  // namespace gnomon
