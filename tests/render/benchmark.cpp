// Times the renderer on a 640 x 480 street of boxes, with the built-in pawn and a 50,000-triangle model, and
// compares the shadowing planes with a many-pass reference. With a model file as its argument, it takes that
// model instead.

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "render/gl/headless_context.h"
#include "render/model/load_model.h"
#include "tests/render/many_pass.h"
#include "tests/render/shapes.h"
#include "tests/service/support/scratch.h"

namespace gnomon::render {
namespace {

constexpr int kFrames = 40;

/// Wall-clock time, and processor time over all threads.
struct Times {
  double wall_ms = 0;
  double cpu_ms = 0;
};

class Stopwatch {
 public:
  Times Lap() {
    const auto wall = std::exchange(wall_, std::chrono::steady_clock::now());
    const std::clock_t cpu = std::exchange(cpu_, std::clock());
    return {std::chrono::duration<double, std::milli>(wall_ - wall).count(),
            1e3 * static_cast<double>(cpu_ - cpu) / CLOCKS_PER_SEC};
  }

 private:
  std::chrono::steady_clock::time_point wall_ = std::chrono::steady_clock::now();
  std::clock_t cpu_ = std::clock();
};

void Report(std::string_view what, const Times& times, int repeats = 1) {
  fmt::print("  {:<40}{:9.1f} ms wall{:9.1f} ms CPU\n", what, times.wall_ms / repeats,
             times.cpu_ms / repeats);
}

/// A knobbly, closed figure 1.3 m tall, as an OFF file.
std::string DenseModelText() {
  constexpr int kSides = 224;
  Model model = Ball(1, 0, Matte(0), kSides);
  std::string text = fmt::format("OFF\n{} {} 0\n", model.vertices.size(), model.triangles.size());
  for (const Vertex& vertex : model.vertices) {
    const Eigen::Vector3f p = vertex.position * (1 + 0.25F * (7 * vertex.position.array()).sin().prod());
    text += fmt::format("{} {} {}\n", 0.4F * p.x(), 0.65F * (p.z() + 1), -0.4F * p.y());
  }
  for (const Triangle& triangle : model.triangles)
    text += fmt::format("3 {} {} {}\n", triangle[0], triangle[1], triangle[2]);
  return text;
}

Shot StreetShot() {
  Shot shot = OpenGround({0, 0, 2.5F}, {0, 9, 0}, {.sun = {5, 4.5F, 4}, .sky = {0.4F, 0.6F, 0.9F}}, {110, 35},
                         {640, 480});
  using Corner = Eigen::Vector3f;
  AddRealBoxes({{Corner(-9, 18, 0), Corner(4, 19, 6)}, {Corner(-2.2F, 6, 0), Corner(-1.2F, 7, 1)}}, shot);
  const cv::Mat still = shot.still_disparity;
  const cv::Mat1b everything = AddRealBoxes({{Corner(-9, 18, 0), Corner(4, 19, 6)},
                                             {Corner(-2.2F, 6, 0), Corner(-1.2F, 7, 1)},
                                             {Corner(1.6F, 5, 0), Corner(2, 5.2F, 1.8F)}},
                                            shot);
  shot.still_disparity = still;
  shot.movers = shot.disparity > still;
  shot.sunlit = cv::Mat1b(everything.size(), 255);
  shot.camera.response = Response();
  return shot;
}

/// Returns the wall-clock time of the passes that make the sky's shadows.
double TimeFrames(const std::shared_ptr<const PreparedModel>& model) {
  Shot shot = StreetShot();
  const Stage stage{.models = {{model, {.at = {0.3F, 5}}}}, .spot = std::nullopt};
  Stopwatch watch;
  Compositor compositor;
  compositor.Draw(shot, stage);
  Report("first frame, with shaders", watch.Lap());
  for (int i = 0; i < kFrames; ++i) compositor.Draw(shot, stage);
  Report("frame", watch.Lap(), kFrames);

  std::vector<std::pair<std::string_view, Times>> passes;
  const auto after_pass = [&](std::string_view name) {
    auto pass = std::ranges::find(passes, name, &decltype(passes)::value_type::first);
    Times& sum = (pass == passes.end() ? passes.emplace_back(name, Times()) : *pass).second;
    const Times lap = watch.Lap();
    sum = {sum.wall_ms + lap.wall_ms, sum.cpu_ms + lap.cpu_ms};
  };
  for (int i = 0; i < kFrames; ++i) compositor.Draw(shot, stage, {.after_pass = after_pass});
  double sky_ms = 0;
  for (const auto& [name, times] : passes) {
    Report(fmt::format("  {}", name), times, kFrames);
    if (name.starts_with("dome") || name.starts_with("sum") || name.starts_with("sky"))
      sky_ms += times.wall_ms / kFrames;
  }

  for (int i = 0; i < kFrames; ++i) {
    shot.light.sun_in_world = DirectionInWorld({111.0 + i, 35});
    compositor.Draw(shot, stage);
  }
  Report("frame, with a new sun direction in each", watch.Lap(), kFrames);
  return sky_ms;
}

void Benchmark(const std::string& name, const std::function<Model()>& load) {
  const Scratch cache;
  Stopwatch watch;
  Model model = load();
  fmt::print("{}, {} triangles\n", name, model.triangles.size());
  Report("loading", watch.Lap());
  Prepare(model, {.cache_folder = cache.path()});
  Report("first preparation", watch.Lap());
  const auto prepared = Prepare(model, {.cache_folder = cache.path()});
  Report("preparation from the cache", watch.Lap());
  const double sky_ms = TimeFrames(prepared);

  Shot shot =
      OpenGround({0, -5, 2.5F}, {0, 0, 0}, {.sun = Rgb::Zero(), .sky = Rgb::Ones()}, {110, 35}, {640, 480});
  shot.light.sky_shape = {.aureole = Rgb::Constant(0.3F), .horizon = Rgb::Constant(0.4F)};
  for (Material& material : model.materials) material.colour.setZero();
  const SkyShadowComparison result =
      CompareWithManyPasses(shot, Prepare(model, {.cache_folder = cache.path()}));
  fmt::print("  sky shadows: planes {:.1f} ms, {} passes {:.0f} ms ({:.0f} times as long)\n", sky_ms,
             result.reference_passes, result.reference_ms, result.reference_ms / sky_ms);
  fmt::print("  they differ by {:.2f} % of the brightness in the shadow, {:.2f} % of its depth\n",
             100 * result.brightness_error, 100 * result.shadow_error);
}

}  // namespace
}  // namespace gnomon::render

int main(int argc, char** argv) try {
  using namespace gnomon::render;
  const HeadlessContext context;
  if (argc > 1) {
    Benchmark(argv[1], [&] { return LoadModel(argv[1], {.height_m = 1.3F, .stand = true}); });
    return 0;
  }
  const gnomon::Scratch folder;
  const std::string dense = folder.Write("dense.off", DenseModelText());
  Benchmark("pawn", BuiltInPawn);
  Benchmark("dense model", [&] { return LoadModel(dense); });
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
