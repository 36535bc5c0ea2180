#pragma once

#include <functional>

#include "estimation/illumination/ambient_terms.h"

namespace gnomon {

enum class Lighting : std::uint8_t {
  kUnknown,
  kLit,
  kShade,
  kOdd,  ///< Neither as its albedo would look in the sun nor in shade: wet, under a cloud's edge or a
         ///< shadow's.
};

/// What is known of one cell of the ground. Radiances are over the GroundMeasurement's level.
struct GroundPatch {
  Lighting lighting = Lighting::kUnknown;
  bool clipped = false;
  Rgb lit = Rgb::Zero();    ///< Radiance in the sun, so proportional to the albedo. Zero if unknown.
  Rgb shade = Rgb::Zero();  ///< Radiance in shade over ShadeLight(). Zero if unknown.
  Rgb sky = Rgb::Ones();  ///< What it gets in shade for each unit of the sky's share, by way of walls too...
  Rgb bounce = Rgb::Zero();  ///< ...and what it gets besides.
  float learned_share = 1;   ///< The sky's, in green, when those two were last renewed.
  Seconds confirmed{};       ///< For how long it has looked as its albedo says.
  Seconds unchanged{};       ///< For how long `lighting` has been what it is.
  Seconds reviewed{};

  /// `shade_share` is the sky's share with the shade's bias.
  Rgb ShadeLight(const Rgb& shade_share) const { return shade_share * sky + bounce; }
  bool KnowsLit() const { return lit[1] > 0; }
  bool KnowsShade() const { return shade[1] > 0; }
};

/// What a review goes by.
struct ReviewBasis {
  GroundLight light;  ///< Its irradiance is the ground's level. Its share is 1 while it is unknown.
  Rgb shade_share;    ///< The share with the shade's bias.
  std::optional<Rgb> typical_lit;  ///< `GroundPatch::lit` of ground that shadows have crossed.
  Eigen::Vector3f sun;             ///< In the ground's frame; zero while it is unknown.
  Seconds daylight;                ///< So far. Lamps neither confirm an albedo nor outdate it.
  std::function<std::optional<AmbientTerms>(cv::Point cell)> ambient;
};

/// The albedos of the ground, and where its still shadows lie as the sun travels.
class AlbedoMap {
 public:
  explicit AlbedoMap(const Grid& grid);

  /// Judges a share of the rows again, from the still scene's picture, and more if the light has been
  /// revised. Returns that further share.
  float Review(const Background& background, const Surfaces& surfaces, const ReviewBasis& basis, float share);

  /// How shade looked holds no longer once the sun has set.
  void ForgetShade();

  const GroundPatch& operator()(cv::Point cell) const { return patches_[grid_.IndexOf(cell)]; }
  /// 255 on ground that is not known to be in shade.
  const cv::Mat1b& open_cells() const { return open_cells_; }
  /// 255 where a patch's look in shade is known.
  const cv::Mat1b& shade_cells() const { return shade_cells_; }

 private:
  GroundPatch& At(cv::Point cell) { return patches_[grid_.IndexOf(cell)]; }
  bool LooksLikeShade(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis) const;
  Lighting Judge(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis);
  void LearnShade(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis, Seconds since);
  void ReviewCell(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis);
  void ReviewRow(int row, const Background& background, const Surfaces& surfaces, const ReviewBasis& basis);

  Grid grid_;
  std::vector<GroundPatch> patches_;
  cv::Mat1b open_cells_;
  cv::Mat1b shade_cells_;
  std::vector<Rgb> row_;  ///< Radiance over the level along the row under review.
  RowSweep sweep_;
  std::optional<float> revision_log_;  ///< The share over the shade's share, at the last review.
  Eigen::Vector3f sun_when_shade_showed_ = Eigen::Vector3f::Zero();
};

}  // namespace gnomon
