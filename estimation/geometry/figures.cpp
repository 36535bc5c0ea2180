#include "estimation/geometry/figures.h"

#include <numeric>
#include <opencv2/imgproc.hpp>

#include "estimation/daylight/light.h"
#include "estimation/geometry/solver_options.h"

namespace gnomon {
namespace {

using Pixels = std::vector<cv::Point>;

/// The parts of a set of pixels that hang together, across gaps of up to `gap_px`. Each is row by row.
std::vector<Pixels> PartsOf(const Pixels& pixels, int gap_px) {
  if (pixels.empty()) return {};
  const cv::Rect box = cv::boundingRect(pixels);
  cv::Mat1b mask(box.size(), 0);
  for (const cv::Point pixel : pixels) mask(pixel - box.tl()) = 255;
  cv::dilate(mask, mask, cv::Mat::ones(gap_px + 1, gap_px + 1, CV_8U));
  cv::Mat1i ids;
  std::vector<Pixels> parts(static_cast<size_t>(cv::connectedComponents(mask, ids) - 1));
  for (const cv::Point pixel : pixels) parts[static_cast<size_t>(ids(pixel - box.tl()) - 1)].push_back(pixel);
  return parts;
}

cv::Point2f MeanOf(std::span<const cv::Point> pixels) {
  cv::Point2d sum;
  for (const cv::Point pixel : pixels) sum += cv::Point2d(pixel);
  return sum / static_cast<double>(pixels.size());
}

/// The ends of each row, which have the same convex hull as all the pixels.
std::vector<cv::Point2f> RowEnds(const Pixels& pixels) {
  std::vector<cv::Point2f> ends;
  for (size_t i = 0; i < pixels.size(); ++i) {
    if (i == 0 || i + 1 == pixels.size() || pixels[i - 1].y != pixels[i + 1].y) ends.emplace_back(pixels[i]);
  }
  return ends;
}

bool IsWhole(cv::Rect box, cv::Size picture) {
  return (box & cv::Rect(2, 2, picture.width - 4, picture.height - 4)) == box;
}

Figure OutlineOf(const Pixels& body, cv::Size picture) {
  Figure figure;
  figure.box = cv::boundingRect(body);
  figure.centre = MeanOf(body);
  figure.area_px = ToFloat(body.size());
  if (!IsWhole(figure.box, picture)) return figure;

  cv::Matx22f scatter = cv::Matx22f::eye();
  for (const cv::Point pixel : body) {
    const cv::Vec2f offset = cv::Point2f(pixel) - figure.centre;
    scatter += offset * offset.t();
  }
  const float lean = scatter(0, 1) / scatter(1, 1);
  const auto on_axis = [&](float y) {
    return cv::Point2f(figure.centre.x + lean * (y - figure.centre.y), y);
  };
  figure.head = on_axis(ToFloat(figure.box.y) - 0.5F);
  figure.foot = on_axis(ToFloat(figure.box.br().y) - 0.5F);

  const float height_px = ToFloat(figure.box.height);
  const float width_px = std::sqrt(12 * (scatter(0, 0) - lean * scatter(0, 1)) / figure.area_px);
  const auto width_between = [&](float top, float bottom) {
    const int first = figure.box.y + Nearest(top * height_px);
    const int end = figure.box.y + Nearest(bottom * height_px) + 1;
    return ToFloat(std::ranges::count_if(body, [&](cv::Point at) { return at.y >= first && at.y < end; })) /
           ToFloat(end - first);
  };
  if (height_px > kFigure.least_slenderness * width_px && height_px < kFigure.most_slenderness * width_px &&
      width_between(0, 0.1F) < kFigure.widest_head * width_px &&
      width_between(0.2F, 0.45F) > kFigure.narrowest_chest * width_px && std::abs(lean) < 0.6F) {
    figure.kind = Figure::Kind::kPerson;
    return figure;
  }
  std::vector<cv::Point2f> hull;
  cv::convexHull(RowEnds(body), hull);
  if (figure.area_px > kFigure.least_solidity * cv::contourArea(hull) && height_px < 2.5F * width_px)
    figure.kind = Figure::Kind::kVehicle;
  return figure;
}

/// Grey legs are often labelled as shadow. They lie on the person's axis, down to where the line of the rest
/// of the shadow meets it. Moves them to the body, and returns whether there were any.
bool RecoverLegs(const Figure& person, Pixels& body, Pixels& shadow) {
  const cv::Point2f axis = person.foot - person.head;
  const auto beside_px = [&](cv::Point pixel) {
    return ToFloat((cv::Point2f(pixel) - person.foot).cross(axis)) / axis.y;
  };
  const auto is_on_axis = [&](cv::Point pixel) {
    return std::abs(beside_px(pixel)) < kFigure.legs_half_width * axis.y;
  };
  cv::Matx22d normal;
  cv::Vec2d sums;
  for (const cv::Point pixel : shadow) {
    if (is_on_axis(pixel)) continue;
    const cv::Vec2d terms(1, beside_px(pixel));
    normal += terms * terms.t();
    sums += terms * pixel.y;
  }
  if (2 * normal(0, 0) < static_cast<double>(shadow.size())) return false;
  const cv::Vec2d line = normal.solve(sums, cv::DECOMP_LU);
  const double lost_px = line[0] - person.foot.y;
  if (std::abs(line[1]) > kFigure.steepest_shadow || lost_px < kFigure.shortest_lost_legs * axis.y ||
      lost_px > axis.y)
    return false;
  const auto is_leg = [&](cv::Point pixel) { return pixel.y <= line[0] && is_on_axis(pixel); };
  if (static_cast<double>(std::ranges::count_if(shadow, is_leg)) <
      lost_px * kFigure.legs_half_width * axis.y / 2)
    return false;
  std::ranges::copy_if(shadow, std::back_inserter(body), is_leg);
  std::erase_if(shadow, is_leg);
  return true;
}

std::optional<cv::Point2f> FindTip(const Figure& person, const Pixels& shadow, const GroundCamera& view) {
  const std::optional<Standing> standing = StandingOf(person, view);
  if (!standing) return std::nullopt;
  std::vector<std::pair<Eigen::Vector3f, cv::Point>> points;
  for (const cv::Point pixel : shadow) {
    const std::optional<Eigen::Vector3f> point = view.GroundAt(pixel);
    if (!point) return std::nullopt;
    points.emplace_back(*point - standing->place, pixel);
  }
  const auto far_part = points.begin() + std::ssize(points) / 25 + 1;
  std::ranges::nth_element(points, far_part, std::greater(),
                           [](const auto& at) { return at.first.squaredNorm(); });
  Eigen::Vector3f along = Eigen::Vector3f::Zero();
  for (auto point = points.begin(); point != far_part; ++point) along += point->first;
  along.normalize();
  // A shadow that is bent falls on a wall, or is somebody else's.
  const float widest_m = kFigure.widest_shadow * kFigure.person_height_m * standing->size;
  float length_m = 0;
  size_t strays = 0;
  for (const auto& [offset, pixel] : points) {
    length_m = std::max(length_m, offset.dot(along));
    strays += (offset - offset.dot(along) * along).norm() > widest_m ? 1U : 0U;
  }
  if (10 * strays > points.size()) return std::nullopt;
  return view.PixelOf(standing->place + length_m * along);
}

Reaches OverhangOf(const Pixels& body, const Pixels& shadow) {
  return (ReachesOf(RowEnds(shadow)) - ReachesOf(RowEnds(body))).max(0) / std::sqrt(ToFloat(body.size()));
}

/// Gives each part of the shadows to the figure that it touches. One that touches several is nobody's.
std::vector<Pixels> ShadowsOf(std::span<const Figure> figures, const Pixels& shadows, int gap_px) {
  std::vector<Pixels> owned(figures.size());
  std::vector<bool> is_shared(figures.size());
  for (const Pixels& part : PartsOf(shadows, gap_px)) {
    std::vector<size_t> touched;
    for (size_t i = 0; i < figures.size(); ++i) {
      const cv::Rect box = figures[i].box;
      const int margin = gap_px + box.height / 8;
      const cv::Rect base(box.x - margin, box.y + box.height / 2, box.width + 2 * margin,
                          box.height / 2 + margin);
      if (std::ranges::any_of(part, [&](cv::Point pixel) { return base.contains(pixel); }))
        touched.push_back(i);
    }
    for (const size_t i : touched) {
      owned[i].insert(owned[i].end(), part.begin(), part.end());
      if (touched.size() > 1) is_shared[i] = true;
    }
  }
  for (size_t i = 0; i < figures.size(); ++i) {
    if (is_shared[i]) owned[i].clear();
  }
  return owned;
}

/// A round head reaches higher along a slanting ray: this is the height at which the ray crosses the axis.
float SeeminglyTaller(float rise_over_run) {
  return 1 + kFigure.head_radius * (std::sqrt(1 + Square(rise_over_run)) - 1);
}

std::optional<Standing> StandingPerson(const Figure& person, const GroundCamera& view) {
  const std::optional<Eigen::Vector3f> toe = view.GroundAt(person.foot);
  if (!toe) return std::nullopt;
  const Eigen::Vector3f to_head = view.Ray(person.head);
  const float rise = to_head.z() / std::max(1e-3F, to_head.head<2>().norm());
  const float range_m = std::max(1e-3F, toe->norm());
  const float height_m =
      (view.eye().z() + rise * range_m) / (SeeminglyTaller(rise) - kFigure.toe_to_middle * rise);
  if (!(height_m > 0)) return std::nullopt;
  return Standing{*toe * (1 + kFigure.toe_to_middle * height_m / range_m),
                  height_m / kFigure.person_height_m};
}

std::optional<Standing> StandingVehicle(const Figure& vehicle, const GroundCamera& view) {
  const Eigen::Vector3f ray = view.Ray(vehicle.centre);
  const Eigen::Vector3f direction = ray.normalized();
  const Eigen::Vector3f course = CourseOf(vehicle, view);
  // The shares of its box that a car fills from the front, the side and above.
  const float area_m2 = 0.82F * kFigure.car_width_m * kFigure.car_height_m * std::abs(direction.dot(course)) +
                        0.7F * kFigure.car_length_m * kFigure.car_height_m *
                            std::abs(direction.x() * course.y() - direction.y() * course.x()) +
                        0.8F * kFigure.car_length_m * kFigure.car_width_m * std::abs(direction.z());
  const float solid_angle = vehicle.area_px / (Square(view.focal_px()) * ray.squaredNorm() * ray.norm());
  const float size_per_metre = std::sqrt(solid_angle / area_m2);
  const float descent = kFigure.car_height_m / 2 * size_per_metre - direction.z();
  if (!(descent > 0)) return std::nullopt;
  const float range_m = view.eye().z() / descent;
  return Standing{{range_m * direction.x(), range_m * direction.y(), 0}, range_m * size_per_metre};
}

}  // namespace

Reaches ReachesOf(std::span<const cv::Point2f> points) {
  static const Reaches kAngles =
      Reaches::LinSpaced(0, Reaches::SizeAtCompileTime - 1) * 2 * kPi / Reaches::SizeAtCompileTime;
  static const Reaches kRight = kAngles.cos();
  static const Reaches kDown = kAngles.sin();
  Reaches reaches = Reaches::Constant(std::numeric_limits<float>::lowest());
  for (const cv::Point2f point : points) reaches = reaches.max(point.x * kRight + point.y * kDown);
  return reaches;
}

std::vector<Figure> FindFigures(const Grid& grid, const Labelling& labelling, bool with_shadows,
                                const GroundCamera& view) {
  std::vector<Pixels> movers(static_cast<size_t>(labelling.group_count));
  std::vector<Pixels> shadows(movers.size());
  const auto group_of = [&](cv::Point pixel) {
    return static_cast<size_t>(labelling.groups(grid.CellOf(pixel)));
  };
  for (const cv::Point pixel : labelling.movers) movers[group_of(pixel)].push_back(pixel);
  for (const cv::Point pixel : labelling.shadows) {
    if (with_shadows) shadows[group_of(pixel)].push_back(pixel);
  }
  const int gap_px = grid.step() / 2 + 1;
  std::vector<Figure> all;
  for (size_t group = 0; group < movers.size(); ++group) {
    if (std::ssize(movers[group]) < kFigure.fewest_pixels) continue;
    std::vector<Pixels> bodies = PartsOf(movers[group], gap_px);
    const size_t largest = std::ranges::max(bodies, {}, &Pixels::size).size();
    std::erase_if(bodies, [&](const Pixels& body) {
      return std::ssize(body) < kFigure.fewest_pixels || 20 * body.size() < largest;
    });
    std::vector<Figure> figures;
    figures.reserve(bodies.size());
    for (const Pixels& body : bodies) figures.push_back(OutlineOf(body, grid.picture()));
    std::vector<Pixels> owned = ShadowsOf(figures, shadows[group], gap_px);
    for (size_t i = 0; i < figures.size(); ++i) {
      Figure& figure = all.emplace_back(figures[i]);
      if (std::ssize(owned[i]) < kFigure.fewest_shadow_pixels ||
          !IsWhole(cv::boundingRect(owned[i]), grid.picture()))
        continue;
      if (figure.kind == Figure::Kind::kPerson && RecoverLegs(figure, bodies[i], owned[i]))
        figure = OutlineOf(bodies[i], grid.picture());
      if (figure.kind == Figure::Kind::kPerson) figure.tip = FindTip(figure, owned[i], view);
      if (figures[i].kind == Figure::Kind::kVehicle) figure.overhang = OverhangOf(bodies[i], owned[i]);
    }
  }
  return all;
}

std::optional<Standing> StandingOf(const Figure& figure, const GroundCamera& view) {
  return figure.kind == Figure::Kind::kPerson ? StandingPerson(figure, view) : StandingVehicle(figure, view);
}

Eigen::Vector3f CourseOf(const Figure& figure, const GroundCamera& view) {
  const Eigen::Vector3f from = view.Ray(figure.centre);
  const Eigen::Vector3f to = view.Ray(figure.centre + figure.motion_px);
  const Eigen::Vector3f level = from * to.z() - to * from.z();
  return level.isZero(1e-9F) ? Eigen::Vector3f::UnitX() : level.normalized();
}

Eigen::Vector2f TipMiss(const Figure& person, const Standing& standing, const GroundCamera& view,
                        const Eigen::Vector2f& shadow) {
  const float height_m =
      standing.size * kFigure.person_height_m * SeeminglyTaller(1 / std::max(1e-3F, shadow.norm()));
  const cv::Point2f tip = person.tip.value_or(person.foot);
  const cv::Point2f miss =
      view.PixelOf(standing.place + height_m * Eigen::Vector3f(shadow.x(), shadow.y(), 0)) - tip;
  const cv::Point2f along = tip - person.foot;
  const float length_px = std::sqrt(along.dot(along)) + 1e-6F;
  const float stance = Square(ToFloat(kSolver.outline_deviation_px)) +
                       Square(ToFloat(kSolver.gait_deviation_log) * (person.foot.y - person.head.y));
  return Eigen::Vector2f(
             miss.dot(along) / std::sqrt(stance + Square(ToFloat(kSolver.tip_deviation) * length_px)),
             ToFloat(miss.cross(along)) / std::sqrt(stance)) /
         length_px;
}

std::optional<Eigen::Vector2f> ShadowPerHeight(const Figure& person, const GroundCamera& view) {
  const std::optional<Standing> standing = StandingOf(person, view);
  const std::optional<Eigen::Vector3f> tip = person.tip ? view.GroundAt(*person.tip) : std::nullopt;
  if (!standing || !tip) return std::nullopt;
  const Eigen::Vector2f seeming =
      (*tip - standing->place).head<2>() / (standing->size * kFigure.person_height_m);
  return seeming / SeeminglyTaller(1 / std::max(1e-3F, seeming.norm()));
}

}  // namespace gnomon
