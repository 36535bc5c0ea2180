// Constructive solid geometry and stand-ins.

#include "render/model/solids.h"
#include "tests/render/drawing.h"

namespace gnomon::render {
namespace {

using Cuts = Drawing;
using StandIns = Drawing;

/// A box or a ball, which a ray meets in closed form.
struct Convex {
  Eigen::AlignedBox3f box;
  bool is_ball;
  Operation operation;

  /// Where the ray enters and leaves; the other way round if it misses.
  std::array<float, 2> Span(const Eigen::Vector3f& from, const Eigen::Vector3f& along) const {
    if (!is_ball) {
      const Eigen::Array3f low = (box.min() - from).array() / along.array();
      const Eigen::Array3f high = (box.max() - from).array() / along.array();
      return {low.min(high).maxCoeff(), low.max(high).minCoeff()};
    }
    const float nearest = (box.center() - from).dot(along);
    const float square =
        box.sizes().x() * box.sizes().x() / 4 - (from + nearest * along - box.center()).squaredNorm();
    return square > 0 ? std::array{nearest - std::sqrt(square), nearest + std::sqrt(square)}
                      : std::array{1.0F, 0.0F};
  }

  Eigen::Vector3f NormalAt(const Eigen::Vector3f& point) const {
    const Eigen::Vector3f offset = (point - box.center()).cwiseQuotient(box.sizes());
    int axis = 0;
    offset.cwiseAbs().maxCoeff(&axis);
    return is_ball ? offset.normalized()
                   : Eigen::Vector3f(Eigen::Vector3f::Unit(axis) * (offset[axis] > 0 ? 1 : -1));
  }
};

/// Ray casting of the same solids.
struct CutReference {
  std::vector<Convex> solids;
  bool digs;

  /// Where a ray first enters the result: the distance, and the solid, which is null for the ground.
  std::optional<std::pair<float, const Convex*>> Cast(const Eigen::Vector3f& from,
                                                      const Eigen::Vector3f& along) const {
    std::multimap<float, const Convex*> crossings = {{-from.z() / along.z(), nullptr}};
    std::vector<std::array<float, 2>> spans;
    for (const Convex& solid : solids) {
      for (const float distance : spans.emplace_back(solid.Span(from, along)))
        crossings.emplace(distance, &solid);
    }
    for (const auto& [distance, solid] : crossings) {
      const float past = distance + 2e-4F;
      bool added = false;
      bool kept = true;
      for (std::size_t i = 0; i < solids.size(); ++i) {
        const bool inside = spans[i][0] < past && past < spans[i][1];
        added = added || (inside && solids[i].operation == Operation::kAdd);
        kept = kept && solids[i].operation != (inside ? Operation::kSubtract : Operation::kIntersect);
      }
      const bool below = (from + past * along).z() < 0;
      if (distance > 0 && (digs ? below && !(added && kept) : below || (added && kept)))
        return std::pair{distance, solid};
    }
    return std::nullopt;
  }

  /// The share of the sun's irradiance that a pixel's surface gets, and whether that is the real ground.
  std::pair<float, bool> Shade(const Shot& shot, cv::Point pixel) const {
    const Eigen::Vector3f ray =
        shot.view.Ray(static_cast<float>(pixel.x), static_cast<float>(pixel.y)).normalized();
    const auto [distance, solid] = Cast(shot.view.eye, ray).value();
    const Eigen::Vector3f point = shot.view.eye + distance * ray;
    const bool is_real = solid == nullptr || (digs && point.z() > -3e-4F);
    Eigen::Vector3f normal = is_real ? Eigen::Vector3f::UnitZ() : solid->NormalAt(point);
    if (normal.dot(ray) > 0) normal = -normal;
    const bool is_lit = !Cast(point + 2e-3F * normal, shot.light.sun_in_world);
    return {is_lit ? std::max(normal.dot(shot.light.sun_in_world), 0.0F) : 0, is_real};
  }

  Model Mesh() const {
    std::vector<Operand> operands;
    for (const Convex& solid : solids) {
      Model model = ModelOf(
          {solid.is_ball ? Primitive::Kind::kSphere : Primitive::Kind::kBox, solid.box.sizes()}, Matte(0.1F));
      const Eigen::Vector3f centre = solid.box.center();
      Transform(Eigen::Affine3f(Eigen::Translation3f(centre.x(), centre.y(), solid.box.min().z())), model);
      operands.push_back({std::move(model), solid.operation});
    }
    return Combine(operands, digs);
  }
};

Convex Cuboid(const Eigen::Vector3f& low, const Eigen::Vector3f& high, Operation operation) {
  return {{low, high}, false, operation};
}
Convex Sphere(const Eigen::Vector3f& centre, float radius, Operation operation) {
  return {{centre.array() - radius, centre.array() + radius}, true, operation};
}

TEST_F(Cuts, MatchARayCastReferenceWithTheirShadows) {
  using enum Operation;
  const std::vector<CutReference> cases = {
      {{Cuboid({-0.8F, -0.8F, 0}, {0.8F, 0.8F, 1.6F}, kAdd), Sphere({0, 0, 0.8F}, 1.1F, kIntersect),
        Sphere({0.3F, -0.6F, 1.3F}, 0.6F, kSubtract), Cuboid({-1, -0.2F, 0.4F}, {1, 0.3F, 0.8F}, kSubtract)},
       false},
      {{Cuboid({-1.2F, -1, -0.9F}, {1.2F, 1, 0}, kAdd), Sphere({1.2F, 0.5F, 0}, 0.8F, kAdd),
        Cuboid({-0.5F, 0.2F, -2}, {-0.1F, 0.5F, 0}, kSubtract)},
       true}};
  for (const CutReference& reference : cases) {
    // The models are dark and the sun strong, so that light which has bounced does not count.
    Shot shot = OpenGround({1.5F, -3.5F, 4}, {0, 0, 0},
                           {.sun = Rgb::Constant(25), .sky = Rgb::Constant(0.001F)}, {250, 40});
    const cv::Mat3b picture = compositor.Draw(shot, StageOf(reference.Mesh()), {.antialias = 1});
    int virtual_pixels = 0;
    int different = 0;
    for (cv::Point pixel; pixel.y < picture.rows; ++pixel.y) {
      for (pixel.x = 0; pixel.x < picture.cols; ++pixel.x) {
        const auto [sun, is_real] = reference.Shade(shot, pixel);
        const float wanted = is_real ? (sun > 0 ? kGroundGrey : 0) : 255 * 0.1F / kPi * 25 * sun;
        const float drawn = picture(pixel)[1];
        virtual_pixels += is_real && sun > 0 ? 0 : 1;
        // The reference has no penumbra, so on the real ground only the shadow's side counts.
        different += std::abs(drawn - wanted) > (is_real ? kGroundGrey / 2 : 40) ? 1 : 0;
      }
    }
    EXPECT_GT(virtual_pixels, 5000);
    EXPECT_LT(100.0 * different / virtual_pixels, 0.5) << reference.digs;
    RecordProperty(reference.digs ? "excavation" : "model",
                   std::to_string(different) + " of " + std::to_string(virtual_pixels));
  }
}

TEST_F(Cuts, FloorOfAPitSeesTheSkyThroughItsOpening) {
  const Shot shot = OpenGround({0, -0.5F, 5}, {0, 0, 0}, kOvercast);
  Model hole = ModelOf({Primitive::Kind::kCylinder, {2, 2, 1}}, Matte(0.2F));
  Transform(Eigen::Affine3f(Eigen::Translation3f(0, 0, -1)), hole);
  Stage stage = StageOf(Combine(std::array{Operand{hole, Operation::kAdd}}, true));
  // A disc of radius r at height h takes r^2 / (r^2 + h^2) of the view; the walls throw back a little.
  EXPECT_THAT(KeptAt(compositor.Draw(shot, stage), shot, {0, 0, -1}), GreyNear(0.2 * 0.55, 0.015F));

  stage.models.push_back({Prepare(Box({-3, -0.1F, 0}, {3, 0.1F, 0.2F})), {.up_m = -0.6F}});
  const cv::Mat3b picture = compositor.Draw(shot, stage);
  EXPECT_THAT(KeptAt(picture, shot, {0, 0, -0.4F}), GreyNear(0, 0.005F)) << "a black pipe shows in the pit";
  EXPECT_THAT(KeptAt(picture, shot, {2, 0, -0.4F}), GreyNear(1, 0.02F)) << "and not through the ground";
}

TEST(CutSolids, MustBeClosedAndLeaveSomething) {
  const Operand box{Box({0, 0, 0}, {1, 1, 1}), Operation::kAdd};
  const auto refused = [&](const Operand& other, bool digs, const char* cause) {
    EXPECT_THAT(
        [&] {
          Prepare(Combine(std::array{box, other}, digs));
        },
        testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(cause)));
  };
  refused({ModelOf({.kind = Primitive::Kind::kPlane}, {}), Operation::kSubtract}, false, "closed solids");
  refused({Box({2, 2, 2}, {3, 3, 3}), Operation::kIntersect}, false, "leaves nothing");
  refused({Box({-1, -1, -1}, {2, 2, 2}), Operation::kSubtract}, false, "leaves nothing");
  refused(box, true, "below the ground");
}

TEST_F(StandIns, AreUnseenAndHideModels) {
  const Shot shot = OpenGround({0, 0, 1.5F}, {0, 6, 1}, kOvercast);
  Stage stage = StageOf(Box({-2, 6, 0}, {2, 6.1F, 3}));
  stage.stand_ins = {{PrepareUnlit(Box({-0.3F, 3, 0}, {0.3F, 3.2F, 2})), {}}};
  const cv::Mat3b picture = compositor.Draw(shot, stage);
  EXPECT_THAT(KeptAt(picture, shot, {0, 3, 1.2F}), GreyNear(1, 0.03F));
  EXPECT_THAT(KeptAt(picture, shot, {1.2F, 6, 1.2F}), GreyNear(0, 0.001F));
  stage.models.clear();
  EXPECT_EQ(cv::norm(compositor.Draw(shot, stage), shot.picture, cv::NORM_INF), 0);
}

TEST_F(StandIns, ReceiveAShadowThatWouldElseLieOnTheGround) {
  const Shot shot =
      OpenGround({-2, 0, 2}, {0, 6, 1}, {.sun = Rgb::Constant(3), .sky = Rgb::Constant(0.6F)}, {180, 20});
  Stage stage = StageOf(Box({-0.2F, 2.9F, 2.2F}, {0.2F, 3, 2.6F}));
  stage.stand_ins = {{PrepareUnlit(ModelOf({Primitive::Kind::kPlane, {6, 6, 3}}, {})), {.at = {0, 6}}}};
  const cv::Mat3b picture = compositor.Draw(shot, stage);
  const float ambient = (0.6F + kPi * kGroundGrey / 255) / 2;
  const float sun = 3 * static_cast<float>(std::cos(Radians(20)));
  const float height = 2.4F - 3 * static_cast<float>(std::tan(Radians(20)));
  EXPECT_THAT(KeptAt(picture, shot, {0, 6, height}), GreyNear(ambient / (ambient + sun), 0.03F));
  EXPECT_THAT(KeptAt(picture, shot, {0, 9.55F, 0}), GreyNear(1, 0.015F));
}

TEST_F(StandIns, ShadeModelsAndDoNotDarkenTheirOwnRealShadow) {
  Shot shot = OpenGround({0, 0, 2.5F}, {0, 6, 0.5F}, kHardSun, {90, 30});
  shot.light.irradiance.sky.setConstant(0.05F);
  shot.picture = cv::Vec3b::all(3);
  shot.light.ground_radiance.setZero();
  Stage stage = StageOf(Box({-0.5F, 5, 0}, {0.5F, 7, 0.5F}, Matte(1)));
  stage.stand_ins = {{PrepareUnlit(Box({8, 5.2F, 0}, {9, 5.8F, 9})), {}}};
  const cv::Mat3b picture = compositor.Draw(shot, stage);
  EXPECT_THAT(ColourAt(picture, shot, {0, 5.5F, 0.5F}), GreyNear(0.05 / kPi, 0.01F));
  EXPECT_THAT(ColourAt(picture, shot, {0, 6.6F, 0.5F}), GreyNear(1.55 / kPi, 0.02F));
  EXPECT_THAT(ColourAt(picture, shot, {-1.2F, 5.5F, 0}), GreyNear(3.0 / 255, 0.5F / 255));
  EXPECT_THAT(ColourAt(picture, shot, {-1.2F, 6.3F, 0}), GreyNear(0, 0.5F / 255));
}

}  // namespace
}  // namespace gnomon::render
