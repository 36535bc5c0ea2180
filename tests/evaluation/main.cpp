// Prints the accuracy tables of docs/accuracy.md, as Markdown.

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "estimation/numbers.h"
#include "tests/evaluation/days.h"
#include "tests/evaluation/random_scenes.h"

namespace gnomon::evaluation {
namespace {

using simulation::Filming;

std::string PerCent(const std::optional<float>& share) {
  return share ? fmt::format("{:.1f}", 100 * *share) : "";
}

std::string Describe(const Filming& filming) {
  return fmt::format("{} | {} | {}", filming.has_depth ? "Depth" : "Single",
                     filming.real_camera ? "Real" : "Clean", filming.sunny ? "Sun" : "Overcast");
}

/// The median and the 90th percentile over the scenes that have the figure.
std::string Spread(const std::vector<SceneScore>& scores, std::optional<float> SceneScore::*figure) {
  std::vector<float> values;
  for (const SceneScore& score : scores) {
    if (const std::optional<float>& value = score.*figure) values.push_back(*value);
  }
  return values.empty() ? "" : PerCent(Median(values)) + " / " + PerCent(Quantile(values, 0.9F));
}

/// In how many of the scenes that have the figure the error bar holds in four frames of five.
std::string Holding(const std::vector<SceneScore>& scores, std::optional<float> SceneScore::*covered) {
  const auto count = [&](float least) {
    return std::ranges::count_if(scores, [&](const SceneScore& score) { return score.*covered >= least; });
  };
  return fmt::format("{} of {}", count(0.8F), count(0));
}

void PrintScenes(std::uint64_t first_seed, std::uint64_t scenes, cv::Size size, bool each) {
  constexpr int kSeconds = 7;
  std::vector<Filming> filmings;
  for (const bool has_depth : {true, false}) {
    for (const bool real_camera : {false, true}) {
      for (const bool sunny : {true, false}) filmings.push_back({sunny, has_depth, real_camera});
    }
  }
  std::vector<std::vector<SceneScore>> scores(filmings.size());
  for (std::uint64_t seed = first_seed; scores[0].size() < scenes; ++seed) {
    const simulation::RandomScene scene(seed, size);
    if (!scene.is_open()) continue;
    const std::vector<SceneScore> row = Evaluate(scene, filmings, kSeconds);
    for (size_t i = 0; i < row.size(); ++i) {
      scores[i].push_back(row[i]);
      if (!each) continue;
      fmt::print("seed {} ({}) | {}: right {}, wrong {}, light {}, shadow {}\n", seed,
                 scene.has_vehicles() ? "road" : "square", Describe(filmings[i]), PerCent(row[i].right),
                 PerCent(row[i].wrong), PerCent(row[i].light_error), PerCent(row[i].shadow_error));
    }
  }
  fmt::print(
      "| Input | Camera | Weather | Right | Wrong | Light error | `shadow` error | `shadow` covered | Width "
      "| Strength covered | Shadows F | Movers F "
      "|\n|---|---|---|---|---|---|---|---|---|---|---|---|\n");
  for (size_t i = 0; i < filmings.size(); ++i) {
    SceneScore total;
    for (const SceneScore& score : scores[i]) {
      total.right += score.right / ToFloat(scenes);
      total.wrong += score.wrong / ToFloat(scenes);
      total.shadows += score.shadows;
      total.movers += score.movers;
    }
    const bool sunny = filmings[i].sunny;
    fmt::print("| {} | {} | {} | {} | {} | {} | {} | {} | {} | {} |\n", Describe(filmings[i]),
               PerCent(total.right), PerCent(total.wrong), Spread(scores[i], &SceneScore::light_error),
               sunny ? Spread(scores[i], &SceneScore::shadow_error) : "",
               Holding(scores[i], &SceneScore::covered), Spread(scores[i], &SceneScore::width),
               Holding(scores[i], &SceneScore::strength_covered),
               sunny ? PerCent(ToFloat(total.shadows.F())) : "", PerCent(ToFloat(total.movers.F())));
  }
}

void PrintDay(cv::Size size, double fps) {
  fmt::print(
      "| Hour (UTC) | Sun's elevation | Frames with light | Wrong weather | Median error | Worst error "
      "|\n|---|---|---|---|---|---|\n");
  EvaluateDemo(WholeDay(size, fps), 3600, 24, [](int hour, const PeriodScore& score) {
    fmt::print("| {} | {:.0f}° | {} | {} | {} | {} |\n", hour, score.sun_elevation_deg, PerCent(score.lit),
               PerCent(score.wrong), PerCent(score.median_error), PerCent(score.worst_error));
    std::fflush(stdout);
  });
}

void PrintRates(std::uint64_t seed, cv::Size size) {
  fmt::print("| Input | Frames/s | Median error |\n|---|---|---|\n");
  for (const bool has_depth : {true, false}) {
    for (const double fps : {10, 30, 60}) {
      DemoOptions options;
      options.size = size;
      options.fps = fps;
      options.seed = seed;
      if (!has_depth) options.depth = DemoOptions::Depth::kNone;
      EvaluateDemo(options, 10, 1, [&](int /*period*/, const PeriodScore& score) {
        fmt::print("| {} | {} | {} |\n", has_depth ? "Depth" : "Single", fps, PerCent(score.median_error));
      });
    }
  }
}

int Run(int argc, char** argv) {
  CLI::App app("Measures Gnomon's accuracy on simulated scenes. Errors are in per cent.");
  std::uint64_t seed = 0;
  std::uint64_t scenes = 20;
  int width = 480;
  double fps = 1;
  bool each = false;
  app.add_option("--seed", seed, "The first scene's, or that of the demo's noise")->capture_default_str();
  app.add_option("--width", width, "Of the 4:3 pictures")
      ->check(CLI::Range(160, 1920))
      ->capture_default_str();
  const auto size = [&] { return cv::Size(width, width * 3 / 4); };
  app.require_subcommand(1)->fallthrough();
  CLI::App* random = app.add_subcommand("scenes", "Random squares and roads, each filmed in eight ways");
  random->add_option("--count", scenes)->check(CLI::PositiveNumber)->capture_default_str();
  random->add_flag("--each", each, "Also print every scene's figures");
  random->callback([&] { PrintScenes(seed, scenes, size(), each); });
  CLI::App* day = app.add_subcommand("day", "24 hours of the demo scene, frame by frame");
  day->add_option("--fps", fps)->check(CLI::Range(0.01, 60.0))->capture_default_str();
  day->callback([&] { PrintDay(size(), fps); });
  app.add_subcommand("rates", "Ten seconds of the demo scene at three frame rates")->callback([&] {
    PrintRates(seed, size());
  });
  CLI11_PARSE(app, argc, argv);
  return 0;
}

}  // namespace
}  // namespace gnomon::evaluation

int main(int argc, char** argv) try {
  return gnomon::evaluation::Run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "gnomon-evaluate: %s\n", error.what());
  return 1;
}
