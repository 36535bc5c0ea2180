#pragma once

#include "render/planes/prepared_model.h"
#include "render/shot.h"
#include "render/stage.h"

// Models and shots whose light is known in closed form.

namespace gnomon::render {

Material Matte(float albedo);

/// A rectangle from `corner` along `across` and `up`, facing across x up.
void AddRectangle(const Eigen::Vector3f& corner, const Eigen::Vector3f& across, const Eigen::Vector3f& up,
                  const Material& material, Model& model);
void AddBox(const Eigen::AlignedBox3f& box, const Material& material, Model& model);

Model Box(const Eigen::Vector3f& low, const Eigen::Vector3f& high, const Material& material = Matte(0));
Model Ball(float radius, float centre_height, const Material& material, int sides = 32);

Stage StageOf(Model model, const Placement& placement = {});

/// The grey of `OpenGround`'s picture, which is linear.
inline constexpr float kGroundGrey = 200;

/// Level ground under a uniform sky, seen from `eye`, which looks at `target`.
Shot OpenGround(const Eigen::Vector3f& eye, const Eigen::Vector3f& target, const SunAndSky& light,
                const SkyAngles& sun = {90, 45}, cv::Size size = {320, 240});

/// Gives the shot the exact disparity of the ground and of `boxes`. Returns the pixels that show a box.
cv::Mat1b AddRealBoxes(const std::vector<Eigen::AlignedBox3f>& boxes, Shot& shot);

/// The red, green and blue, 0..1, of the pixel that shows a point.
Rgb ColourAt(const cv::Mat3b& picture, const Shot& shot, const Eigen::Vector3f& point);

/// The same over the ground's own grey.
Rgb KeptAt(const cv::Mat3b& picture, const Shot& shot, const Eigen::Vector3f& point);

}  // namespace gnomon::render
