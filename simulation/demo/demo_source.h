#pragma once

#include <functional>
#include <memory>

#include "camera/source.h"
#include "estimation/daylight/directions.h"
#include "estimation/daylight/sky.h"

namespace gnomon {

/// What may change from one frame of the demo scene to the next.
struct DemoConditions {
  // The light of a clear day follows the sun's elevation. These gains make weather of it.
  float sun_gain = 1;  ///< 0 is overcast.
  float sky_gain = 1;
  Rgb sky_tint = Rgb::Ones();  ///< About (1.5, 1, 0.65) turns the blue sky grey.
  /// A clear sky's if absent. What hides a corona is only coarsely resolved.
  std::optional<SkyShape> sky_shape;
  /// Of a warm lamp on a mast out of sight: the light in mid-square, relative to a clear day's. Try 0.01.
  float floodlight = 0;

  float ground_factor = 1;  ///< On the albedo of all paving: 0.55 is wet, 2.6 is snow.
  float wet_patches = 0;    ///< Patches spread as this goes from 0 (none) to 1 (all wet).

  int walkers = 6;  ///< 120 are a crowd that changes half of the picture.
  /// The time that places the walkers, if not the frame's `elapsed`. While it is constant they stand still.
  std::optional<double> walker_clock_s;

  /// The exposure is set for the first frame. Auto-exposure follows the still scene, without lag.
  bool auto_exposure = false;
  float exposure_gain = 1;          ///< On top of either.
  Rgb white_balance = Rgb::Ones();  ///< Gains on top of the camera's own.

  /// A new pose is a knock, and costs a new view of the scene. The street runs north.
  Pose pose{.heading_deg = 8, .pitch_deg = -11, .roll_deg = 0, .height_m = 2.8};
  double sway_deg =
      0;  ///< Deviation of a random turn and nod in each frame. At 640 columns, 0.11° is a pixel.
};

struct DemoOptions {
  enum class Depth { kDisparity, kRightPicture, kNone };

  cv::Size size{640, 480};  ///< The view is 63° wide at any size.
  Depth depth = Depth::kDisparity;
  double baseline_m = 0.24;
  Response response;
  float noise = 1;         ///< Scales the sensor's noise. At 0, pictures are clean and disparity is exact.
  std::uint64_t seed = 0;  ///< Of noise and sway.

  double fps = 30;
  std::optional<std::int64_t> frame_count;  ///< Endless if absent.
  Site site{.latitude_deg = 57.0138, .longitude_deg = 9.9876, .altitude_m = 20};
  UtcTime start = std::chrono::sys_days{std::chrono::year{2026} / 6 / 10} + std::chrono::minutes{7 * 60 + 55};
  double calendar_speed = 1;  ///< Calendar seconds for each elapsed one: a time-lapse.

  /// The camera's own white balance makes open, level ground neutral in the first frame, or else under a
  /// clear sky with the sun 45° high.
  bool balanced_at_start = true;
  double ground_slope_deg = 0;  ///< The ground rises to the north, -10..10.
  bool grey_card = false;       ///< Lays one on the ground, and names it in the rig.

  DemoConditions conditions;
  /// Changes a copy of `conditions` for each frame that is read.
  std::function<void(double elapsed_s, DemoConditions& conditions)> script;
};

/// What a perfect estimator would say about a frame. The maps are aligned with the left picture.
struct DemoTruth {
  SunAndSky light;  ///< In the frame's camera units.
  SkyShape sky_shape;
  SkyAngles sun_direction;
  Rgb shadow = Rgb::Ones();  ///< Shaded over sunlit brightness on open, level ground.
  Pose pose;                 ///< With the sway.
  Eigen::Vector3f ground_normal_in_world = Eigen::Vector3f::UnitZ();
  float ground_albedo = 0;  ///< Mean green albedo of the sunlit ground within 20 m.

  cv::Mat1b moving_shadow;  ///< 255 where walkers hide more than half of the sun from the still scene.
  cv::Mat1b movers;         ///< 255 on walkers.
  cv::Mat1b sunlit;         ///< Share of the sun that reaches each pixel, 0..255.
  DisparityMap disparity;   ///< Exact, whatever depth the source delivers.
};

/// A town square with walkers, under a known sun and sky: the `demo` source, and the ground truth of tests.
///
/// All surfaces are matte. They receive the sun with its penumbra, the sky that buildings leave open, and
/// light that has bounced; walkers hide sky from the ground and reflect onto it. A frame depends only on
/// the options, its moment and its conditions.
///
///     DemoOptions options;
///     options.size = {320, 240};
///     options.script = [](double t, DemoConditions& now) { now.sun_gain = t < 3 ? 1.0F : 0.2F; };
///     DemoSource demo(options);
///     const Estimate estimate = estimator.Process(demo.Next());
///     Compare(estimate.light, demo.truth().light);
class DemoSource : public FrameSource {
 public:
  /// Throws std::invalid_argument for a size, rate or slope that cannot work.
  explicit DemoSource(DemoOptions options = {});
  ~DemoSource() override;

  /// Complete and true for the first frame.
  const Rig& rig() const override;
  Reading Read(const std::stop_token& stop) override;
  std::optional<std::int64_t> FrameCount() const override;

  /// The next frame by the options' rate and script, whatever `frame_count` says.
  Frame Next();

  /// The next frame, at a moment and under conditions of the caller's choice.
  Frame Render(const Moment& moment, const DemoConditions& conditions);

  /// Of the latest frame. A copy stays valid.
  const DemoTruth& truth() const;

 private:
  class Stage;
  std::unique_ptr<Stage> stage_;
};

}  // namespace gnomon
