#pragma once

#include "render/shot.h"
#include "render/stage.h"

namespace gnomon::render {

enum class DebugView { kNone, kPlanes, kBasisImages, kVolumes, kRealDepth };

inline constexpr std::array kDebugViewNames = {"Composite", "Shadowing planes", "Basis images",
                                               "Shadow volumes", "Real depth"};

/// Draws a debug view over the composite, or in its place. The basis images are those of model `selected`.
void DrawDebugView(DebugView which, const Shot& shot, const Stage& stage, const PreparedModel& selected,
                   cv::Mat3b& composite);

}  // namespace gnomon::render
