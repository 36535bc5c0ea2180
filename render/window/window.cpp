#include "render/window/window.h"

#include <epoxy/gl.h>
// epoxy has to come first.
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include <stdexcept>
#include <utility>

namespace gnomon::render {
namespace {

[[noreturn]] void FailToOpen() {
  const char* cause = nullptr;
  glfwGetError(&cause);
  const std::string message = std::string("cannot open a window with OpenGL 4.5: ") +
                              (cause != nullptr ? cause : "no display") + " (--output DIR needs none)";
  glfwTerminate();
  throw std::runtime_error(message);
}

Window& OwnerOf(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

}  // namespace

Window::Window(cv::Size size) {
  using Kind = InputEvent::Kind;
  if (glfwInit() == GLFW_FALSE) FailToOpen();
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  window_ = glfwCreateWindow(size.width, size.height, "Gnomon", nullptr, nullptr);
  if (window_ == nullptr) FailToOpen();
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);
  glfwSetWindowUserPointer(window_, this);
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
    OwnerOf(window).pointer_ = Eigen::Vector2d(x, y).cast<float>();
    OwnerOf(window).Note({.kind = Kind::kMove, .pointer = {0, 0}});
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int) {
    OwnerOf(window).Note({action == GLFW_PRESS ? Kind::kPress : Kind::kRelease, {0, 0}, button});
  });
  glfwSetScrollCallback(window_, [](GLFWwindow* window, double, double notches) {
    OwnerOf(window).Note({.kind = Kind::kScroll, .pointer = {0, 0}, .scroll = static_cast<float>(notches)});
  });
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int scancode, int action, int modifiers) {
    // GLFW names keys by their place on a US keyboard; a letter should be the one that is printed on it.
    const char* name = glfwGetKeyName(key, scancode);
    if (name != nullptr && name[0] >= 'a' && name[0] <= 'z') key = GLFW_KEY_A + (name[0] - 'a');
    // Ctrl+Z, typed from habit, must not shrink a model; Ctrl+S means what S does.
    if ((modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_ALT | GLFW_MOD_SUPER)) != 0 && key != GLFW_KEY_S) return;
    if (action != GLFW_RELEASE) OwnerOf(window).Note({Kind::kKey, {0, 0}, key});
  });
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(window_, true);  // It passes each event on to the callbacks above.
  ImGui_ImplOpenGL3_Init("#version 450 core");
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

void Window::Note(InputEvent event) {
  event.pointer = pointer_;
  events_.push_back(event);
}

std::vector<InputEvent> Window::BeginFrame() {
  glfwPollEvents();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
  std::erase_if(events_, [&io = ImGui::GetIO()](const InputEvent& event) {
    using Kind = InputEvent::Kind;
    return event.kind == Kind::kKey
               ? io.WantTextInput
               : io.WantCaptureMouse && (event.kind == Kind::kPress || event.kind == Kind::kScroll);
  });
  return std::exchange(events_, {});
}

void Window::EndFrame() {
  ImGui::Render();
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glDisable(GL_SCISSOR_TEST);
  glDisable(GL_CLIP_DISTANCE0);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(window_);
}

void Window::Resize(cv::Size size) {
  const GLFWvidmode* screen =
      glfwGetPrimaryMonitor() != nullptr ? glfwGetVideoMode(glfwGetPrimaryMonitor()) : nullptr;
  constexpr double kScreenShare = 0.9;  // Leaves room for its frame and the desktop's panels.
  const double fit = screen == nullptr ? 1
                                       : std::min({1.0, kScreenShare * screen->width / size.width,
                                                   kScreenShare * screen->height / size.height});
  glfwSetWindowSize(window_, cvRound(size.width * fit), cvRound(size.height * fit));
}

void Window::SetTitle(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

bool Window::should_close() const { return glfwWindowShouldClose(window_) != 0; }

}  // namespace gnomon::render
