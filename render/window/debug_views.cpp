#include "render/window/debug_views.h"

#include "render/planes/prepared_model.h"
#include "render/real/real_scene.h"
#include "render/window/lines.h"

namespace gnomon::render {
namespace {

const cv::Scalar kGroundPlaneColour(255, 220, 0);
const cv::Scalar kObjectPlaneColour(255, 0, 255);
const cv::Scalar kVolumeColour(0, 200, 255);

void DrawPlanes(const View& view, const PreparedModel& model, const Eigen::Affine3f& world_from_model,
                cv::Mat3b& picture) {
  const auto line = [&](const Eigen::Vector3f& from, const Eigen::Vector3f& to, const cv::Scalar& colour) {
    DrawLine(view, world_from_model * from, world_from_model * to, colour, picture);
  };
  constexpr int kLast = GroundShadowingPlane::kSide - 1;
  constexpr int kLines = 12;
  for (int i = 0; i <= kLines; ++i) {
    const int at = i * kLast / kLines;
    line(model.ground.PointAt(at, 0), model.ground.PointAt(at, kLast), kGroundPlaneColour);
    line(model.ground.PointAt(0, at), model.ground.PointAt(kLast, at), kGroundPlaneColour);
  }
  for (const ObjectPlane& plane : model.atlas.planes) {
    const Eigen::Vector3f corner = plane.origin - (plane.across + plane.down) / 2;
    const Eigen::Vector3f across = plane.across * plane.size[0];
    const Eigen::Vector3f down = plane.down * plane.size[1];
    for (const Eigen::Vector3f& side : {across, down}) {
      line(corner, corner + side, kObjectPlaneColour);
      line(corner + across + down, corner + side, kObjectPlaneColour);
    }
  }
}

void DrawVolume(const Shot& shot, const PreparedModel& model, const Eigen::Affine3f& world_from_model,
                cv::Mat3b& picture) {
  if (!shot.light.HasSun() || !model.caster.closed() || model.mesh.animation || !model.mesh.cut.empty())
    return;
  const Eigen::Vector3f& sun = shot.light.sun_in_world;
  const Eigen::Vector3f in_model = world_from_model.linear().transpose() * sun;
  const ShadowCaster::Volume volume = model.caster.VolumeFor({in_model.x(), in_model.y(), in_model.z(), 0});
  const std::vector<Eigen::Vector3f>& positions = model.caster.positions();
  for (const Triangle& triangle : volume.triangles) {
    if (triangle[1] >= positions.size() || triangle[2] < positions.size())
      continue;  // Not on the silhouette.
    const Eigen::Vector3f from = world_from_model * positions[triangle[0]];
    const float drop =
        std::max(shot.ground_normal.dot(from), 0.0F) / std::max(shot.ground_normal.dot(sun), 0.01F);
    DrawLine(shot.view, from, from - drop * sun, kVolumeColour * 0.7, picture);
    DrawLine(shot.view, from, world_from_model * positions[triangle[1]], kVolumeColour, picture);
  }
}

/// The ground plane's image for each light of the sky, side by side.
void DrawBasisImages(const PreparedModel& model, cv::Mat3b& picture) {
  constexpr int kSide = GroundShadowingPlane::kSide;
  const auto lights = static_cast<int>(model.dome.sky_lights());
  const auto columns = static_cast<int>(std::ceil(std::sqrt(lights * picture.size().aspectRatio())));
  cv::Mat1b sheet((lights + columns - 1) / columns * (kSide + 2), columns * (kSide + 2), 128);
  const cv::Mat layers = cv::Mat(model.basis.ground).reshape(4, lights / 4 * kSide);
  for (int i = 0; i < lights; ++i) {
    cv::Mat1b tile =
        sheet(cv::Rect(i % columns * (kSide + 2) + 1, i / columns * (kSide + 2) + 1, kSide, kSide));
    cv::extractChannel(layers.rowRange(i / 4 * kSide, (i / 4 + 1) * kSide), tile, i % 4);
    cv::flip(tile, tile, 0);  // North up.
  }
  cv::resize(sheet, sheet, picture.size(), 0, 0, cv::INTER_AREA);
  cv::cvtColor(sheet, picture, cv::COLOR_GRAY2BGR);
}

/// The things by their nearness; the ground and the sky are the picture, dimmed.
void DrawRealDepth(const Shot& shot, cv::Mat3b& picture) {
  const RealScene scene = ReconstructScene(shot, shot.view.Whole());
  cv::Mat1f roots;
  cv::sqrt(scene.things * shot.view.eye.z(), roots);
  cv::Mat3b colours;
  cv::Mat1b levels;
  roots.convertTo(levels, CV_8U, 255);
  cv::applyColorMap(levels, colours, cv::COLORMAP_TURBO);
  picture.convertTo(picture, CV_8U, 0.35);
  colours.copyTo(picture, scene.things > 0);
}

}  // namespace

void DrawDebugView(DebugView which, const Shot& shot, const Stage& stage, const PreparedModel& selected,
                   cv::Mat3b& composite) {
  for (const StagedModel& staged : stage.models) {
    const Eigen::Affine3f world_from_model = staged.placement.WorldFromModel(shot.ground_normal);
    if (which == DebugView::kPlanes) DrawPlanes(shot.view, *staged.model, world_from_model, composite);
    if (which == DebugView::kVolumes) DrawVolume(shot, *staged.model, world_from_model, composite);
  }
  if (which == DebugView::kBasisImages && !selected.basis.ground.empty())
    DrawBasisImages(selected, composite);
  if (which == DebugView::kRealDepth) DrawRealDepth(shot, composite);
}

}  // namespace gnomon::render
