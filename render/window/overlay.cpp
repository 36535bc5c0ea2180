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

void ModelControls(Desk& desk) {
  const std::filesystem::path& file = desk.staged.scene.models[desk.selected].file;
  if (ImGui::Button("Next")) desk.SelectNext();
  ImGui::SameLine();
  ImGui::Text("%zu: %s", desk.selected + 1, file.empty() ? "pawn" : file.filename().c_str());
  Placement& placement = desk.placement();
  ImGui::DragFloat2("at", placement.at.data(), 0.02F, -kFarthest, kFarthest, "%.2f m", kClamped);
  ImGui::SliderFloat("turn", &placement.turn_deg, -180, 180, "%.0f", kClamped);
  ImGui::SliderFloat("scale", &placement.scale, 0.01F, 100, "%.2f", kByRatio);
}

void LightControls(Desk& desk) {
  auto azimuth = static_cast<float>(desk.sun().azimuth_deg);
  auto elevation = static_cast<float>(desk.sun().elevation_deg);
  if (ImGui::SliderFloat("azimuth", &azimuth, 0, 359, "%.0f", kClamped))
    desk.MoveSun(azimuth - desk.sun().azimuth_deg, 0);
  if (ImGui::SliderFloat("elevation", &elevation, 1, 90, "%.0f", kClamped))
    desk.MoveSun(0, elevation - desk.sun().elevation_deg);
  if (float hour = desk.hour(); ImGui::SliderFloat("solar time", &hour, 0, 24, "%.1f h", kClamped))
    desk.SetHour(hour);
  if (ImGui::Button("Real sun")) desk.EndPreview();
  ImGui::SameLine();
  std::optional<SpotLight>& spot = desk.staged.scene.spot;
  if (bool on = spot.has_value(); ImGui::Checkbox("spot light", &on)) desk.ToggleSpot();
  if (!spot) return;
  ImGui::DragFloat3("position", spot->position.data(), 0.02F, -kFarthest, kFarthest, "%.1f", kClamped);
  ImGui::DragFloat3("target", spot->target.data(), 0.02F, -kFarthest, kFarthest, "%.1f", kClamped);
  ImGui::SliderFloat("cone", &spot->cone_deg, kNarrowestConeDeg, kWidestConeDeg, "%.0f", kClamped);
  ImGui::DragFloat3("irradiance", spot->irradiance.data(), 0.02F, 0, 100, "%.1f", kClamped);
}

void PictureControls(Desk& desk) {
  std::optional<Lens>& lens = desk.composite.lens;
  if (desk.orbit)
    ImGui::SliderFloat("lens", &desk.orbit->camera.focal_length_mm, 10, 400, "%.0f mm", kByRatio);
  if (bool on = lens.has_value(); ImGui::Checkbox("depth of field", &on)) desk.ToggleLens();
  if (lens) {
    ImGui::SliderFloat("f-number", &lens->f_number, 0.7F, 32, "%.1f", kByRatio);
    if (float focus = lens->focus_m.value_or(0);
        ImGui::SliderFloat("focus", &focus, 0, 100, focus > 0 ? "%.2f m" : "first model", kByRatio)) {
      lens->focus_m = focus > 0 ? std::optional(focus) : std::nullopt;
    }
  }
  if (bool fast = desk.composite.transparency == Transparency::kScreenDoor;
      ImGui::Checkbox("screen-door glass", &fast)) {
    desk.composite.transparency = fast ? Transparency::kScreenDoor : Transparency::kSorted;
  }
  ImGui::Checkbox("miniature", &desk.shows_miniature);
  if (int view = static_cast<int>(desk.debug_view);
      ImGui::Combo("view", &view, kDebugViewNames.data(), kDebugViewNames.size())) {
    desk.debug_view = static_cast<DebugView>(view);
  }
}

}  // namespace

bool DrawControls(const cv::Mat3b& picture, Desk& desk) {
  const bool was_active = ImGui::IsAnyItemActive();
  ImGui::SetNextWindowPos({ImGui::GetIO().DisplaySize.x - kMargin, kMargin}, ImGuiCond_Appearing, {1, 0});
  ImGui::SetNextWindowSize({kPanelWidth, 0});
  if (ImGui::Begin("Controls", &desk.shows_controls, ImGuiWindowFlags_NoResize)) {
    if (ImGui::Button("Save scene")) desk.SaveScene();
    ImGui::SameLine();
    if (ImGui::Button("Save still")) desk.SaveStill(picture);
    for (const auto controls : {ModelControls, LightControls, PictureControls}) {
      ImGui::Separator();
      controls(desk);
    }
  }
  ImGui::End();
  return was_active || ImGui::IsAnyItemActive();
}

void DrawStatus(const FeedStatus& status, float frame_ms, const Desk& desk) {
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
  if (desk.sun_preview)
    ImGui::Text("PREVIEW: sun at %.0f, %.0f high", desk.sun().azimuth_deg, desk.sun().elevation_deg);
  if (desk.debug_view != DebugView::kNone)
    ImGui::TextUnformatted(kDebugViewNames[static_cast<std::size_t>(desk.debug_view)]);
  if (!desk.notice.empty()) ImGui::TextUnformatted(desk.notice.c_str());
  ImGui::PopTextWrapPos();
  for (const auto& [key, meaning] : kKeyList) {
    if (desk.shows_keys) ImGui::Text("%-11s%s", key, meaning);
  }
  ImGui::End();
  ImGui::PopStyleColor();
}

}  // namespace gnomon::render
