#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "render/model/model.h"

namespace gnomon::render {

inline constexpr std::uintmax_t kMaxModelFileBytes = 512U << 20U;
inline constexpr std::size_t kMaxModelTriangles = 2'000'000;
inline constexpr int kMaxTextureSide = 8192;
inline constexpr std::size_t kMaxModelTexturePixels = 512U << 20U;

/// What a file leaves unsaid about its size and posture.
struct ModelOptions {
  std::optional<float> unit_m = {};    ///< The length of one unit, for a file that states none.
  std::optional<float> height_m = {};  ///< Scales the model to this height, whatever its unit.
  bool z_up = false;                   ///< The file has z up, as CAD programs save it, rather than y.
  bool stand = false;                  ///< Moves the origin to the middle of the model's base.
  std::string animation = {};          ///< The clip to play; see Animation::Of.

  bool operator==(const ModelOptions&) const = default;
};

/// Applies the unit, the height and `stand`. Throws if the size that results is absurd.
void Resize(const ModelOptions& options, Model& model);

/// Reads any format that assimp knows, upright and in metres. Throws an error that names the file and the
/// cause. A texture that cannot be read is logged and left out.
Model LoadModel(const std::filesystem::path& file, const ModelOptions& options = {});

}  // namespace gnomon::render
