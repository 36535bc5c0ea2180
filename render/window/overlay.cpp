#include "render/window/overlay.h"

#include <imgui.h>

namespace gnomon::render {
namespace {

constexpr float kMargin = 8;
constexpr float kWrapWidth = 340;
constexpr ImGuiWindowFlags kPassive = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoInputs |
                                      ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoFocusOnAppearing;

}  // namespace

void DrawStatus(const FeedStatus& status, float frame_ms) {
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
  ImGui::Text("%.0f ms a frame", frame_ms);
  ImGui::PushTextWrapPos(kWrapWidth);
  if (!status.detail.empty()) ImGui::TextUnformatted(status.detail.c_str());
  ImGui::PopTextWrapPos();
  ImGui::End();
  ImGui::PopStyleColor();
}

}  // namespace gnomon::render
