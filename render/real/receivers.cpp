#include "render/real/receivers.h"

#include <algorithm>
#include <limits>
#include <opencv2/core.hpp>

namespace gnomon::render {
namespace {

using Texel = cv::Vec<std::int8_t, 4>;

/// The change of nearness for each pixel along `step`, over the longest run through `at` that is straight.
float SlopeAt(const cv::Mat1f& things, cv::Point at, cv::Point step, float flat) {
  const cv::Rect whole({}, things.size());
  float slope = 0;
  float least_bend = std::numeric_limits<float>::infinity();
  for (const int half : {6, 3, 1}) {
    for (const int shift : {0, -half, half}) {
      const cv::Point middle = at + step * shift;
      if (!whole.contains(middle - step * half) || !whole.contains(middle + step * half)) continue;
      const float before = things(middle - step * half);
      const float after = things(middle + step * half);
      const auto stray = [&](int offset) {
        return std::abs(
            things(middle + step * offset) -
            std::lerp(before, after, static_cast<float>(half + offset) / static_cast<float>(2 * half)));
      };
      const float bend = 2 * std::max({stray(0), stray(half / 2), stray(-half / 2)});
      if (before == 0 || after == 0 || bend >= least_bend) continue;
      least_bend = bend;
      slope = (after - before) / static_cast<float>(2 * half);
      if (bend < flat) return slope;
    }
  }
  return slope;
}

Eigen::Vector3f NormalAt(const View& view, const cv::Mat1f& things, cv::Point at, float flat) {
  const float across = SlopeAt(things, at, {1, 0}, flat);
  const float down = SlopeAt(things, at, {0, 1}, flat);
  const float ahead = things(at) - across * (static_cast<float>(at.x) - view.cx) -
                      down * (static_cast<float>(at.y) - view.cy);
  return -(view.world_from_camera * Eigen::Vector3f(across * view.fx, down * view.fy, ahead)).normalized();
}

/// The map of the sun is coarse on walls. Where it says shade, a wall that goes on as bright as its sunlit
/// part nearby is sunlit too.
void SpreadSunAlongWalls(const cv::Mat3b& picture, const cv::Mat1f& things, int picture_width,
                         cv::Mat_<Texel>& map) {
  constexpr int kReachesAPicture = 24;
  constexpr float kSameFacingCosine = 0.9F;
  constexpr float kAsBrightShare = 0.7F;  // Of the pixel value; a wall's texture varies this much.
  const auto normal_at = [&](int row, int column) {
    return cv::Vec3f(cv::Vec4f(map(row, column)).val) / 127;
  };
  for (int row = 0; row < map.rows; ++row) {
    for (const int way : {1, -1}) {
      int lit = -1;  // The last column that the map itself has in the sun.
      float lit_level = 0;
      for (int column = way > 0 ? 0 : map.cols - 1; column >= 0 && column < map.cols; column += way) {
        const float level = picture(row, column)[1];
        if (things(row, column) == 0) {
          lit = -1;
        } else if (map(row, column)[3] == 127) {
          lit_level = lit < 0 ? level : std::lerp(lit_level, level, 0.25F);
          lit = column;
        } else if (lit >= 0 && std::abs(column - lit) * kReachesAPicture < picture_width &&
                   level > kAsBrightShare * lit_level &&
                   normal_at(row, column).dot(normal_at(row, lit)) > kSameFacingCosine) {
          map(row, column)[3] = 126;
        }
      }
    }
  }
}

}  // namespace

cv::Mat1f ReceiverNearness(const RealScene& scene, const cv::Rect& area) {
  if (scene.has_depth) return scene.things(area);
  cv::Mat1f nearness(area.size(), 0.0F);
  const cv::Rect both = area & scene.stand_ins.area;
  if (!both.empty())
    cv::extractChannel(scene.stand_ins.surfaces(both - scene.stand_ins.area.tl()), nearness(both - area.tl()),
                       3);
  return nearness;
}

cv::Mat ReceiverMap(const Shot& shot, const RealScene& scene, const cv::Rect& area) {
  const auto packed = [](const Eigen::Vector3f& normal) {
    return Texel(cv::Vec4f(normal.x(), normal.y(), normal.z(), 0) * 127);
  };
  const Texel ground = packed(shot.ground_normal);
  const float flat = scene.has_depth ? kFlatPx * NearnessPerPixel(shot) : 0;
  cv::Mat_<Texel> map(area.size());
  for (int row = 0; row < area.height; ++row) {
    const float* things = scene.things[area.y + row] + area.x;
    const std::uint8_t* sunlit = shot.sunlit.empty() ? nullptr : shot.sunlit[area.y + row] + area.x;
    Texel* out = map[row];
    for (int column = 0; column < area.width; ++column) {
      // A normal comes from many pixels, so neighbours on one surface can share it.
      const cv::Point at = area.tl() + cv::Point(column, row);
      const bool is_stand_in =
          things[column] != 0 && (scene.has_depth ? scene.IsStandIn(at) : scene.stand_ins.NearnessAt(at) > 0);
      if (is_stand_in) {
        out[column] = packed(Eigen::Vector3f(scene.stand_ins.surfaces(at - scene.stand_ins.area.tl()).val));
      } else if (things[column] == 0 || !scene.has_depth) {
        out[column] = ground;
      } else if (column % 3 != 0 && std::abs(things[column] - things[column - 1]) < flat / 3) {
        out[column] = out[column - 1];
      } else if (row % 3 != 0 && std::abs(things[column] - scene.things(at.y - 1, at.x)) < flat / 3) {
        out[column] = map(row - 1, column);
      } else {
        out[column] = packed(NormalAt(shot.view, scene.things, at, flat));
      }
      out[column][3] = static_cast<std::int8_t>(sunlit != nullptr ? sunlit[column] / 2 : 127);
      if (!scene.has_depth && things[column] != 0 && !scene.IsStandIn(at)) out[column][3] = -127;
    }
  }
  if (scene.has_depth && !shot.sunlit.empty())
    SpreadSunAlongWalls(shot.picture(area), scene.things(area), shot.view.size.width, map);
  return map;
}

}  // namespace gnomon::render
