#include "render/real/standing_movers.h"

#include <algorithm>

#include "render/real/real_scene.h"

namespace gnomon::render {
namespace {

/// Arms, bags and a stride reach this far to the side of the foot that is on the ground.
constexpr float kBodyReachM = 0.45F;
constexpr float kLongestStrideM = 1.1F;

/// What is no wider than this is one walker or a few, and none is taller than this. So what shows above that
/// height is another, further away.
constexpr float kWidestWalkersM = 1.5F;
constexpr float kTallestWalkerM = 2.1F;

/// For each column, its lowest pixel that is mostly covered; -1 if it has none.
std::vector<int> LowestRows(const cv::Mat1b& mask) {
  std::vector<int> lowest(static_cast<std::size_t>(mask.cols), -1);
  for (int row = 0; row < mask.rows; ++row) {
    for (int column = 0; column < mask.cols; ++column) {
      if (mask(row, column) >= kMostlyCovered) lowest[static_cast<std::size_t>(column)] = row;
    }
  }
  return lowest;
}

/// The upright plane through a foot that faces the camera.
struct Board {
  int foot_row;
  Eigen::Vector3f plane;  ///< Its product with a pixel's ray is the nearness.
  float nearest;          ///< Seen from straight above, a mover still stays near its foot.
};

Board BoardAt(const Shot& shot, float u, int foot_row) {
  const float v = static_cast<float>(foot_row) - 0.5F;
  const std::optional<Eigen::Vector3f> foot = shot.view.GroundAt(u, v, shot.ground_normal);
  if (!foot) return {foot_row, Eigen::Vector3f::Zero(), 0};
  const Eigen::Vector3f away(foot->x() - shot.view.eye.x(), foot->y() - shot.view.eye.y(), 0);
  const Eigen::Vector3f plane = away / std::max(away.squaredNorm(), 1e-6F);
  return {foot_row, plane, 2 * plane.dot(shot.view.Ray(u, v))};
}

}  // namespace

cv::Mat1f StandingNearness(const Shot& shot, const MoverBlob& blob) {
  const cv::Rect& box = blob.box;
  const cv::Mat1b& mask = blob.matte;
  const View& view = shot.view;
  const GroundNearness ground(shot);
  const std::vector<int> lowest = LowestRows(mask);
  const float pixels_a_metre = std::max(view.fx * ground(box.x + box.width / 2, box.br().y), 0.0F);
  const bool is_one_walker = static_cast<float>(box.width) < kLongestStrideM * pixels_a_metre;
  const int reach = is_one_walker ? box.width : static_cast<int>(kBodyReachM * pixels_a_metre) + 2;
  const float eye_height = shot.ground_normal.dot(view.eye);
  const bool has_ceiling =
      static_cast<float>(box.width) < kWidestWalkersM * pixels_a_metre && eye_height > 1.2F * kTallestWalkerM;

  cv::Mat1f nearness(box.size(), 0.0F);
  for (int column = 0; column < box.width; ++column) {
    const auto under = std::max_element(lowest.begin() + std::max(column - reach, 0),
                                        lowest.begin() + std::min(column + reach + 1, box.width));
    const auto u = static_cast<float>(box.x + column);
    std::optional<Board> board;
    for (int row = 0; row < box.height; ++row) {
      if (mask(row, column) == 0) continue;
      const int foot_row = !blob.foot_rows.empty() ? blob.foot_rows(row, column)
                                                   : box.y + (*under < 0 ? box.height : *under + 1);
      if (!board || board->foot_row != foot_row) board = BoardAt(shot, u, foot_row);
      const float on_ground = ground(box.x + column, box.y + row);
      float upright =
          std::min(board->plane.dot(view.Ray(u, static_cast<float>(box.y + row))), board->nearest);
      if (has_ceiling) upright = std::min(upright, on_ground * eye_height / (eye_height - kTallestWalkerM));
      nearness(row, column) = std::max({upright, on_ground, 0.0F});
    }
  }
  return nearness;
}

}  // namespace gnomon::render
