#pragma once

#include "estimation/options.h"

// The constants by which a single camera solves itself, in the manner of estimation/options.h. A `_diagonals`
// is a length in the picture, over that of its diagonal.

namespace gnomon {

struct LineOptions {
  int most_pixels = 320'000;  ///< Pictures are shrunk by a whole factor to this; the rest is in its pixels.
  float shortest_px = 12;     ///< A shorter segment points nowhere.
  float border_px = 6;        ///< Segments along the border are the frame's own.
  std::size_t most_segments = 300;  ///< The longest.
  double end_deviation_px = 0.25;   ///< Of a segment's end from its line...
  double bend = 0.004;              ///< ...and the radians by which lenses and builders turn it.
  int trials = 150;                 ///< Pairs of segments that are tried for each vanishing point.
  std::size_t most_points = 5;
  double least_significance = 2;  ///< In deviations of what chance gives.
  double even_significance = 4;   ///< From here a point is more likely real than not.
  double steepest_lean_deg = 25;  ///< Of an upright edge in the picture.
};
inline constexpr LineOptions kLines;

struct SkylineOptions {
  int samples_per_side = 64;
  int fewest_samples = 3;   ///< Of sky, from the top of a column.
  int fewest_columns = 12;  ///< With that much; fewer may be a blue van or a white gable.
  float darkest_blue_level = 140;
  float least_blue_over_red_levels = 25;  ///< Grey paving under a cold white balance stays below.
  float darkest_white_level = 215;
  float greatest_step_levels = 30;  ///< Of blue, from one sample to the next. More is an edge.
  // The horizon lies below the sky's lowest point by what trees and houses hide, and above it on a hilltop.
  double below_deviation_diagonals = 0.1;
  double above_deviation_diagonals = 0.015;
  double blue_log_odds = 2;  ///< That it is sky at all.
  double white_log_odds = 0;
};
inline constexpr SkylineOptions kSkyline;

struct FigureOptions {
  int fewest_pixels = 40;            ///< A smaller mover has no shape.
  int fewest_shadow_pixels = 15;     ///< A smaller shadow has no tip.
  float least_slenderness = 1.7F;    ///< Height over width; less is a vehicle or a group.
  float most_slenderness = 7;        ///< More is a sliver of something.
  float widest_head = 0.75F;         ///< Of the body's width; a lorry's roof is as wide as the rest.
  float narrowest_chest = 0.85F;     ///< Of the same; scraps of movers are widest anywhere.
  float least_solidity = 0.8F;       ///< Of a vehicle in its convex hull; people side by side leave gaps.
  float widest_shadow = 0.3F;        ///< How far a person's shadow may lie from its line, over their height.
  float legs_half_width = 0.15F;     ///< Over the height of a body that lacks them.
  float shortest_lost_legs = 0.12F;  ///< The same; less is a stride.
  float steepest_shadow = 1.5F;      ///< Its slope in the picture. A steeper one cannot be told from legs.
  float least_overlap = 0.2F;        ///< Of the boxes of one mover in two frames, over their union.
  Seconds longest_gap{0.6};          ///< In a track.
  float least_stride = 0.05F;        ///< Between the figures that are kept of a track, over their size.
  std::size_t most_per_track = 10;   ///< More share their errors.
  std::size_t most_tracks = 24;      ///< The people's mean height is then good to about 1 %.
  float most_vehicle_looks = 20;     ///< However many vehicles pass, they share the errors of the usual car.
  float person_sun_deviation_deg = 1.5F;  ///< What all people's shadows share.
  /// Between fits of the sun. A young scene has them after a fifth of its age.
  Seconds longest_sun_interval{5};
  Seconds revisit{1};            ///< A figure is replaced by one that stands in its place so much later.
  float size_tolerance = 0.05F;  ///< Of a figure against the rest of its track.
  float trusted_figures = 7;     ///< In a track.
  float half_trusted_pixels = 250;
  Seconds shadow_life{240};  ///< The sun moves by a degree in this time.

  // A usual person and a usual car.
  float person_height_m = 1.7F;
  float head_radius = 0.06F;    ///< Over the height.
  float toe_to_middle = 0.07F;  ///< From the nearest toe to under the head, over the height.
  float car_length_m = 4.4F;
  float car_width_m = 1.8F;
  float car_height_m = 1.5F;
  float vehicles_per_person = 3;  ///< A person's shadow shows the sun as well as those of this many vehicles.
  float vehicle_sun_deviation_deg =
      12;  ///< No vehicle has the usual shape, and most hide much of their shadow.
};
inline constexpr FigureOptions kFigure;

struct SolverOptions {
  // A usual camera, between a phone and a traffic camera on a mast.
  double usual_focal_diagonals = 0.75;
  double focal_deviation_log = 0.35;
  double usual_pitch_deg = -14;
  double pitch_deviation_deg = 14;
  double roll_deviation_deg = 2.5;
  double usual_height_m = 3.5;
  double height_deviation_log = 0.8;
  double least_ground_share = 0.2;  ///< Of the picture's height: nobody aims this camera at the sky alone.
  double ground_share_deviation = 0.1;

  double outline_deviation_px = 1.2;
  double person_deviation_log = 0.06;   ///< Of adults' heights.
  double gait_deviation_log = 0.02;     ///< Of one person's height as they walk.
  double lean_deviation = 0.045;        ///< Of their axis from the vertical, in radians.
  double tip_deviation = 0.05;          ///< Of a shadow's tip, over the shadow's length.
  double vehicle_deviation_log = 0.2;   ///< Of vehicles' sizes.
  double aspect_deviation_log = 0.06;   ///< Of one vehicle's size as it turns its sides to the camera.
  double person_weight = 0.6;           ///< Of a track's size: one person often makes several tracks...
  double vehicle_weight = 0.25;         ///< ...and any blob looks like a vehicle.
  double looks_per_track = 3;           ///< The figures of a track count as this many independent ones.
  double almanac_deviation_log = 0.04;  ///< Of the shadows' length, which a faint tip or a slope changes.
  double heading_deviation_deg = 2;     ///< Of a stated heading.
  double clock_log_odds = 2;            ///< That the clock, or the heading, is right.
  double turn_deviation_log = 0.005;    ///< Of the focal length by turns; any other would make models slide.
  double known_length_deviation_px = 1;

  double horizon_deviation_diagonals =
      0.006;                         ///< Of a level line's vanishing point: no ground is quite flat.
  double plumb_deviation = 0.01;     ///< Of upright edges from the ground's normal, in radians.
  double square_deviation = 0.015;   ///< Of a right angle's cosine.
  double square_log_odds = -1;       ///< That two level directions are at right angles.
  double most_point_log_odds = 1.5;  ///< Even a clear vanishing point may be a ramp's or a roof's.
  std::size_t kept_readings = 6;     ///< Ways of reading the vanishing points that are followed up.
  double negligible_log_odds = 7;    ///< A reading this much less likely than the best is dropped.

  // No amount of evidence removes the lens's distortion or the local people's height.
  double least_focal_deviation_log = 0.03;
  double least_height_deviation_log = 0.03;
  double least_tilt_deviation_deg = 0.4;

  /// The camera is solved again when the number of figures has grown by this factor, or with any new figure
  /// when the scene's age has, and `shortest_wait` more.
  double evidence_growth = 1.4;
  Seconds shortest_wait{0.5};
  Seconds lines_again_after{30};  ///< The first picture may be dark or crowded...
  double lines_age_growth = 8;    ///< ...so lines are sought again at ages that grow by this factor.
};
inline constexpr SolverOptions kSolver;

}  // namespace gnomon
