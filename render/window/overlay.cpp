#include "render/window/overlay.h"

#include <imgui.h>

#include "render/window/keys.h"

namespace gnomon::render {
namespace {

constexpr float kMargin = 8;
constexpr float kWrapWidth = 340;
constexpr ImGuiWindowFlags kPassive = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoInputs |
                                      ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoFocusOnAppearing;

constexpr float kPanelWidth = 250;
constexpr ImGuiSliderFlags kClamped = ImGuiSliderFlags_AlwaysClamp;
constexpr ImGuiSliderFlags kByRatio = ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_Logarithmic;
constexpr auto kFarthest = static_cast<float>(kFarthestPlaceM);

void ModelControls(ViewerState& state) {
  const std::filesystem::path& file = state.staged.scene.models[state.selected].file;
  if (ImGui::Button("Next")) state.SelectNext();
  ImGui::SameLine();
  ImGui::Text("%zu: %s", state.selected + 1, file.empty() ? "pawn" : file.filename().c_str());
  Placement& placement = state.placement();
  ImGui::DragFloat2("at", placement.at.data(), 0.02F, -kFarthest, kFarthest, "%.2f m", kClamped);
  ImGui::SliderFloat("turn", &placement.turn_deg, -180, 180, "%.0f", kClamped);
  ImGui::SliderFloat("scale", &placement.scale, 0.01F, 100, "%.2f", kByRatio);
}

void LightControls(ViewerState& state) {
  auto azimuth = static_cast<float>(state.sun().azimuth_deg);
  auto elevation = static_cast<float>(state.sun().elevation_deg);
  if (ImGui::SliderFloat("azimuth", &azimuth, 0, 359, "%.0f", kClamped))
    state.MoveSun(azimuth - state.sun().azimuth_deg, 0);
  if (ImGui::SliderFloat("elevation", &elevation, 1, 90, "%.0f", kClamped))
    state.MoveSun(0, elevation - state.sun().elevation_deg);
  if (float hour = state.hour(); ImGui::SliderFloat("solar time", &hour, 0, 24, "%.1f h", kClamped))
    state.SetHour(hour);
  if (ImGui::Button("Real sun")) state.EndPreview();
  ImGui::SameLine();
  std::optional<SpotLight>& spot = state.staged.scene.spot;
  if (bool on = spot.has_value(); ImGui::Checkbox("spot light", &on)) state.ToggleSpot();
  if (!spot) return;
  ImGui::DragFloat3("position", spot->position.data(), 0.02F, -kFarthest, kFarthest, "%.1f", kClamped);
  ImGui::DragFloat3("target", spot->target.data(), 0.02F, -kFarthest, kFarthest, "%.1f", kClamped);
  ImGui::SliderFloat("cone", &spot->cone_deg, kNarrowestConeDeg, kWidestConeDeg, "%.0f", kClamped);
  ImGui::DragFloat3("irradiance", spot->irradiance.data(), 0.02F, 0, 100, "%.1f", kClamped);
}

void PictureControls(ViewerState& state) {
  std::optional<Lens>& lens = state.composite.lens;
  if (state.orbit)
    ImGui::SliderFloat("lens", &state.orbit->camera.focal_length_mm, 10, 400, "%.0f mm", kByRatio);
  if (bool on = lens.has_value(); ImGui::Checkbox("depth of field", &on)) state.ToggleLens();
  if (lens) {
    ImGui::SliderFloat("f-number", &lens->f_number, 0.7F, 32, "%.1f", kByRatio);
    if (float focus = lens->focus_m.value_or(0);
        ImGui::SliderFloat("focus", &focus, 0, 100, focus > 0 ? "%.2f m" : "first model", kByRatio)) {
      lens->focus_m = focus > 0 ? std::optional(focus) : std::nullopt;
    }
  }
  if (bool fast = state.composite.transparency == Transparency::kScreenDoor;
      ImGui::Checkbox("screen-door glass", &fast)) {
    state.composite.transparency = fast ? Transparency::kScreenDoor : Transparency::kSorted;
  }
  ImGui::Checkbox("miniature", &state.shows_miniature);
  if (int view = static_cast<int>(state.debug_view);
      ImGui::Combo("view", &view, kDebugViewNames.data(), kDebugViewNames.size())) {
    state.debug_view = static_cast<DebugView>(view);
  }
}

}  // namespace

bool DrawControls(const cv::Mat3b& picture, ViewerState& state) {
  const bool was_active = ImGui::IsAnyItemActive();
  ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x - kMargin, kMargin}, ImGuiCond_Appearing, {1, 0});
  ImGui::SetNextWindowSize({kPanelWidth, 0});
  if (ImGui::Begin("Controls", &state.shows_controls, ImGuiWindowFlags_NoResize)) {
    if (ImGui::Button("Save scene")) state.SaveScene();
    ImGui::SameLine();
    if (ImGui::Button("Save still")) state.SaveStill(picture);
    for (const auto controls : {ModelControls, LightControls, PictureControls}) {
      ImGui::Separator();
      controls(state);
    }
  }
  ImGui::End();
  return was_active || ImGui::IsAnyItemActive();
}

void DrawStatus(const FeedStatus& status, float frame_ms, const ViewerState& state) {
  ImGui::SetNextWindowPos({kMargin, kMargin});
  ImGui::PushStyleColor(ImGuiCol_WindowBg,
                        status.stale ? IM_COL32(170, 20, 20, 230) : IM_COL32(0, 0, 0, 150));
  ImGui::Begin("Status", nullptr, kPassive);
  ImGui::TextUnformatted(status.name.c_str());
  if (status.confidence) {
    ImGui::SameLine();
    ImGui::Text("confidence %.2f", *status.confidence);
  }
  if (status.age_s) {
    ImGui::SameLine();
    ImGui::Text("age %.0f s", *status.age_s);
  }
  ImGui::Text("%.0f ms a frame, H for keys", frame_ms);
  ImGui::PushTextWrapPos(kWrapWidth);
  if (!status.detail.empty()) ImGui::TextUnformatted(status.detail.c_str());
  if (state.sun_preview)
    ImGui::Text("PREVIEW: sun at %.0f, %.0f high", state.sun().azimuth_deg, state.sun().elevation_deg);
  if (state.debug_view != DebugView::kNone)
    ImGui::TextUnformatted(kDebugViewNames[static_cast<std::size_t>(state.debug_view)]);
  if (!state.notice.empty()) ImGui::TextUnformatted(state.notice.c_str());
  ImGui::PopTextWrapPos();
  for (const auto& [key, meaning] : kKeyList) {
    if (state.shows_keys) ImGui::Text("%-11s%s", key, meaning);
  }
  ImGui::End();
  ImGui::PopStyleColor();
}

}  // namespace gnomon::render
