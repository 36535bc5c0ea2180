#pragma once

#include <array>
#include <chrono>
#include <cstddef>

// The estimator's tuning constants, one struct a stage. A name ends in its unit; `_log` is the natural
// logarithm of linear light, in which a small value is a relative change, and `_levels` are 8-bit pixel
// values.

namespace gnomon {

using Seconds = std::chrono::duration<double>;

struct TimingOptions {
  /// Frames are analysed at most this often, so that results and cost hardly depend on the frame rate.
  Seconds analysis_interval{0.095};
  /// The interval after a frame that the segmenter had to see whole, and in proportion after others. A busy
  /// picture has many shadows, so fewer frames give as much evidence.
  Seconds busiest_analysis_interval{0.39};
  /// In a scene younger than this, every view of a walker is needed to find the camera's height.
  Seconds scale_sought_for{6};
  /// The most that one frame counts for as evidence; movers have then moved on.
  Seconds longest_glance{0.5};
  Seconds least_step{1e-3};    ///< What time that repeats or runs backwards counts as.
  Seconds longest_step{3600};  ///< After a longer gap nothing more is forgotten.
  /// A young scene changes as its first movers uncover it, so passes over it take this long at first. They
  /// slow down with the square of its age, and take one second at this age.
  Seconds quickest_sweep{0.3};
  Seconds age_of_one_second_sweeps{2};
};
inline constexpr TimingOptions kTiming;

struct ViewOptions {
  Seconds new_view_after{1.5};         ///< Of holding still; a passing lorry does not.
  Seconds return_check_interval{0.5};  ///< Between searches for the view before; one takes about 1 ms.
  Seconds established_age{300};        ///< A scene this old is kept in place of any older one.
  double most_lost_share = 0.1;  ///< Of the view; then the scene is carried over to where the camera looks.
  Seconds slowest_travel{
      2};  ///< A camera that takes this long for half of `most_travel` only drifts, and is followed.
  Seconds light_repeated_for{300};  ///< While there is no usable picture.
};
inline constexpr ViewOptions kView;

struct StabilizerOptions {
  float widest_sway = 0.02F;     ///< Share of the picture's width, within which all shifts are tried.
  float widest_leap = 0.15F;     ///< The same, from one frame to the next; more is a new view.
  float least_bend = 0.15F;      ///< Of a warp from a mere shift, over the landmarks' spacing; less is noise.
  float damping = 3e-4F;         ///< Of a step, over what the landmarks say of a shift.
  double warp_deviation = 4e-4;  ///< Over the picture's diagonal, as the next.
  double most_travel =
      0.008;  ///< Of a warp from a turn. A hand's wobble gives less, and a step or a zoom more.
  float least_shift_px = 0.12F;       ///< Less is noise, and interpolating would only blur the frame.
  float least_contrast_levels = 3;    ///< Of a landmark; sensor noise stays below.
  std::size_t fewest_landmarks = 12;  ///< Fewer, as in fog, are no evidence of another view.
  float least_correlation = 0.8F;     ///< Of a landmark that counts as found.
  float least_view_agreement =
      0.3F;                      ///< Chance matches a tenth of the landmarks; a crowd may hide two thirds.
  float sure_agreement = 0.45F;  ///< For going back to an earlier view, which must not happen by chance.
  float good_agreement = 0.7F;   ///< Over the last frame's. With less, other shifts are tried.
};
inline constexpr StabilizerOptions kStabilizer;

struct ExposureOptions {
  std::size_t fewest_patches = 40;   ///< For a median that movers do not sway.
  float ignored_change_log = 0.01F;  ///< It may wait for the next frame that is analysed.
  float darkest_useful_level = 4;    ///< Below it, the black level matters more than the gain.
  float least_noise_levels = 1;      ///< Rounding and compression leave this much of a quiet sensor.
  float least_range_levels =
      8;  ///< Between the darkest and brightest twentieth of a picture that shows a scene.
  // The linear light of usual ground, between which a power law is fitted to the response.
  float shade_light = 0.04F;
  float sunlit_light = 0.35F;
};
inline constexpr ExposureOptions kExposure;

/// A cost is the negative logarithm of a probability.
struct CurveOptions {
  // The departures from a standard curve that cost 1. Makers add contrast more often than they take it away.
  float toe_scale = 0.2F;
  float more_contrast_log = 0.09F;
  float less_contrast_log = 0.05F;
  float other_standard_cost = 1;  ///< Of BT.709 for nominal sRGB, and the other way round.
  float standard_bonus = 2;  ///< Many cameras have a standard curve exactly, which lowers its cost by this.
  float tag_trust = 1.3F;    ///< A stream's tag multiplies those costs by this.
  float hysteresis_cost =
      0.4F;  ///< A new curve has the albedos learned again, so it must be this much better.

  /// Of the sky in green under a sun at the zenith, in clean mountain air: half of Rayleigh's optical depth.
  float least_sky_share = 0.037F;
  float least_share_deviation_log = 0.12F;  ///< By altitude, and the error of the share.
  float clear_sky_share = 0.35F;            ///< A greater one rules out no curve.
  float most_share_deviation_log = 0.25F;   ///< Of a share that counts.
  Seconds sky_memory{6 * 3600};             ///< Of clear sky.
  Seconds revision_interval{3};
};
inline constexpr CurveOptions kCurve;

struct NoiseOptions {
  int clear_cells = 18;         ///< Nearer to a mover, its bounce light changes from pixel to pixel.
  int flat_levels = 10;         ///< Between two neighbours; across an edge, the least sway would count.
  int most_change_levels = 24;  ///< More is no noise.
  double fewest_pairs = 200;    ///< For one level's variance, to a tenth.
  double least_variance_levels = 0.5;  ///< With less, it is mostly rounding or a codec's skipped blocks.
  double most_correlation = 0.15;      ///< Codecs and demosaicing leave 0.25 and more.
  float most_read_noise = 0.008F;      ///< The linear light whose shot noise equals it, in daylight.
  float law_deviation_log =
      0.03F;  ///< Of a level's variance from the sensor's law; the channels err together.
  Seconds sweep{60};
  double refit_growth = 1.5;  ///< Of the number of pairs, between two fits of the curves.
};
inline constexpr NoiseOptions kNoise;

struct GlareOptions {
  float usual = 0.02F;  ///< The mean of an exponential prior; lenses have 0.5 to 3 %, dirty domes more.
  /// Black cloth has a tenth of the ground's albedo, and stands in less than the whole sky's light.
  float darkest_over_shade = 0.06F;
  float darkest_deviation_log = 0.7F;
  float most_of_shade = 0.5F;       ///< If the darkest thing is brighter, it is the shade itself.
  float vote_deviation_log = 0.3F;  ///< Thrice a vote's scatter, since neighbours and channels err together.
  float outlier_log = 0.5F;
  /// Rough ground has shading in the sun that it lacks in shade, and a codec smooths shade more.
  float regression_bias_of_shade = 0.05F;
  int least_patch_px = 3;
  int most_patches_across = 200;
  Seconds time_constant{20};
  float drift = 0.005F;  ///< In an hour, as the sun comes round to the lens.
};
inline constexpr GlareOptions kGlare;

struct BackgroundOptions {
  /// Quick enough for a cloud's edge, under which shade and sun drift apart by 50 % a second.
  Seconds calm_time_constant{0.2};
  /// Beside a mover the ground is dimmed, and that must not be learned as its lit colour.
  Seconds held_time_constant{10};
  int dimming_reach_cells = 18;  ///< A mover dims no ground farther from itself and its shadow.
  Seconds nearness_memory{
      8};  ///< Ground that movers never leave is learned when they are farthest in this time.

  float noise_deviations = 3;               ///< A change of colour must pass this much noise...
  float least_change_log = 0.08F;           ///< ...plus this, which flicker and compression reach.
  float depth_tolerance_px = 0.4F;          ///< A matcher's noise...
  float depth_tolerance_relative = 0.015F;  ///< ...plus the slant within a pixel's window.
  float most_depth_support = 24;            ///< Readings that the average of disparity spans.

  // How long a change must hold still before it is the scene.
  Seconds uncovered_delay{0.05};   ///< What lies farther away was only hidden.
  Seconds altered_delay{0.25};     ///< Neither mover nor shadow.
  Seconds uncast_shadow_delay{1};  ///< Its caster is out of view, or it is a still shadow.
  Seconds mover_delay{30};         ///< Somebody who waits is a mover; a parked car is not.
};
inline constexpr BackgroundOptions kBackground;

struct GeometryOptions {
  Seconds ground_fit_interval{1};    ///< The plane changes only as things are uncovered.
  float plane_noise_px = 0.28F;      ///< A reading is on the plane within a matcher's noise...
  float camber = 0.012F;             ///< ...plus a road's camber, as a share of its disparity.
  float least_ground_share = 0.05F;  ///< Of the picture; a smaller plane may be a table or a bonnet.
  double nominal_height_m = 3;       ///< Until a ground plane shows, if the rig gives none.
  double sure_horizon =
      0.03;              ///< Its deviation, in diagonals of the picture, from which it bounds the ground.
  double knock_deg = 1;  ///< A greater tilt refutes the rig's pose; the fit's noise is a third of it.

  double height_contradiction_log = 0.15;  ///< A kerb or a rough guess puts the rig's height less far off.

  Seconds survey_sweep{6};           ///< For one pass over the surfaces, which spreads its cost.
  Seconds sun_sweep{8};              ///< The same for still shadows; the sun moves 0.03° meanwhile.
  double sun_jump_deg = 3;           ///< A greater turn is a new heading, and all shade is traced at once.
  float ground_roughness_m = 0.06F;  ///< A surface is ground within this height of the plane...
  float ground_noise_px = 0.25F;     ///< ...or this disparity, where that is the looser.
  float least_disparity_px = 0.7F;   ///< Less says only that something is far.
  int widest_hole_cells = 5;         ///< Above the horizon a wider hole is sky.

  float first_step_m = 0.1F;  ///< Of a ray; thinner than a post.
  float step_growth = 1.18F;  ///< Far things must be larger to matter.
  float longest_ray_m = 50;   ///< Beyond it disparity is noise.
  float continued_widths =
      0.6F;  ///< A wall that leaves the picture at a side goes on for this share of its width.
};
inline constexpr GeometryOptions kGeometry;

struct LabellingOptions {
  // With depth.
  float least_attenuation_log = 0.13F;  ///< A fainter darkening is the sky that a mover hides, not the sun.
  float deepest_contact_log = 0.6F;     ///< Between its feet, that can be this much.
  float least_wall_attenuation_log =
      0.35F;                          ///< A wall has its own share of the sun, so any tint will do from here.
  float blue_shadow_share = 0.15F;    ///< Of the movers' area; blue shoes stay below it.
  float most_tint_noise_log = 0.15F;  ///< In a noisier pixel, any tint is chance.
  Seconds voteless_until_new_tint{
      0.6};  ///< Shadows that lie right but never vote have another tint than expected.

  // Without.
  int most_segmenter_pixels =
      180'000;  ///< Pictures are shrunk by a whole factor to this, the scale of its training.
  int fewest_changed_pixels = 8;  ///< In a block of 8×8 of those; with fewer, nothing moves there.
  float clear_view_blocks =
      6;  ///< Movers that fill this many blocks of 8×8 shrunken pixels count half as evidence.
};
inline constexpr LabellingOptions kLabelling;

struct CasterOptions {
  int fewest_cells = 5;            ///< A smaller mover has no usable outline.
  float least_height_m = 0.35F;    ///< A lower one is a mislabelled shadow or a bird.
  float disparity_bias_px = 0.2F;  ///< Of a matcher; averaging does not remove it.
  float relief_m = 0.2F;           ///< How far the front of a walker strays from its mean range.
  float widest_torso_m = 0.7F;     ///< A torso that looks wide is seen from the front...
  float torso_depth_m = 0.24F;     ///< ...and is only this deep.
};
inline constexpr CasterOptions kCaster;

struct SunOptions {
  float lowest_point_m = 0.1F;     ///< Of a caster. Below it the ground is dimmed by contact, sun or no sun.
  float contact_reach_m = 0.55F;   ///< This near a caster, only a deep darkening proves a shadow.
  float limb_radius_m = 0.1F;      ///< Thicker balls count no more, since thin parts place the sun best.
  float vehicle_radius_m = 0.35F;  ///< A caster with a larger ball is a vehicle, whose far side is a guess.

  // A person and their shadow, without depth.
  double highest_tip_sun_deg = 65;  ///< Under a higher sun the shoulders make the tip, and the body hides it.
  double tip_tolerance_log =
      0.35;  ///< Of the shadow's length: a rough pitch or a faint tip explains this much.

  /// Until shadows show it, the sun is taken to stand behind the camera's left shoulder, as photographers
  /// like it.
  double usual_azimuth_deg = 235;
  double usual_elevation_deg = 40;
  double unknown_elevation_deviation_deg = 17;
  double observation_deviation_deg =
      4;  ///< Of one; a pool of them is better by the root of a quarter of its size.

  Seconds unsettled_interval{0.09};             ///< Between observations while the direction is in doubt...
  Seconds settled_interval{0.9};                ///< ...and afterwards, when they only keep watch.
  std::size_t settled_observations = 24;        ///< Their median is then good to about a degree.
  std::size_t observations_to_contradict = 10;  ///< One passer-by of odd shape gives fewer.
  int fewest_points = 12;                       ///< Of a projected shadow, on ground that could show it.
  float least_dark_share = 0.6F;    ///< Of those, for an observation; contact shadows reach a half.
  float present_dark_share = 0.5F;  ///< For the believed direction, which has had no search to flatter it.
  float absent_dark_share = 0.2F;   ///< With less, the shadow is missing.
  float good_enough_score =
      0.7F;  ///< The almanac's elevation stands at this share of the best direction's score.
  double contradiction_deg = 5;          ///< Well above the error of pooled observations.
  double lowest_trusted_sun_deg = 12;    ///< Under a lower sun, floodlights may cast the strongest shadows.
  double lowest_shadow_sun_deg = 3;      ///< A lower sun's shadows are too faint and long to place.
  double lowest_shining_sun_deg = 2;     ///< A lower sun adds next to nothing to level ground.
  double dark_sky_sun_deg = -6;          ///< The end of civil twilight.
  double highest_pointing_sun_deg = 80;  ///< Shadows under a higher sun are too short to point anywhere.
  /// By day the top of the picture is at least this bright beside the ground; over floodlights it is far
  /// darker.
  float daylit_top_over_ground = 0.2F;
};
inline constexpr SunOptions kSun;

struct WeatherOptions {
  // The evidence of one frame with depth, as log-odds of sunshine. The segmenter's counts no more.
  float shadow_found = 8;      ///< Casters' outlines lie dark on the ground, all one way.
  float shadow_missing = -3;   ///< Weaker, since the casters may stand in unknown shade.
  float shadow_elsewhere = 3;  ///< Found only by a search of all directions, which chance can satisfy.

  /// Frames of one scene share their errors, so the pool is a mean and not a sum. It starts with this much
  /// evidence of nothing.
  Seconds prior_evidence{0.5};
  Seconds pooled_evidence{20};  ///< Several passers-by.
  Seconds memory{120};          ///< Of evidence when none comes.
  /// Clutter can pass for a shadow, but hardly for a clear view of no shadow, so a sun needs the more.
  float sun_log_odds = 2;
  float no_sun_log_odds = -0.5F;
  float hysteresis_log_odds = 0.7F;  ///< A verdict is kept with this much less, so that it does not flutter.
  Seconds contested_after{1.5};      ///< So much evidence against a light puts it in doubt...
  Seconds established_sun{4};  ///< ...unless a sun was seen for this long, and the picture has not changed.

  float ignored_change_log = 0.04F;    ///< Of the picture's brightness and contrast; movers cause this much.
  float forgetting_change_log = 0.3F;  ///< A thin cloud's, over which evidence fades to a third.
  Seconds change_time_constant{0.4};   ///< Exposure that hunts from frame to frame is no change of weather.
};
inline constexpr WeatherOptions kWeather;

struct AlbedoOptions {
  Seconds review_sweep{2.5};  ///< For one pass over the ground.
  float full_review_change_log =
      0.5F;  ///< A revision of the sky's share by this much has all of it judged at once.
  float lit_tolerance_log = 0.12F;   ///< Within it, ground looks as its albedo says.
  float shade_tolerance_log = 0.3F;  ///< Wider, since shade depends on what is near.
  float least_contrast_log = 0.22F;  ///< A shallower shadow cannot be told from the sun at all...
  float plain_contrast_log = 0.7F;   ///< ...and this one not from the ground's texture, without geometry.
  double sun_moved_on_deg = 2;       ///< Under cloud, known shade is then stale and geometry takes over.
  /// Ground that no longer looks as its albedo says is learned anew after this many times as long as it
  /// did...
  float patience = 4;
  Seconds longest_oddness{3 * 3600};  ///< ...but at the latest when a puddle would have dried.
  Seconds cloud_passage{
      30};  ///< Ground that has darkened with no cause in view may be under a cloud for this long.
  /// Of the change of bounce light under a cloud. Sunlit walls that the camera cannot see work against the
  /// rest.
  float trusted_bounce_change = 0.4F;
  float clouded_share_factor = 1.3F;  ///< The sun's travel changes the sky's share less between two reviews.
  Seconds ambient_time_constant{20};  ///< Rays are few, so what they find is averaged.
  Seconds shade_time_constant{900};   ///< Keeps the look of shade that is not being read from going stale.

  float usual = 0.22F;                  ///< Between asphalt's 0.12 and concrete's 0.35...
  float unknown_deviation_log = 0.42F;  ///< ...which are this far from it.
  float by_sky_deviation_log = 0.5F;    ///< Cameras see low sky, which says little of the dome.
  Seconds by_sky_time_constant{1800};   ///< Clouds pass through the view.

  float near_ground_m = 20;        ///< The rig's ground albedo is the mean within this range.
  Seconds mean_time_constant{20};  ///< Of that mean, which moves as movers hide parts of it.
};
inline constexpr AlbedoOptions kAlbedo;

struct AmbientOptions {
  int cells_per_probe = 4;         ///< Along a side; ambient light varies slowly.
  int rays_per_probe = 64;         ///< For an error of about 2 %, which averages out between probes.
  Seconds probe_life{3};           ///< Parked cars come and go.
  float probes_per_second = 60;    ///< Bounds the cost. A young scene gets three times as many.
  float least_ball_angle = 0.03F;  ///< In radians; a ball that looks smaller hides nothing that counts...
  float near_sun_cosine = 0.85F;   ///< ...unless it is this near the sun.
  float unshaded_share =
      0.6F;  ///< Of a caster's bounce light: limbs shade each other, and stand over their shadow.
};
inline constexpr AmbientOptions kAmbient;

struct VotingOptions {
  float samples_per_second = 450;  ///< Each costs some 350 cone tests. A young pool takes twice as many.
  std::size_t fewest_samples = 4;  ///< Fewer in a frame are specks.
  std::size_t fewest_umbra_pixels = 6;
  std::size_t plenty_of_inner_pixels = 60;  ///< With this many two deep in a shadow, its edge is left out.
  float black_level = 2.5F;                 ///< A darker channel is mostly rounding.
  float most_clearance_m = 0.1F;  ///< A pixel is explained if the sun's ray passes this near a caster.
  float sure_cover =
      0.65F;  ///< Of that ball's radius: how far inside a limb's outline the middle of its shadow lies.
  /// The segmenter finds less under a car, but light that bounces in from the sunlit road then decides.
  float least_ambient_by_look = 0.3F;
  float doubtful_occlusion = 0.08F;  ///< A voter whose caster hides this much of the dome counts half.
  /// The rows above and below a voter may be this much brighter by noise. By `doubtful_edge` more they are
  /// the edge, and the voter counts half: a twentieth of the sun there would be half as much again as the
  /// sky.
  float umbra_unevenness = 1.25F;
  float doubtful_edge = 0.15F;
  float most_unlit_log =
      0.3F;  ///< Ground that is this much darker than its albedo says is under a cloud, or wet.

  /// Under a shadow that has lain still for longer, the light may have changed unseen; and its votes are
  /// known.
  Seconds longest_hidden{1};

  Seconds pooled{6};            ///< A few passers-by, on different ground.
  Seconds doubtful_start{0.7};  ///< The first votes are cast while the scene is least known, and go first.
  float halving_change_log = 0.3F;    ///< A vote counts half once the picture has changed by this much.
  float fewest_votes = 20;            ///< Of equal weight, for a peak that is no accident.
  float least_likely_share = 0.025F;  ///< The clearest sky's, through a camera with some contrast.
  float least_peak_width_log = 0.1F;  ///< The scatter of clean votes.
  float widest_peak_log = 0.25F;      ///< Votes that scatter more are not of one light.
  float least_agreement = 0.5F;       ///< The share of the votes within three widths of the peak.
  Seconds correlation_time{1.5};      ///< Of the peak's error, as votes come and go.
  Seconds maturity{2};                ///< Of a pool, from which that holds.
  float independent_votes = 250;      ///< For the sky's shape; the votes' errors are far from independent.

  // The error that all votes share.
  float least_bias_log = 0.03F;      ///< By the sky's shape and unseen walls.
  float bias_per_occlusion = 0.09F;  ///< For each unit of ambient light that was taken to be hidden.
  /// Over the peak's deviation, when votes have a quarter of `clean_weight`: those beside a vehicle or in a
  /// thin shadow all err the same way.
  float bias_of_doubtful_votes = 3.5F;
  float clean_weight = 0.72F;  ///< The mean weight of the votes in a walker's shadow.
  float most_bias_log = 0.4F;
};
inline constexpr VotingOptions kVoting;

struct StillShadowOptions {
  // An edge. Without depth only large shadows can be told, and a smaller picture is enough.
  int most_pixels_by_look = 100'000;
  int most_pixels_by_geometry = 330'000;
  float least_step_by_look_log = 0.6F;       ///< Fainter edges are mostly stains and paving.
  float least_step_by_geometry_log = 0.22F;  ///< Of a hazy sun.
  float uneven_log = 0.1F;                   ///< A side may vary by this...
  float uneven_per_step = 0.12F;             ///< ...plus this share of the step.
  float least_texture = 0.01F;               ///< Relative; less is noise.

  // A ratio that daylight can give. Blueness is the logarithm of its blue over its red, and these bounds are
  // multiplied by the sun's share.
  float deepest_log = 3.5F;
  float least_blueness_by_look = 0.25F;  ///< Haze gives less, but so does any grey thing.
  float least_blueness_by_geometry = 0.05F;
  float most_blueness = 1.5F;  ///< Rayleigh's sky gives 1.4.
  float least_blue_over_red =
      0.35F;                    ///< Of the logarithms; yellow paint hardly differs from asphalt in blue.
  float green_between = 0.43F;  ///< Where green lies from red to blue, under a power law of the wavelength...
  float tint_by_look_log = 0.04F;      ///< ...within this...
  float tint_by_geometry_log = 0.12F;  ///< ...or this, since walls colour the shade...
  float tint_per_blueness = 0.1F;      ///< ...plus this.
  float texture_log = 0.8F;            ///< The sun brings out relief, and shade brings out noise.

  // The group.
  float depth_width_log = 0.15F;
  float blueness_width_log = 0.1F;
  float prior_edges = 10;       ///< Of an octave, that do not agree.
  float penumbra_worth = 0.5F;  ///< Beside being all of the picture's edges.
  /// In diagonals of the picture. Dark walls and stripes under a simulated overcast sky reach 0.07.
  float least_evidence_by_look = 0.08F;
  float least_predicted_length = 0.03F;
  float deepest_contact_log = 1;  ///< Beside a parked car, without any sun.

  std::size_t most_traced = 24;             ///< Edges; each costs two probes.
  float deviation_by_look_log = 0.25F;      ///< What casts them hides an unknown part of the sky.
  float deviation_by_geometry_log = 0.15F;  ///< Its thickness is a guess.
  Seconds correlation_time{3};
  // Between searches, which take some milliseconds; in a young scene, its age.
  Seconds shortest_interval{1};
  Seconds longest_interval{30};
};
inline constexpr StillShadowOptions kStill;

/// The green shares of aureole, horizon and corona.
struct SkyShapeOptions {
  std::array<float, 3> usual{0.15F, 0.22F, 0.145F};    ///< A clear sky's.
  std::array<float, 3> deviation{0.05F, 0.1F, 0.06F};  ///< How far skies stray from it.
  std::array<float, 3> most{0.45F, 0.4F, 0.4F};
  float least_scatter_log = 0.03F;  ///< Of the votes, whose weight in the fit falls with it.
  float most_together = 0.95F;
  /// A glow is scattered sunlight: the power to which it has the sun's colour and not the sky's.
  std::array<float, 3> sun_colouring{0.25F, 0, 0.6F};
  float sky_in_view_deviation_log = 0.3F;  ///< Clouds, hills and houses make it a poor sample of the dome.
  Seconds correlation_time{1};
};
inline constexpr SkyShapeOptions kSkyShape;

/// Readings of the still scene.
struct TrackingOptions {
  int lit_clear_cells = 3;     ///< Movers hide sky from the ground this near them...
  int shade_clear_cells = 10;  ///< ...which shade feels farther off.
  std::size_t fewest_lit_cells = 12;
  std::size_t fewest_shade_cells = 5;
  std::size_t fewest_sky_cells = 15;
  float lit_reach_log = 0.08F;    ///< Sunlit cells agree within this...
  float shade_reach_log = 0.2F;   ///< ...and shade and sky within this.
  float least_lit_share = 0.15F;  ///< The brightest group of cells that is this large is the sunlit one.
  float most_shade_step_log =
      0.4F;                ///< Shade that goes faster, and not all at once, is that of a car driving off.
  float prior_probes = 4;  ///< The ground counts as open by this many probes of its sky...
  float averaged_probes = 300;  ///< ...and the mean spans this many.
  float least_shade_cells = 8;  ///< From this many that only the sky lights, shade begins to be trusted...
  float full_shade_cells = 50;  ///< ...and from this many it is trusted fully.
  float least_deviation_log = 0.006F;  ///< Passers-by sway a reading by this much, however many cells agree.

  // The errors of a reading, for each unit by which it says that the light has changed.
  float shade_error = 0.04F;           ///< Its bounce light is only modelled.
  float untrusted_shade_error = 0.7F;  ///< It may be mere dark paint.
  float sky_error = 0.3F;              ///< The sky in view is a small part of the dome.
  float drift_per_error =
      0.7F;  ///< In an hour, as the sun travels, a reading strays as by a change of this much.
  float lasting_share = 0.25F;  ///< Of those errors' variance; the rest goes when the cloud does.
  float blue_over_red_of_sky =
      1.15F;  ///< Without depth, what is this blue and reaches down from the top is sky.
  float blue_over_red_of_clear_sky = 1.7F;  ///< Such a sky has no cloud to hide the sun.
};
inline constexpr TrackingOptions kTracking;

struct WallOptions {
  double lowest_sun_deg = 12;       ///< Under a lower sun, too many walls are in the shade of others.
  Seconds shadow_proof{120};        ///< A mover's shadow proves for this long that the ground is in the sun.
  float least_even_ground = 0.6F;   ///< Where less of the ground has one light, the walls may have another.
  std::size_t fewest_walls = 25;    ///< In cells.
  float least_sun_cosine = 0.35F;   ///< Under a more grazing sun an error of the normal matters too much.
  float least_sun_over_sky = 1.5F;  ///< How much sky a wall sees is not known, so the sun must outshine it.
  float agreement_log = 0.15F;
  float ignored_change_log = 0.12F;   ///< The walls' own model errs by this much as the sun travels...
  float believed_change_log = 0.22F;  ///< ...and from here they are believed fully.
  float most_tint_per_change = 0.1F;  ///< Rain and snow are about grey.
  Seconds relearning{1200};           ///< Of those errors. Rain and snow come faster.
  float deviation_log = 0.05F;
  Seconds correlation_time{10};  ///< Passing clouds unsettle the walls for a moment; a new albedo stays.
};
inline constexpr WallOptions kWall;

struct FilterOptions {
  float usual_sky_share = 0.25F;          ///< Only a starting point...
  float unknown_share_log = 1.5F;         ///< ...with this deviation.
  float most_share_deviation_log = 0.4F;  ///< With a greater one no light is given.
  float surprise_deviations = 2.5F;       ///< A greater residual is a jump of the light and not noise.

  // Deviations that grow in an hour, as random walks.
  float share_drift_log = 0.2F;  ///< Of the sky's share in a picture that does not change.
  float bias_drift_log = 0.1F;   ///< Of still shade and the sky in view, even while they are not read.
  float shape_drift = 0.05F;
  float albedo_drift_log = 0.09F;  ///< Rain and snow.
  float colour_drift_log = 0.005F;
  float dusk_colour_drift_log =
      0.03F;  ///< Under a low sun and lamps, albedos may be relearned in the wrong light.
  /// The variance of the sky's share for each unit of change in a picture that has no shade or sky to read.
  float variance_per_change = 0.15F;
  Seconds contested_doubt{10};  ///< Contested evidence adds a variance of 1 in this time.

  float sunless_deviation_log = 0.03F;  ///< A fainter sun casts no shadow that shows.
  float overcast_share = 0.93F;         ///< Of the sky in its least channel...
  float sunny_share = 0.86F;            ///< ...and apart from that, so that the status does not flutter.
  float clear_share = 0.75F;            ///< Below it the sun is clear enough to set the light's colour by.

  float albedo_deviation_log = 0.15F;  ///< Of the ground from its stated albedo, in any weather.
  Seconds drying{3 * 3600};
  float colour_deviation_log = 0.02F;  ///< Of daylight on level ground from neutral, under a clear, high sun.
  double high_sun_deg = 40;            ///< Above it daylight's colour hardly changes...
  double colour_fade_deg = 8;          ///< ...and below it the deviation grows by e in each such step.
  Seconds colour_memory{12 * 3600};    ///< Of clear, high sun: some days, over which a cast is taken out.
  float card_deviation_log = 0.01F;
  Seconds card_correlation_time{1};
  float saved_deviation_log = 0.08F;  ///< Of a saved light.
};
inline constexpr FilterOptions kFilter;

struct ReportOptions {
  Seconds measured_for{0.25};  ///< Walkers' shadows pass behind things: a measurement this old counts as now.
  float overexposed_share = 0.2F;  ///< Of the sunlit ground, from which its mean is mostly a guess.
};
inline constexpr ReportOptions kReport;

/// Standard deviations of errors that the filter does not hold.
struct UncertaintyOptions {
  float curve_family =
      0.04F;  ///< Of the logarithm of a shadow, since a real curve is none of those considered.
  float black_levels = 2.5F;        ///< Of a black level that may be crushed.
  float vignetting_log = 0.06F;     ///< Of the ground's mean, under an unknown lens.
  float unseen_walls_log = 0.11F;   ///< Of the sky that they hide, for a single camera.
  float stated_albedo_log = 0.09F;  ///< Of the mean of the ground that is read, from what the rig states.
  float carded_log = 0.05F;         ///< An albedo gain that is known better has been measured by a grey card.
  double fitted_tilt_deg = 0.3;     ///< Of a ground plane from depth.
  double unseen_slope_deg = 2;      ///< Of ground that a single camera takes as level.
  float all_clipped_log = 0.1F;     ///< Of the mean of ground that is all clipped.
  float disputed_sun_log = 0.3F;    ///< While the sun may stand elsewhere than believed...
  float unseen_sun_log = 0.6F;      ///< ...or shine out of view.
  float stale_log = 0.2F;           ///< Of a light that is only repeated...
  Seconds stale_doubling{10};       ///< ...whose variance grows by as much again in each such time.

  // The deviations at which confidence is one half. An error of strength changes no shadow, and shows less.
  float half_confidence_shadow_log = 0.2F;
  float half_confidence_strength_log = 0.6F;
  float warned_confidence = 0.75F;  ///< Below it, the largest doubt is named.
};
inline constexpr UncertaintyOptions kUncertainty;

}  // namespace gnomon
