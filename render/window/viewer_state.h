#pragma once

#include "render/app/director.h"
#include "render/app/request.h"
#include "render/window/debug_views.h"

namespace gnomon::render {

/// All that the user can change in the window, and the changes that keys and controls share.
class ViewerState {
 public:
  ViewerState(const Request& request, StagedScene& staged_scene)
      : staged(staged_scene),
        director(request.camera, staged_scene),
        composite(request.composite),
        scene_file_(request.scene_file) {
    if (!composite.lens) other_lens_ = Lens{.sensor_width_mm = request.camera.sensor_width_mm};
  }

  /// The selected entry of the scene, or the selected solid of its cut.
  SceneModel& entry();
  Placement& placement() { return entry().placement; }
  void Turn(float degrees);
  void Enlarge(float factor);
  void SelectNext();

  /// Each adds a box beside or in the selected model, and selects it.
  void AddBox(Role role);
  void AddCut();
  void RemoveSelected();

  /// Prepares the shapes that have changed. Returns whether the picture may have.
  bool Refresh();

  void StepBy(std::int64_t frames);

  /// Where the sun is shown: as previewed, or else as in the take.
  SkyAngles sun() const;
  void MoveSun(double azimuth_deg, double elevation_deg);

  /// Mean solar time at the site, 0..24. Without a site and a date, it is an equinox at 45° north.
  float hour() const;
  void SetHour(float hour);
  void EndPreview();

  /// Makes the light that is shown, previewed sun and all, the scene's own.
  void KeepLight();

  /// The take's shot, with the previewed sun.
  Shot Previewed(Shot shot) const;

  /// Takes the lamp away, or brings it back. The first goes beside the selected model.
  void ToggleSpot();

  void ToggleLens() { std::swap(composite.lens, other_lens_); }

  // Each leaves its outcome in `notice`. Neither overwrites a file that the user did not name.
  void SaveScene();
  void SaveStill(const cv::Mat3b& picture);

  StagedScene& staged;
  Director director;
  std::optional<Take> take;
  CompositeOptions composite;
  std::size_t selected = 0;
  std::optional<std::size_t> selected_part;
  bool is_paused = false;
  std::optional<std::int64_t> wanted_frame;
  bool shows_grid = false;
  std::optional<SkyAngles> sun_preview;
  DebugView debug_view = DebugView::kNone;
  bool shows_miniature = false;
  bool shows_controls = false;
  bool shows_keys = false;
  bool wants_to_quit = false;
  std::string notice;

 private:
  void Save(const std::filesystem::path& file, const std::function<void()>& write);

  std::filesystem::path scene_file_;
  std::optional<Lens> other_lens_;       ///< The lens while it is off, and none while it is on.
  std::optional<SpotLight> other_spot_;  ///< Likewise.
  std::optional<float> hour_;
};

}  // namespace gnomon::render
