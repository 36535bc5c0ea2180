#include "render/real/real_scene.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "estimation/geometry/hole_filling.h"
#include "render/real/mover_tracker.h"
#include "render/real/outlines.h"
#include "render/real/standing_movers.h"

namespace gnomon::render {
namespace {

/// Disparity within this much of the ground plane's, or of this height above it, is the ground.
constexpr float kStillNoisePx = 0.15F;
constexpr float kPresentNoisePx = 0.4F;
constexpr float kGroundRoughnessM = 0.02F;

/// A hole wider than one such part of a row is the sky, or beyond the camera's range.
constexpr int kWidestHolesARow = 12;

/// A pixel of a mover counts as measured when its disparity exceeds the background's by this much.
constexpr float kInFrontPx = 0.5F;

/// What is this far in front of the still scene, over a patch this wide, is a mover even without a mask.
constexpr float kUnmaskedMoverPx = 1.5F;
constexpr int kUnmaskedMoverSide = 7;

/// From row to row, an upright face's nearness changes by less than this share of the ground's.
constexpr float kUprightSlopeShare = 0.7F;

/// A mover with fewer measured pixels than one in this many stands upright where it touches the ground.
constexpr int kMostPixelsAMeasured = 8;

/// Within a mover, disparity that is this near its neighbours' mean differs only by noise.
constexpr double kBodyNoisePx = 0.2;

cv::Mat1f StillThings(const Shot& shot) {
  const bool averaged = !shot.still_disparity.empty();
  cv::Mat_<std::uint16_t> disparity;
  cv::medianBlur(averaged ? shot.still_disparity : shot.disparity, disparity, averaged ? 3 : 5);
  // Noise is averaged away wherever no edge or hole is near enough to pull the mean aside.
  cv::Mat_<std::uint16_t> mean;
  cv::blur(disparity, mean, {7, 7});
  const auto flat = static_cast<int>((averaged ? kFlatPx : kPresentNoisePx) * kDisparityUnitsPerPixel);
  const float per_pixel = NearnessPerPixel(shot);
  const float noise = (averaged ? kStillNoisePx : kPresentNoisePx) * per_pixel;
  const float roughness = kGroundRoughnessM / shot.view.eye.z();
  const GroundNearness ground(shot);
  const float upright = kUprightSlopeShare * (ground(0, 1) - ground(0, 0));
  cv::Mat1f things(disparity.size());
  for (int row = 0; row < things.rows; ++row) {
    const std::uint16_t* in = disparity[row];
    const std::uint16_t* around = mean[row];
    float* out = things[row];
    for (int column = 0; column < things.cols; ++column) {
      const int smooth = std::abs(in[column] - around[column]) < flat ? around[column] : in[column];
      const float nearness = static_cast<float>(smooth) * (per_pixel / kDisparityUnitsPerPixel);
      const float lift = nearness - ground(column, row);
      // An upright face goes on down to the ground, through the noise's band.
      const bool is_foot = row > 0 && lift > 0 && std::abs(nearness - out[column - things.cols]) < upright;
      const bool on_ground = !is_foot && std::abs(lift) < noise + roughness * nearness;
      out[column] = in[column] == 0 ? kHole : on_ground ? 0 : nearness;
    }
  }
  return things;
}

cv::Mat1b AllMovers(const Shot& shot) {
  cv::Mat1b movers = shot.movers.empty() ? cv::Mat1b(shot.view.size, 0) : shot.movers;
  if (shot.disparity.empty() || shot.still_disparity.empty()) return movers;
  cv::Mat1b unmasked(movers.size());
  const auto margin = static_cast<int>(kUnmaskedMoverPx * kDisparityUnitsPerPixel);
  for (int row = 0; row < movers.rows; ++row) {
    const std::uint16_t* present = shot.disparity[row];
    const std::uint16_t* still = shot.still_disparity[row];
    const std::uint8_t* masked = movers[row];
    std::uint8_t* out = unmasked[row];
    for (int column = 0, width = movers.cols; column < width; ++column) {
      const bool in_front = present[column] > still[column] + margin;
      out[column] = in_front && still[column] != 0 && masked[column] == 0 ? 255 : 0;
    }
  }
  cv::morphologyEx(unmasked, unmasked, cv::MORPH_OPEN,
                   cv::Mat1b::ones(kUnmaskedMoverSide, kUnmaskedMoverSide));
  cv::bitwise_or(movers, unmasked, unmasked);
  return unmasked;
}

/// The nearness of the mover under `mask` within `box`, where it was measured, and else 0.
cv::Mat1f MeasuredNearness(const Shot& shot, const cv::Mat1f& things, const cv::Rect& box,
                           const cv::Mat1b& mask) {
  cv::Mat1f measured(box.size(), 0.0F);
  if (shot.disparity.empty()) return measured;
  const float per_pixel = NearnessPerPixel(shot);
  const GroundNearness ground(shot);
  for (int row = 0; row < box.height; ++row) {
    for (int column = 0; column < box.width; ++column) {
      const cv::Point at = box.tl() + cv::Point(column, row);
      const float nearness = static_cast<float>(shot.disparity(at)) * per_pixel / kDisparityUnitsPerPixel;
      const float behind =
          std::max({shot.still_disparity.empty() ? 0 : things(at), ground(at.x, at.y), 0.0F});
      if (mask(row, column) != 0 && nearness > behind + kInFrontPx * per_pixel)
        measured(row, column) = nearness;
    }
  }
  return measured;
}

void AddMover(const Shot& shot, const MoverBlob& blob, RealScene& scene) {
  const cv::Rect& box = blob.box;
  const cv::Mat1b& matte = blob.matte;
  const GroundNearness ground(shot);
  const cv::Mat1b body(matte >= kMostlyCovered);
  cv::Mat1f nearness = MeasuredNearness(shot, scene.things, box, body);
  if (cv::countNonZero(nearness) * kMostPixelsAMeasured > cv::countNonZero(body)) {
    // Unmeasured pixels take the nearest measured ones' mean; then noise is averaged within each body.
    SpreadIntoZeros(nearness);
    cv::medianBlur(nearness, nearness, 5);
    cv::Mat1f mean;
    cv::blur(nearness, mean, {9, 9});
    mean.copyTo(nearness, cv::abs(mean - nearness) < kBodyNoisePx * NearnessPerPixel(shot));
  } else {
    nearness = StandingNearness(shot, blob);
  }
  for (cv::Point in_box; in_box.y < box.height; ++in_box.y) {
    for (in_box.x = 0; in_box.x < box.width; ++in_box.x) {
      if (matte(in_box) == 0) continue;
      const cv::Point at = box.tl() + in_box;
      const float mover = std::max({nearness(in_box), ground(at.x, at.y), scene.things(at)});
      if (body(in_box) != 0) scene.things(at) = mover;
      if (!scene.sharp.contains(at)) continue;
      cv::Vec4f& occluder = scene.occluders(at - scene.sharp.tl());
      occluder[1] = mover;
      occluder[2] = static_cast<float>(matte(in_box)) / 255;
    }
  }
}

/// A stand-in replaces the measured depth, but for things that are clearly in front of it.
void AddStandIns(RealScene& scene) {
  constexpr float kClearlyNearer = 1.1F;
  const cv::Rect& area = scene.stand_ins.area;
  for (int row = 0; row < area.height; ++row) {
    const cv::Vec4f* surfaces = scene.stand_ins.surfaces[row];
    float* things = scene.things[area.y + row] + area.x;
    for (int column = 0; column < area.width; ++column) {
      if (things[column] < kClearlyNearer * surfaces[column][3]) things[column] = surfaces[column][3];
    }
  }
}

}  // namespace

GroundNearness::GroundNearness(const Shot& shot) {
  const auto at = [&](float u, float v) {
    return -shot.ground_normal.dot(shot.view.Ray(u, v)) / shot.ground_normal.dot(shot.view.eye);
  };
  origin_ = at(0, 0);
  across_ = (at(shot.view.fx, 0) - origin_) / shot.view.fx;
  down_ = (at(0, shot.view.fy) - origin_) / shot.view.fy;
}

RealScene ReconstructScene(const Shot& shot, const cv::Rect& sharp, const StandInMap& stand_ins,
                           MoverTracker* tracker) {
  RealScene scene{.things = {},
                  .movers = AllMovers(shot),
                  .has_depth = !shot.disparity.empty(),
                  .stand_ins = stand_ins,
                  .sharp = sharp};
  if (scene.has_depth) {
    scene.things = StillThings(shot);
    const auto width = static_cast<std::size_t>(scene.things.cols);
    for (int row = 0; row < scene.things.rows; ++row)
      FillHoles({shot.picture[row], width}, scene.things.cols / kWidestHolesARow, {scene.things[row], width});
    SnapOutlines(shot.picture, sharp, scene.things);
  } else {
    scene.things = cv::Mat1f(shot.view.size, 0.0F);
  }
  AddStandIns(scene);
  if (!sharp.empty()) {
    scene.occluders = cv::Mat4f(sharp.size(), cv::Vec4f());
    cv::insertChannel(scene.things(sharp), scene.occluders, 0);
  }
  std::vector<MoverBlob> blobs = FindBlobs(scene.movers);
  if (tracker != nullptr && !scene.has_depth) tracker->Follow(shot, blobs);
  for (const MoverBlob& blob : blobs) AddMover(shot, blob, scene);
  return scene;
}

}  // namespace gnomon::render
