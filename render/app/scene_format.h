#pragma once

#include <array>

#include "render/app/scene.h"

// What the reader and the writer of scene files share.

namespace gnomon::render {

inline constexpr int kSceneFormat = 1;

/// By Primitive::Kind.
inline constexpr std::array<const char*, 4> kPrimitiveKeys = {"box", "plane", "cylinder", "sphere"};

inline constexpr std::array<std::pair<const char*, Role>, 3> kRoleKeys = {
    {{"models", Role::kModel}, {"excavations", Role::kExcavation}, {"stand_ins", Role::kStandIn}}};

inline constexpr std::array<std::pair<const char*, Operation>, 3> kOperationKeys = {
    {{"add", Operation::kAdd}, {"subtract", Operation::kSubtract}, {"intersect", Operation::kIntersect}}};

}  // namespace gnomon::render
