#include "render/passes/tiles.h"

#include <opencv2/core.hpp>

namespace gnomon::render {
namespace {

/// A smaller change of linear light moves no pixel by half a level, on a camera's curve of about gamma 2.
constexpr float kInvisibleChange = 0.004F;

int TilesOver(int pixels) { return (pixels + Tiles::kSide - 1) / Tiles::kSide; }

/// The largest share of level ground's view that the balls take, among the tile's corners.
float ShareOfGroundsView(const Shot& shot, const cv::Rect& tile, std::span<const Eigen::Vector4f> balls) {
  float most = 0;
  for (const int column : {tile.x, tile.br().x}) {
    for (const int row : {tile.y, tile.br().y}) {
      const auto point =
          shot.view.GroundAt(static_cast<float>(column), static_cast<float>(row), shot.ground_normal);
      if (!point) continue;
      float share = 0;
      for (const Eigen::Vector4f& ball : balls) {
        const Eigen::Vector3f offset = ball.head<3>() - *point;
        share +=
            ball.w() * ball.w() * std::max(offset.z(), ball.w()) / (offset.squaredNorm() * offset.norm());
      }
      most = std::max(most, share);
    }
  }
  return most;
}

}  // namespace

Tiles::Tiles(cv::Size picture)
    : picture_(picture), chosen_(TilesOver(picture.height), TilesOver(picture.width), std::uint8_t{0}) {}

void Tiles::Add(const cv::Rect& area) {
  const cv::Rect inside = area & cv::Rect({}, picture_);
  if (inside.empty()) return;
  for (int row = inside.y / kSide; row < TilesOver(inside.br().y); ++row) {
    std::fill(chosen_[row] + inside.x / kSide, chosen_[row] + TilesOver(inside.br().x), 1);
  }
}

void Tiles::Add(const Tiles& others) { cv::bitwise_or(chosen_, others.chosen_, chosen_); }

Tiles Tiles::Without(const Tiles& others) const {
  Tiles rest(picture_);
  cv::subtract(chosen_, others.chosen_, rest.chosen_);
  return rest;
}

cv::Rect Tiles::Bounds() const {
  cv::Rect bounds;
  for (const cv::Rect& run : Rectangles()) bounds |= run;
  return bounds;
}

std::vector<cv::Rect> Tiles::Rectangles() const {
  std::vector<cv::Rect> runs;
  for (int row = 0; row < chosen_.rows; ++row) {
    for (int column = 0; column < chosen_.cols; ++column) {
      if (chosen_(row, column) == 0) continue;
      if (column == 0 || chosen_(row, column - 1) == 0) runs.emplace_back();
      runs.back() |= cv::Rect(column * kSide, row * kSide, kSide, kSide) & cv::Rect({}, picture_);
    }
  }
  return runs;
}

SkyShadowTiles FindSkyShadow(const Shot& shot, const RealScene& scene, const Actor& actor) {
  constexpr std::size_t kUp = 4;
  const std::vector balls = actor.Balls();
  const Rgb& ambient = actor.weights.ambient[kUp];
  const Rgb sun = shot.light.irradiance.sun * std::max(shot.light.sun_in_world.z(), 0.0F);
  Rgb strongest = ambient;
  for (const Rgb& lost : actor.weights.lost) strongest = strongest.max(lost.abs());
  const float depth = shot.view.Homogeneous(actor.centre() - shot.view.eye).z();
  const float reach = actor.scale() * actor.ground.reach.maxCoeff();

  SkyShadowTiles tiles{Tiles(shot.view.size), Tiles(shot.view.size)};
  tiles.ground.Add(Grown(actor.body_area, Tiles::kSide));  // A far model fits between a tile's corners.
  const cv::Rect& area = actor.sky_shadow_area;
  for (int y = area.y - area.y % Tiles::kSide; y < area.br().y; y += Tiles::kSide) {
    for (int x = area.x - area.x % Tiles::kSide; x < area.br().x; x += Tiles::kSide) {
      const cv::Rect tile = cv::Rect(x, y, Tiles::kSide, Tiles::kSide) & area;
      const bool may_have_thing = scene.has_depth || !(tile & scene.stand_ins.area).empty();
      bool has_thing = false;
      std::uint8_t sunlit = 255;
      for (int row = tile.y; row < tile.br().y; ++row) {
        for (const float nearness : std::span(scene.things[row] + tile.x,
                                              may_have_thing ? static_cast<std::size_t>(tile.width) : 0)) {
          has_thing |= std::abs(1 - depth * nearness) < reach * nearness;
        }
        if (!shot.sunlit.empty())
          sunlit =
              std::min(sunlit, *std::min_element(shot.sunlit[row] + tile.x, shot.sunlit[row] + tile.br().x));
      }
      if (has_thing) tiles.things.Add(tile);
      const Rgb without = ambient + sun * static_cast<float>(sunlit) / 255;
      if ((ShareOfGroundsView(shot, tile, balls) * strongest > kInvisibleChange * without).any())
        tiles.ground.Add(tile);
    }
  }
  return tiles;
}

}  // namespace gnomon::render
