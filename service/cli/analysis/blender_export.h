#pragma once

#include "service/cli/input.h"

namespace gnomon::analysis {

/// Writes a scene with the camera, the sun and the sky keyed over the input's frames, which go into the new
/// folder NAME-frames beside it. A .blend is made by running Blender, and a .py is the script that makes one.
void ExportBlenderScene(const Input& input, const std::filesystem::path& file);

/// The text of blender_scene.py, by that name.
std::string_view ScriptText(std::string_view name);

}  // namespace gnomon::analysis
