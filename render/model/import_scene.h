#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

struct aiScene;

namespace gnomon::render {

/// A model file as assimp reads it, in triangles and in the metres that the file states. Throws with the
/// cause if it is damaged or over a limit, or if assimp would leave faces out.
std::shared_ptr<const aiScene> ImportScene(const std::filesystem::path& file);

/// Whether the name of the importer that read the scene holds `importer_name`.
bool IsFormat(const aiScene& scene, std::string_view importer_name);

}  // namespace gnomon::render
