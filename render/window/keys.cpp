#include "render/window/keys.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace gnomon::render {
namespace {

constexpr float kTurnStepDeg = 15;
constexpr float kScaleStep = 1.1F;
constexpr double kSunStepDeg = 5;
constexpr float kHourStep = 0.5F;

}  // namespace

void PressKey(int key, const cv::Mat3b& picture, Desk& desk) {
  switch (key) {
    case GLFW_KEY_TAB:
      return desk.SelectNext();
    case GLFW_KEY_Q:
      return desk.Turn(-kTurnStepDeg);
    case GLFW_KEY_E:
      return desk.Turn(kTurnStepDeg);
    case GLFW_KEY_Z:
      return desk.Enlarge(1 / kScaleStep);
    case GLFW_KEY_X:
      return desk.Enlarge(kScaleStep);
    case GLFW_KEY_LEFT:
      return desk.MoveSun(-kSunStepDeg, 0);
    case GLFW_KEY_RIGHT:
      return desk.MoveSun(kSunStepDeg, 0);
    case GLFW_KEY_DOWN:
      return desk.MoveSun(0, -kSunStepDeg);
    case GLFW_KEY_UP:
      return desk.MoveSun(0, kSunStepDeg);
    case GLFW_KEY_T:
      return desk.SetHour(desk.hour() - kHourStep);
    case GLFW_KEY_Y:
      return desk.SetHour(desk.hour() + kHourStep);
    case GLFW_KEY_R:
      return desk.EndPreview();
    case GLFW_KEY_L:
      return desk.ToggleSpot();
    case GLFW_KEY_F:
      return desk.ToggleLens();
    case GLFW_KEY_S:
      return desk.SaveScene();
    case GLFW_KEY_P:
      return desk.SaveStill(picture);
    case GLFW_KEY_D:
      desk.debug_view =
          static_cast<DebugView>((static_cast<std::size_t>(desk.debug_view) + 1) % kDebugViewNames.size());
      return;
    case GLFW_KEY_M:
      desk.shows_miniature = !desk.shows_miniature;
      return;
    case GLFW_KEY_C:
      desk.shows_controls = !desk.shows_controls;
      return;
    case GLFW_KEY_H:
      desk.shows_keys = !desk.shows_keys;
      return;
    case GLFW_KEY_ESCAPE:
      desk.wants_to_quit = true;
      return;
    default:
      return;
  }
}

}  // namespace gnomon::render
