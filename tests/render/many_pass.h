#pragma once

#include "render/compositor.h"

namespace gnomon::render {

/// The shadowing planes against a reference that draws a shadow volume for each ray of each light.
struct SkyShadowComparison {
  double brightness_error = 0;  ///< Mean over the shadowed ground, relative to the reference's brightness.
  double shadow_error = 0;      ///< The same difference, relative to the mean depth of the shadow.
  int reference_passes = 0;
  double reference_ms = 0;  ///< Of those passes alone: finding silhouettes and summing are left out.
};

/// Compares them for a black `model` at the origin, on the open ground of a shot without sun. "Shadowed" is
/// where the reference takes at least 5 % of the light.
SkyShadowComparison CompareWithManyPasses(const Shot& shot,
                                          const std::shared_ptr<const PreparedModel>& model);

}  // namespace gnomon::render
