#pragma once

#include <string_view>
#include <vector>

#include "estimation/estimate.h"

namespace gnomon {

struct SceneState;

/// One cause of error, with its standard deviations.
struct Doubt {
  float shadow_log = 0;
  float strength_log = 0;
  std::string_view remedy{};  ///< A sentence that names it, and how to remove it.
};

/// The independent causes of error in a scene's light.
std::vector<Doubt> DoubtsOf(const SceneState& scene);

/// Widens an estimate's error bars by the doubts, and sets its confidence by them. If they make the bars
/// wide, it warns of the largest.
void AddDoubts(const std::vector<Doubt>& doubts, Estimate& estimate);

}  // namespace gnomon
