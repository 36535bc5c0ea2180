#pragma once

#include "render/app/request.h"

namespace gnomon::render {

/// Writes one frame's fill and shadow into fill/ and shadow/ under `folder`, each atomically.
void WriteLayerFiles(const std::filesystem::path& folder, std::int64_t number, LayerFormat format,
                     const Keyed& keyed);

}  // namespace gnomon::render
