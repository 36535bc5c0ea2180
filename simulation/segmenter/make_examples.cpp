// Writes the segmenter's training examples: make-examples any|pavement FIRST_SEED SCENES FILE
//
// An example is kSize pixels of 9 bytes: the frame (blue, green, red), the background (the same), the class
// (0 still, 1 sun shadow, 2 mover), the share of the ambient light that movers leave (times 200), and 1 in
// sunshine.

#include <fstream>
#include <iostream>
#include <opencv2/imgproc.hpp>

#include "estimation/daylight/directions.h"
#include "simulation/random/renderer.h"
#include "simulation/random/weather.h"
#include "simulation/simulated_camera.h"

namespace gnomon::simulation {
namespace {

const cv::Size kSize(160, 128);
constexpr int kMomentsPerScene = 3;

/// A part of a larger picture, in which a person is from 7 to 130 pixels tall.
LayoutOptions RandomView(Dice& dice) {
  const bool is_road = dice.Chance(0.55F);
  const float px_per_m = is_road ? dice.LogUniform(4, 36) : dice.LogUniform(7, 75);
  const float pitch_deg = dice.Chance(0.85F) ? dice.LogUniform(6, 45) : dice.Uniform(45, 88);
  const float focal_px = dice.LogUniform(220, 700);
  const float height_m = std::max(1.4F, focal_px / px_per_m * std::sin(pitch_deg * kPi / 180));
  // Shadows fall on a house front when the sun is low, behind the camera.
  const bool has_house = !is_road && pitch_deg < 35 && dice.Chance(0.4F);
  const SkyAngles sun{has_house ? 180 + dice.Normal(45) : dice.Uniform(0, 360),
                      dice.Uniform(10, has_house ? 45 : 72)};
  return {kSize,
          focal_px,
          {0, -pitch_deg, dice.Normal(2), height_m},
          DirectionInWorld(sun),
          is_road ? dice.Uniform(0.6F, 1.2F) : 0,
          has_house ? dice.Uniform(0.5F, 0.85F) : 0};
}

/// People who pass close to a house front, on which their shadows stand as upright as they do.
LayoutOptions PavementView(Dice& dice) {
  const float pitch_deg = dice.Uniform(8, 35);
  const float focal_px = dice.LogUniform(300, 700);
  const float height_m = std::max(1.4F, focal_px / dice.LogUniform(18, 65) * std::sin(pitch_deg * kPi / 180));
  const float house_front = dice.Uniform(0.55F, 0.85F);
  return {kSize,
          focal_px,
          {0, -pitch_deg, dice.Normal(2), height_m},
          DirectionInWorld({180 + dice.Normal(55), dice.Uniform(10, 45)}),
          0,
          house_front,
          house_front + dice.Uniform(0.08F, 0.3F)};
}

/// Noise of deviation about 1, with features of this size.
cv::Mat3f Blotches(Dice& dice, float size_px, bool coloured) {
  cv::Mat noise = dice.Noise(cv::Size(cv::Size2f(kSize) / size_px) + cv::Size(2, 2), coloured ? 3 : 1);
  cv::resize(noise, noise, kSize, 0, 0, cv::INTER_CUBIC);
  if (!coloured) cv::cvtColor(noise, noise, cv::COLOR_GRAY2BGR);
  return noise;
}

cv::Mat3f Exp(const cv::Mat& logarithm) {
  cv::Mat3f factor;
  cv::exp(logarithm, factor);
  return factor;
}

cv::Mat3f Shifted(const cv::Mat3f& picture, Dice& dice, float deviation_px) {
  const cv::Vec2f shift{dice.Normal(deviation_px), dice.Normal(deviation_px)};
  cv::Mat3f shifted;
  cv::warpAffine(picture, shifted, cv::Matx23f(1, 0, shift[0], 0, 1, shift[1]), kSize, cv::INTER_LINEAR,
                 cv::BORDER_REPLICATE);
  return shifted;
}

/// What becomes of a frame between two exposures and on its way: blur, flicker, shake and lost packets.
cv::Mat3f Disturbed(Dice& dice, cv::Mat3f frame, const cv::Mat3f& still) {
  if (dice.Chance(0.3F)) {
    cv::Mat3f change(frame - still);
    const cv::Size smear{2 * dice.Whole(0, 2) + 1, 2 * dice.Whole(0, 1) + 1};
    cv::blur(change, change, smear);
    frame = still + change;
  }
  const float drift = dice.Chance(0.07F) ? 0.2F : dice.LogUniform(0.005F, 0.08F);
  frame = frame.mul(Exp(drift * Blotches(dice, 70, false) + drift / 3 * Blotches(dice, 70, true)));
  if (dice.Chance(0.35F)) frame = Shifted(frame, dice, 0.3F);
  return frame;
}

/// A live background holds remains of earlier movers, and what a decoder has made up.
cv::Mat3f WithGhosts(Dice& dice, const cv::Mat3f& still, const cv::Mat3f& earlier) {
  if (dice.Chance(0.45F)) return still;
  const cv::Mat3f blotches = Blotches(dice, dice.LogUniform(2.5F, 60), false);
  const float most = std::min(1.0F, dice.Uniform(0.2F, 2));
  const cv::Mat kept =
      cv::min(cv::Mat(cv::max(cv::Mat(3 * blotches).reshape(1) + dice.Uniform(-4, 5), 0)), most);
  return cv::Mat3f(still + cv::Mat(earlier - still).mul(kept.reshape(3)));
}

/// Factors on the still scene's albedo: the signs, shop windows and litter that the layout lacks.
cv::Mat3f Clutter(Dice& dice) {
  cv::Mat3f factors(kSize, cv::Vec3f::all(1));
  const float size_px = dice.LogUniform(3, 25);
  const int bottom = dice.Whole(20, kSize.height + 40);
  for (int i = dice.Chance(0.6F) ? static_cast<int>(dice.LogUniform(30, 2500) / size_px) : 0; i > 0; --i) {
    const cv::Point from{dice.Whole(0, kSize.width), dice.Whole(0, bottom)};
    const cv::Point to = from + cv::Point(cv::Point2f{dice.Normal(size_px), dice.Normal(size_px)});
    const Rgb tint = dice.Tint(dice.LogUniform(0.05F, 0.7F));
    const Rgb factor = tint * dice.LogUniform(0.06F, 4);
    const cv::Scalar colour(factor[0], factor[1], factor[2]);
    if (dice.Chance(0.5F)) {
      cv::rectangle(factors, from, to, colour, cv::FILLED);
    } else {
      cv::line(factors, from, to, colour, dice.Whole(1, 2));
    }
  }
  cv::GaussianBlur(factors, factors, {}, 0.5);
  return factors;
}

/// Likewise: a strong colour above some row, and fine courses.
cv::Mat3f Bricks(Dice& dice) {
  cv::Mat3f factors = Clutter(dice);
  const Rgb tint = dice.Tint(0.5F);
  cv::Mat3f wall = factors.rowRange(0, dice.Whole(kSize.height / 2, kSize.height));
  cv::multiply(wall, cv::Scalar(tint[0], tint[1], tint[2]), wall);
  cv::Mat3f courses;
  cv::blur(Blotches(dice, dice.Uniform(1, 2.5F), false), courses, {dice.Whole(1, 5), 1});
  return cv::Mat3f(factors.mul(Exp(dice.Uniform(0, 0.35F) * courses)));
}

void LosePacket(Dice& dice, cv::Mat3f& frame, cv::Mat1b& classes) {
  const cv::Rect blocks = cv::Rect(cv::Point{dice.Whole(-40, 120), dice.Whole(0, 110)},
                                   cv::Size{dice.Whole(16, 200), dice.Whole(8, 48)}) &
                          cv::Rect({}, kSize);
  if (blocks.empty() || cv::countNonZero(classes(blocks)) > 0) return;
  cv::Mat3f smeared;
  cv::blur(Shifted(frame, dice, 4), smeared, {dice.Whole(1, 5), dice.Whole(1, 21)});
  smeared(blocks).copyTo(frame(blocks));
}

cv::Mat MakeExample(Dice& dice, const Layout& layout, bool sunny, bool has_bricks, const Rendering& empty,
                    const Rendering& now, const Rendering& earlier) {
  PerLight lights = sunny ? RandomSunshine(dice, layout.sky().sun().z()) : RandomOvercast(dice);
  const bool is_night = !sunny && dice.Chance(layout.ground().gloss() > 0.5F ? 0.5F : 0.08F);
  if (is_night) lights.col(kLampLight) = dice.LogUniform(0.1F, 2);
  lights.colwise() *= dice.Tint(is_night ? 0.3F : 0.08F);
  cv::Mat3f lighting(kSize, cv::Vec3f::all(1));
  if (is_night) lighting = Exp(0.5 * Blotches(dice, 30, false) + 0.3 * Blotches(dice, 15, true));
  cv::Mat3f still = empty.LitBy(lights);
  cv::Mat3f logarithm;
  cv::log(still + cv::Scalar::all(1e-3), logarithm);
  lighting *= dice.LogUniform(0.06F, 0.62F) / std::exp(cv::mean(logarithm)[1]);
  const cv::Mat3f clutter = has_bricks ? Bricks(dice) : Clutter(dice);
  const auto picture_of = [&](const Rendering& rendering) {
    cv::Mat3f movers;
    cv::cvtColor(rendering.movers, movers, cv::COLOR_GRAY2BGR);
    return cv::Mat3f(rendering.LitBy(lights).mul(lighting).mul(clutter + movers - movers.mul(clutter)));
  };
  still = picture_of(empty);

  cv::Mat1b classes(kSize, 0);
  if (sunny) classes.setTo(1, now.moving_shadow > 0.4F * (1 - now.movers));
  classes.setTo(2, now.movers > 0.4F);

  // Where there is a shadow, the sun's column holds only bounce light.
  PerLight sky_alone = lights;
  sky_alone.col(kSunLight) = 0;
  std::vector<cv::Mat> channels;
  cv::split(now.LitBy(sky_alone) / (empty.LitBy(sky_alone) + cv::Scalar::all(1e-6)), channels);
  cv::Mat1b ambient;
  channels[1].convertTo(ambient, CV_8U, 200);

  const SimulatedCamera camera = SimulatedCamera::Random(dice, dice.Uniform(0.4F, 1));
  SimulatedCamera averaged = camera;
  averaged.noise_levels *= dice.Uniform(0.2F, 0.7F);
  averaged.colour_noise_levels /= 2;
  if (dice.Chance(0.5F)) averaged.jpeg_quality = 95;
  cv::Mat3f frame = Disturbed(dice, picture_of(now), still);
  if (dice.Chance(0.1F)) LosePacket(dice, frame, classes);
  const cv::Mat3f background = WithGhosts(dice, still, picture_of(earlier));
  cv::Mat example;
  cv::merge(std::vector<cv::Mat>{camera.Capture(frame, dice), averaged.Capture(background, dice), classes,
                                 ambient, cv::Mat1b(kSize, sunny ? 1 : 0)},
            example);
  return example;
}

void WriteScene(std::uint64_t seed, bool on_pavement, std::ostream& output) {
  Dice dice(seed);
  const LayoutOptions options = on_pavement ? PavementView(dice) : RandomView(dice);
  const Layout layout(dice, options);
  const Renderer renderer(layout);
  const Rendering empty = renderer.Render({}, 0);
  const float width_m =
      static_cast<float>(kSize.width * options.pose.height_m / std::sin(Radians(-options.pose.pitch_deg))) /
      options.focal_px;
  const float room = std::clamp(width_m / (options.vehicle_share > 0 ? 2.0F : 0.8F), 2.0F, 16.0F);
  std::vector<Rendering> moments;
  for (int i = 0; i < kMomentsPerScene; ++i) {
    const std::vector<Mover> movers = layout.RandomTraffic(dice, static_cast<int>(dice.Uniform(1, room + 1)));
    moments.push_back(renderer.Render(movers, dice.Uniform(-0.4F, 0.4F)));
  }
  for (size_t i = 0; i < moments.size(); ++i) {
    for (const bool sunny : {true, false}) {
      const cv::Mat example =
          MakeExample(dice, layout, sunny, on_pavement, empty, moments[i], moments[(i + 1) % moments.size()]);
      output.write(example.ptr<char>(), static_cast<std::streamsize>(example.total() * example.elemSize()));
    }
  }
}

}  // namespace
}  // namespace gnomon::simulation

int main(int argc, char** argv) try {
  if (argc != 5) throw std::invalid_argument("usage: make-examples any|pavement FIRST_SEED SCENES FILE");
  cv::setNumThreads(0);
  std::ofstream output;
  output.exceptions(std::ios::failbit | std::ios::badbit);
  output.open(argv[4], std::ios::binary);
  const std::uint64_t first = std::stoull(argv[2]);
  for (std::uint64_t seed = first; seed < first + std::stoull(argv[3]); ++seed)
    gnomon::simulation::WriteScene(seed, std::string_view(argv[1]) == "pavement", output);
  output.close();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
