#include "render/window/miniature.h"

#include "render/planes/prepared_model.h"
#include "render/real/depth_ray_marcher.h"
#include "render/window/lines.h"

namespace gnomon::render {
namespace {

constexpr double kMiniaturePitchDeg = -48;
constexpr double kMiniatureTurnDeg = 25;
constexpr float kLeastRadiusM = 3;
constexpr int kCutAwayMarginPx = 6;

/// Any will do that keeps the miniature's disparities within 16 bits.
float BaselineFor(const View& view) { return 60 * view.eye.z() / view.fx; }

/// Where a model is in the miniature, and the nearness of its centre.
using Keepout = std::pair<cv::Rect, float>;

void PaintGround(const Shot& shot, const RealScene& scene, Shot& small) {
  const DepthRayMarcher marcher(shot, scene);
  for (int row = 0; row < small.picture.rows; ++row) {
    for (int column = 0; column < small.picture.cols; ++column) {
      const auto point =
          small.view.GroundAt(static_cast<float>(column), static_cast<float>(row), shot.ground_normal);
      if (!point) continue;
      const std::optional<cv::Point> pixel =
          shot.picture.empty() ? std::nullopt : marcher.GroundPixel(*point);
      const bool is_odd = static_cast<int>(point->head<2>().array().floor().sum()) % 2 != 0;
      small.picture(row, column) = pixel ? shot.picture(*pixel) : cv::Vec3b::all(is_odd ? 84 : 96);
      if (pixel && !shot.sunlit.empty()) small.sunlit(row, column) = shot.sunlit(*pixel);
    }
  }
}

void PaintThings(const Shot& shot, const RealScene& scene, std::span<const Keepout> models, Shot& small) {
  const DepthRayMarcher marcher(shot, scene);
  const int stride = std::max(shot.view.size.width / small.view.size.width, 1);
  for (int row = 0; row < scene.things.rows; row += stride) {
    for (int column = 0; column < scene.things.cols; column += stride) {
      if (!marcher.IsStanding({column, row})) continue;
      const float depth = 1 / scene.things(row, column);
      const Eigen::Vector3f point =
          shot.view.eye + depth * shot.view.Ray(static_cast<float>(column), static_cast<float>(row));
      const Eigen::Vector3f seen = small.view.Homogeneous(point - small.view.eye);
      const std::optional<cv::Point> pixel = small.view.PixelAt(seen);
      if (!pixel) continue;
      const float spacing = static_cast<float>(stride) * depth / shot.view.fx * small.view.fx / seen.z();
      const int side = std::min(static_cast<int>(spacing) + 2, 8);
      const cv::Rect splat = cv::Rect(*pixel, cv::Size(side, side)) & small.view.Whole();
      if (std::ranges::any_of(models, [&](const Keepout& model) {
            return !(model.first & splat).empty() && model.second * seen.z() < 1;
          }))
        continue;
      const auto disparity = cv::saturate_cast<std::uint16_t>(kDisparityUnitsPerPixel * small.view.fx *
                                                              small.baseline_m / seen.z());
      for (int i = 0; i < splat.area(); ++i) {
        const cv::Point at = splat.tl() + cv::Point(i % splat.width, i / splat.width);
        if (small.disparity(at) > disparity) continue;
        small.disparity(at) = disparity;
        small.picture(at) = shot.picture(row, column);
      }
    }
  }
}

}  // namespace

View MiniatureView(const Shot& shot, const Stage& stage, cv::Size size) {
  Eigen::AlignedBox3f box(shot.view.eye);
  for (const StagedModel& staged : stage.models) {
    for (const Eigen::Vector3f& corner :
         Corners(staged.model->bounds, staged.placement.WorldFromModel(shot.ground_normal)))
      box.extend(corner);
  }
  const double heading_deg = AnglesOf(shot.view.world_from_camera.col(2)).azimuth_deg + kMiniatureTurnDeg;
  const float radius = std::max(0.7F * box.diagonal().norm(), kLeastRadiusM);
  const auto focal_px = static_cast<float>(1.5 * size.height);
  return View::Centred(size, focal_px,
                       box.center() - 3 * radius * DirectionInWorld({heading_deg, kMiniaturePitchDeg}),
                       heading_deg, kMiniaturePitchDeg);
}

Shot MiniatureShot(const Shot& shot, const Stage& stage, const View& view) {
  Shot small;
  small.view = view;
  small.picture = cv::Mat3b(view.size, cv::Vec3b::all(60));
  small.camera.response = shot.camera.response;
  small.baseline_m = BaselineFor(view);
  small.disparity = cv::Mat_<std::uint16_t>(view.size, 0);
  small.sunlit = cv::Mat1b(view.size, 255);
  small.ground_normal = shot.ground_normal;
  small.light = shot.light;

  std::vector<Keepout> models;
  for (const StagedModel& staged : stage.models) {
    const Eigen::Affine3f world_from_model = staged.placement.WorldFromModel(shot.ground_normal);
    models.emplace_back(Grown(view.Bounds(Corners(staged.model->bounds, world_from_model)), kCutAwayMarginPx),
                        1 / view.Homogeneous(world_from_model.translation() - view.eye).z());
  }
  const RealScene scene = ReconstructScene(shot, {});
  PaintGround(shot, scene, small);
  PaintThings(shot, scene, models, small);
  const GroundNearness ground(small);
  for (auto pixel = small.disparity.begin(); pixel != small.disparity.end(); ++pixel) {
    if (*pixel == 0)
      *pixel = cv::saturate_cast<std::uint16_t>(kDisparityUnitsPerPixel * view.fx * small.baseline_m *
                                                ground(pixel.pos().x, pixel.pos().y));
  }
  return small;
}

void MarkMiniature(const Shot& shot, const Stage& stage, const View& view, cv::Mat3b& picture) {
  const cv::Scalar white = cv::Scalar::all(255);
  const auto mark = [&](const Eigen::Vector3f& from, const Eigen::Vector3f& to, const cv::Scalar& colour) {
    DrawLine(view, from, to, colour, picture);
    if (const auto pixel = view.PixelOf(to)) cv::circle(picture, *pixel, 4, colour, cv::FILLED, cv::LINE_AA);
  };
  const View& camera = shot.view;
  const float length = view.eye.z() / 14;
  const auto corner = [&](int i) -> Eigen::Vector3f {
    const Eigen::Array2f pixel((i + 1) / 2 % 2 * camera.size.width, i / 2 % 2 * camera.size.height);
    return camera.eye + length * camera.Ray(pixel.x(), pixel.y());
  };
  for (int i = 0; i < 4; ++i) {
    DrawLine(view, camera.eye, corner(i), white, picture);
    DrawLine(view, corner(i), corner(i + 1), white, picture);
  }
  mark({camera.eye.x(), camera.eye.y(), 0}, camera.eye, white);
  const Eigen::Vector3f middle = view.GroundAt(view.cx, view.cy, shot.ground_normal).value_or(camera.eye);
  if (shot.light.HasSun()) mark(middle, middle + 4 * length * shot.light.sun_in_world, {0, 220, 255});
  if (stage.spot) mark(stage.spot->target, stage.spot->position, {180, 130, 255});
  cv::rectangle(picture, view.Whole(), white);
}

}  // namespace gnomon::render
