#pragma once

#include <functional>

#include "estimation/illumination/ambient_terms.h"

namespace gnomon {

enum class Lighting : std::uint8_t {
  kUnknown,
  kLit,
  kShade,
  kOdd,  ///< Neither as its albedo would look in the sun nor in shade: wet, snowed on, or on a shadow's edge.
};

/// What is known of one cell of the ground.
struct GroundPatch {
  Lighting lighting = Lighting::kUnknown;
  bool clipped = false;
  Rgb lit =
      Rgb::Zero();  ///< Radiance in the sun over the ground's irradiance, so albedo / pi. Zero if unknown.
  Rgb shade =
      Rgb::Zero();  ///< In shade, radiance is shade * irradiance * (tracked sky share * sky + bounce).
  Rgb bounce = Rgb::Zero();
  float sky = 1;
  float odd_for_s = 0;
  double reviewed_s = 0;

  Rgb ShadeLight(const Rgb& tracked_share) const { return tracked_share * sky + bounce; }
  bool KnowsLit() const { return lit[1] > 0; }
  bool KnowsShade() const { return shade[1] > 0; }
};

/// What a review goes by.
struct ReviewBasis {
  GroundLight light;  ///< Its irradiance is in the tracker's unit.
  Rgb tracked_share;
  std::optional<Rgb> typical_lit;  ///< `GroundPatch::lit` of ground that shadows have crossed.
  bool trust_geometry;  ///< Where the sun is too weak to show, whether ray casting should say where it is
                        ///< hidden.
  bool afresh;          ///< Forget each cell first.
  double now_s;         ///< On the calendar if there is one: albedos change with the weather.
  float timeout_s;      ///< How long a cell may be odd before it is learned anew.
  std::function<std::optional<AmbientTerms>(cv::Point cell)> ambience;
};

/// The albedos of the ground, and where its still shadows lie as the sun travels.
class AlbedoMap {
 public:
  explicit AlbedoMap(const Grid& grid);

  /// Judges a share of the rows again, from the still scene's picture.
  void Review(const Background& background, const Surfaces& surfaces, const ReviewBasis& basis, float share);

  /// How shade looked holds no longer once the sun has set.
  void ForgetShade();

  const GroundPatch& operator()(cv::Point cell) const { return patches_[grid_.IndexOf(cell)]; }
  /// 255 on ground that is not known to be in shade.
  const cv::Mat1b& open_cells() const { return open_cells_; }

  /// 255 where a patch's look in shade is known.
  const cv::Mat1b& shade_cells() const { return shade_cells_; }
  /// Whether the albedos are being kept, and no longer learned over and over.
  bool IsSettled() const { return settled_; }

 private:
  GroundPatch& At(cv::Point cell) { return patches_[grid_.IndexOf(cell)]; }
  Lighting JudgeUnknown(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis) const;
  void ReviewCell(cv::Point cell, const Surfaces& surfaces, const ReviewBasis& basis);
  bool IsDeepInShade(cv::Point cell) const;

  Grid grid_;
  std::vector<GroundPatch> patches_;
  cv::Mat1b open_cells_;
  cv::Mat1b shade_cells_;
  bool settled_ = false;
  std::vector<Rgb> row_;  ///< Radiance over irradiance along the row under review.
  RowSweep sweep_;
};

}  // namespace gnomon
