#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace gnomon::render {

inline constexpr int kMaxAntialias = 4;

/// How blended materials are drawn. Neither depends on the order of models or triangles.
enum class Transparency {
  kSorted,      ///< Exact. A frame with more layers than the fragment buffer holds falls back on the other.
  kScreenDoor,  ///< Faster, and grainy: a surface covers its share of the samples.
};

/// A thin lens. Its focal length follows from the view's and the sensor's width.
struct Lens {
  float f_number = 2.8F;
  float sensor_width_mm = 36;
  std::optional<float> focus_m = {};  ///< Along the camera's axis. Default: at the first model in view.
};

struct CompositeOptions {
  int antialias = 2;  ///< Samples along each side of a pixel of a model, 1 to `kMaxAntialias`.
  Transparency transparency = Transparency::kSorted;
  /// Blurs the models and a panorama by their depth. A real picture has its own blur. Default: all is sharp.
  std::optional<Lens> lens = {};
  /// Called after each pass, with its name, once OpenGL has finished it. For benchmarks.
  std::function<void(std::string_view)> after_pass = {};
};

}  // namespace gnomon::render
