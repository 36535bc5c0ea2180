#include "render/window/keys.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace gnomon::render {
namespace {

constexpr float kTurnStepDeg = 15;
constexpr float kScaleStep = 1.1F;
constexpr double kSunStepDeg = 5;
constexpr float kHourStep = 0.5F;

void Toggle(bool& flag) { flag = !flag; }

}  // namespace

void PressKey(int key, const cv::Mat3b& picture, ViewerState& state) {
  switch (key) {
    case GLFW_KEY_TAB:
      return state.SelectNext();
    case GLFW_KEY_Q:
      return state.Turn(-kTurnStepDeg);
    case GLFW_KEY_E:
      return state.Turn(kTurnStepDeg);
    case GLFW_KEY_Z:
      return state.Enlarge(1 / kScaleStep);
    case GLFW_KEY_X:
      return state.Enlarge(kScaleStep);
    case GLFW_KEY_B:
      return state.AddBox(Role::kStandIn);
    case GLFW_KEY_N:
      return state.AddBox(Role::kExcavation);
    case GLFW_KEY_K:
      return state.AddCut();
    case GLFW_KEY_DELETE:
      return state.RemoveSelected();
    case GLFW_KEY_COMMA:
      return state.StepBy(-1);
    case GLFW_KEY_PERIOD:
      return state.StepBy(1);
    case GLFW_KEY_HOME:
      state.wanted_frame = 0;
      return;
    case GLFW_KEY_SPACE:
      return Toggle(state.is_paused);
    case GLFW_KEY_G:
      return Toggle(state.shows_grid);
    case GLFW_KEY_LEFT:
      return state.MoveSun(-kSunStepDeg, 0);
    case GLFW_KEY_RIGHT:
      return state.MoveSun(kSunStepDeg, 0);
    case GLFW_KEY_DOWN:
      return state.MoveSun(0, -kSunStepDeg);
    case GLFW_KEY_UP:
      return state.MoveSun(0, kSunStepDeg);
    case GLFW_KEY_T:
      return state.SetHour(state.hour() - kHourStep);
    case GLFW_KEY_Y:
      return state.SetHour(state.hour() + kHourStep);
    case GLFW_KEY_R:
      return state.EndPreview();
    case GLFW_KEY_L:
      return state.ToggleSpot();
    case GLFW_KEY_F:
      return state.ToggleLens();
    case GLFW_KEY_S:
      return state.SaveScene();
    case GLFW_KEY_P:
      return state.SaveStill(picture);
    case GLFW_KEY_D:
      state.debug_view =
          static_cast<DebugView>((static_cast<std::size_t>(state.debug_view) + 1) % kDebugViewNames.size());
      return;
    case GLFW_KEY_M:
      return Toggle(state.shows_miniature);
    case GLFW_KEY_C:
      return Toggle(state.shows_controls);
    case GLFW_KEY_H:
      return Toggle(state.shows_keys);
    case GLFW_KEY_ESCAPE:
      state.wants_to_quit = true;
      return;
    default:
      return;
  }
}

}  // namespace gnomon::render
