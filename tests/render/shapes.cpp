#include "tests/render/shapes.h"

namespace gnomon::render {

Material Matte(float albedo) {
  Material material;
  material.colour = Rgb::Constant(albedo);
  return material;
}

void AddRectangle(const Eigen::Vector3f& corner, const Eigen::Vector3f& across, const Eigen::Vector3f& up,
                  const Material& material, Model& model) {
  const auto first = static_cast<std::uint32_t>(model.vertices.size());
  for (const Eigen::Vector2f& at :
       {Eigen::Vector2f(0, 0), Eigen::Vector2f(1, 0), Eigen::Vector2f(1, 1), Eigen::Vector2f(0, 1)}) {
    model.vertices.push_back(
        {corner + at.x() * across + at.y() * up, across.cross(up).normalized(), {at.x(), 1 - at.y()}});
  }
  model.batches.push_back({static_cast<std::uint32_t>(model.triangles.size()), 2,
                           static_cast<std::uint32_t>(model.materials.size())});
  model.triangles.push_back({first, first + 1, first + 2});
  model.triangles.push_back({first, first + 2, first + 3});
  model.materials.push_back(material);
}

void AddBox(const Eigen::AlignedBox3f& box, const Material& material, Model& model) {
  const Eigen::Matrix3f edges = box.sizes().asDiagonal();
  for (int axis = 0; axis < 3; ++axis) {
    AddRectangle(box.min(), edges.col((axis + 2) % 3), edges.col((axis + 1) % 3), material, model);
    AddRectangle(box.min() + edges.col(axis), edges.col((axis + 1) % 3), edges.col((axis + 2) % 3), material,
                 model);
  }
  model.batches = {{.count = static_cast<std::uint32_t>(model.triangles.size())}};
}

Model Box(const Eigen::Vector3f& low, const Eigen::Vector3f& high, const Material& material) {
  Model model;
  AddBox({low, high}, material, model);
  return model;
}

Model Ball(float radius, float centre_height, const Material& material, int sides) {
  std::vector<Eigen::Vector2f> profile;
  for (int i = 0; i <= sides / 2; ++i) {
    const float angle = 2 * kPi * static_cast<float>(i) / static_cast<float>(sides);
    profile.emplace_back(i == sides / 2 ? 0 : radius * std::sin(angle),
                         centre_height - radius * std::cos(angle));
  }
  return Lathe(profile, sides, material);
}

Stage StageOf(Model model, const Placement& placement) {
  return {.models = {{Prepare(std::move(model)), placement}}, .spot = std::nullopt};
}

Shot OpenGround(const Eigen::Vector3f& eye, const Eigen::Vector3f& target, const SunAndSky& light,
                const SkyAngles& sun, cv::Size size) {
  const SkyAngles gaze = AnglesOf((target - eye).normalized());
  Shot shot;
  shot.view =
      View::Centred(size, 0.85F * static_cast<float>(size.width), eye, gaze.azimuth_deg, gaze.elevation_deg);
  shot.picture = cv::Mat3b(size, cv::Vec3b::all(static_cast<std::uint8_t>(kGroundGrey)));
  const Rgb sky = 255 * light.sky / kPi;
  for (int row = 0; row < size.height && shot.view.Ray(0, static_cast<float>(row)).z() > 0; ++row) {
    shot.picture.row(row) = cv::Vec3b(cv::Vec3f(sky[2], sky[1], sky[0]));
  }
  shot.camera.response = Response::Gamma(1);
  shot.light.sun_in_world = DirectionInWorld(sun);
  shot.light.irradiance = light;
  shot.light.ground_radiance = Rgb::Constant(kGroundGrey / 255);
  return shot;
}

cv::Mat1b AddRealBoxes(const std::vector<Eigen::AlignedBox3f>& boxes, Shot& shot) {
  const View& view = shot.view;
  shot.baseline_m = 0.3F;
  shot.disparity.create(view.size);
  cv::Mat1b on_box(view.size, 0);
  for (int row = 0; row < view.size.height; ++row) {
    for (int column = 0; column < view.size.width; ++column) {
      const Eigen::Array3f ray = view.Ray(static_cast<float>(column), static_cast<float>(row));
      float nearness = std::max(-ray.z() / view.eye.z(), 0.0F);
      for (const Eigen::AlignedBox3f& box : boxes) {
        const Eigen::Array3f low = (box.min() - view.eye).array() / ray;
        const Eigen::Array3f high = (box.max() - view.eye).array() / ray;
        const float entry = low.min(high).maxCoeff();
        if (entry <= 0 || entry > low.max(high).minCoeff() || 1 / entry < nearness) continue;
        nearness = 1 / entry;
        on_box(row, column) = 255;
      }
      shot.disparity(row, column) =
          cv::saturate_cast<std::uint16_t>(256 * view.fx * shot.baseline_m * nearness);
    }
  }
  shot.still_disparity = shot.disparity.clone();
  return on_box;
}

Rgb ColourAt(const cv::Mat3b& picture, const Shot& shot, const Eigen::Vector3f& point) {
  const cv::Vec3b& bgr = picture(shot.view.PixelOf(point).value());
  return Rgb(bgr[2], bgr[1], bgr[0]) / 255;
}

Rgb KeptAt(const cv::Mat3b& picture, const Shot& shot, const Eigen::Vector3f& point) {
  return ColourAt(picture, shot, point) * 255 / kGroundGrey;
}

}  // namespace gnomon::render
