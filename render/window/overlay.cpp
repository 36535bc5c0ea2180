#include "render/window/overlay.h"

#include <imgui.h>

#include "render/app/scene_format.h"
#include "render/app/scene_shapes.h"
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

void ShapeControls(ViewerState& state) {
  SceneModel& entry = state.entry();
  if (int operation = static_cast<int>(entry.operation);
      state.selected_part && ImGui::Combo("cut", &operation, "add\0subtract\0intersect\0")) {
    entry.operation = static_cast<Operation>(operation);
  }
  if (!entry.primitive) return;
  Primitive& shape = *entry.primitive;
  if (int kind = static_cast<int>(shape.kind);
      ImGui::Combo("shape", &kind, kPrimitiveKeys.data(), kPrimitiveKeys.size()))
    shape.kind = static_cast<Primitive::Kind>(kind);
  ImGui::DragFloat3("size", shape.size.data(), 0.02F, 0.01F, 1000, "%.2f", kClamped);
  if (shape.kind != Primitive::Kind::kBox) shape.size.y() = shape.size.x();
  if (shape.kind == Primitive::Kind::kSphere) shape.size.z() = shape.size.x();
  ImGui::SliderFloat("tilt", &entry.tilt_deg, -90, 90, "%.0f", kClamped);
}

void ModelControls(ViewerState& state) {
  if (ImGui::Button("Next")) state.SelectNext();
  ImGui::SameLine();
  ImGui::Text("%zu: %s", state.selected + 1, std::filesystem::path(NameOf(state.entry())).filename().c_str());
  Placement& placement = state.placement();
  ImGui::DragFloat2("at", placement.at.data(), 0.02F, -kFarthest, kFarthest, "%.2f m", kClamped);
  ImGui::DragFloat("up", &placement.up_m, 0.02F, -kFarthest, kFarthest, "%.2f m", kClamped);
  ImGui::SliderFloat("turn", &placement.turn_deg, -180, 180, "%.0f", kClamped);
  ImGui::SliderFloat("scale", &placement.scale, 0.01F, 100, "%.2f", kByRatio);
  ShapeControls(state);
  if (!state.selected_part && state.entry().role != Role::kStandIn)
    ImGui::SliderFloat("brightness", &state.entry().brightness, 0.1F, 10, "%.2f", kByRatio);
  if (ImGui::Button("Stand-in")) state.AddBox(Role::kStandIn);
  ImGui::SameLine();
  if (ImGui::Button("Dig")) state.AddBox(Role::kExcavation);
  ImGui::SameLine();
  if (ImGui::Button("Cut")) state.AddCut();
  ImGui::SameLine();
  if (ImGui::Button("Remove")) state.RemoveSelected();
}

void HandLightControls(ViewerState& state) {
  LightOverride& light = state.staged.scene.light;
  ImGui::SliderFloat("shadow", &state.staged.scene.shadow_density, 0, kMostShadowDensity, "density %.2f",
                     kClamped);
  if (bool on = light != LightOverride(); ImGui::Checkbox("light by hand", &on)) {
    if (on) state.KeepLight();
    if (!on) light = {};
  }
  if (light.sun) ImGui::DragFloat3("sun", light.sun->data(), 0.02F, 0, 100, "%.2f", kClamped);
  if (light.sky) ImGui::DragFloat3("sky", light.sky->data(), 0.005F, 0, 100, "%.2f", kClamped);
  if (light.azimuth_deg && state.sun_preview) state.KeepLight();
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
  if (state.director.orbit)
    ImGui::SliderFloat("lens", &state.director.orbit->camera.focal_length_mm, 10, 400, "%.0f mm", kByRatio);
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
  ImGui::SameLine();
  ImGui::Checkbox("grid", &state.shows_grid);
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
    for (const auto controls : {ModelControls, LightControls, HandLightControls, PictureControls}) {
      ImGui::Separator();
      controls(state);
    }
  }
  ImGui::End();
  return was_active || ImGui::IsAnyItemActive();
}

void DrawTimeline(std::int64_t length, ViewerState& state) {
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({0, display.y}, ImGuiCond_Always, {0, 1});
  ImGui::SetNextWindowSize({display.x, 0});
  ImGui::Begin("Timeline", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing);
  if (ImGui::Button(state.is_paused ? "Play " : "Pause")) state.is_paused = !state.is_paused;
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-1);
  auto frame = static_cast<int>(state.wanted_frame.value_or(state.take ? state.take->index : 0));
  if (ImGui::SliderInt("##frame", &frame, 0, static_cast<int>(length - 1), "frame %d", kClamped)) {
    state.is_paused = true;
    state.wanted_frame = frame;
  }
  ImGui::End();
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
  if (state.is_paused) ImGui::TextUnformatted("PAUSED");
  if (state.staged.scene.light != LightOverride()) ImGui::TextUnformatted("LIGHT BY HAND");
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
