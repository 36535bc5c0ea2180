#pragma once

#include <filesystem>

#include "render/planes/prepared_model.h"

namespace gnomon::render {

/// The file in `folder` for all that decides a model's planes and basis images.
std::filesystem::path CacheFileFor(const std::filesystem::path& folder, const Model& model, int sky_lights);

/// Reads the mesh, atlas and basis images. Returns false, and changes nothing, if the file is missing or
/// damaged.
bool ReadCache(const std::filesystem::path& file, PreparedModel& prepared);

/// Writes them atomically, and drops the files that were used longest ago once the folder holds over 2 GiB.
/// A failure is only logged.
void WriteCache(const std::filesystem::path& file, const PreparedModel& prepared);

}  // namespace gnomon::render
