#pragma once

#include <filesystem>

#include "render/model/model.h"

struct aiScene;

namespace gnomon::render {

/// The scene's materials as metallic-roughness ones. Texture files are looked for beside `model_file`.
std::vector<Material> ImportMaterials(const aiScene& scene, const std::filesystem::path& model_file);

}  // namespace gnomon::render
