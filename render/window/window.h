#pragma once

#include <Eigen/Core>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

struct GLFWwindow;

namespace gnomon::render {

/// What the user did, other than on a control.
struct InputEvent {
  enum class Kind { kPress, kRelease, kMove, kScroll, kKey };

  Kind kind;
  Eigen::Vector2f pointer;  ///< In the window, from its top left.
  int code = 0;             ///< GLFW's mouse button or key.
  float scroll = 0;         ///< Notches, positive away from the user.
};

/// A window with a current OpenGL 4.5 context and Dear ImGui, which draws everything in it.
class Window {
 public:
  /// Throws if there is no display.
  explicit Window(cv::Size size);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  /// Starts Dear ImGui's frame, and returns what has happened since the last, in order.
  std::vector<InputEvent> BeginFrame();
  void EndFrame();

  void Resize(cv::Size size);
  void SetTitle(const std::string& title);
  bool should_close() const;

 private:
  void Note(InputEvent event);

  GLFWwindow* window_ = nullptr;
  std::string title_;
  Eigen::Vector2f pointer_ = Eigen::Vector2f::Zero();
  std::vector<InputEvent> events_;
};

}  // namespace gnomon::render
