#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "render/gl/objects.h"
#include "render/view.h"

namespace gnomon::render::gl {

/// The text of render/shaders/`name`.glsl, which the build embeds.
std::string_view ShaderText(std::string_view name);

/// What the current context calls its device.
inline std::string RendererName() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

/// Linked shaders. Setting a uniform that they do not use does nothing.
class Program {
 public:
  /// `defines` is a list of macro names with spaces between them.
  Program(std::string_view vertex_shader, std::string_view fragment_shader, const std::string& defines);

  Program& Set(const char* name, int value);
  Program& Set(const char* name, float value);
  Program& Set(const char* name, cv::Point value);
  Program& Set(const char* name, const Eigen::Vector2f& value);
  Program& Set(const char* name, const Eigen::Vector3f& value);
  Program& Set(const char* name, const Eigen::Array3f& value);
  Program& Set(const char* name, const Eigen::Vector4f& value);
  Program& Set(const char* name, const Eigen::Matrix3f& value);
  Program& Set(const char* name, const Eigen::Affine3f& value);
  Program& Set(const char* name, std::span<const Eigen::Array3f> values);
  Program& Set(const char* name, std::span<const Eigen::Vector4f> values);
  Program& Set(const char* name, const Texture& texture);

  /// Sets the uniforms of view.glsl.
  Program& Set(const View& view);

  GLuint id() const { return name_.id(); }

 private:
  GLint Location(const char* name) const { return glGetUniformLocation(id(), name); }

  Name name_;
  std::vector<GLint> samplers_;  ///< Their locations, by texture unit.
};

/// Where a pass draws.
struct Target {
  std::vector<Texture*> colours;
  Texture* depth = nullptr;  ///< Holds the near plane's distance times nearness, so greater is nearer.
  cv::Size size;             ///< The textures grow to it.
  std::optional<cv::Rect> area = std::nullopt;  ///< The part that may change; all by default.
};

/// The current OpenGL context's programs and framebuffer.
class Device {
 public:
  Device();

  /// Starts a pass, with blending, culling and the depth and stencil tests off.
  void Begin(const Target& target);

  /// Limits the current pass to `area`.
  static void Restrict(const cv::Rect& area);
  static void ClearColour(int attachment, const Eigen::Vector4f& value);
  static void ClearDepthAndStencil();

  /// Makes a program current, compiling it on first use.
  Program& Use(const std::string& vertex_shader, const std::string& fragment_shader,
               const std::string& defines = "");

  /// The same, for a program that `Fill` runs.
  Program& UseOnPixels(const std::string& fragment_shader, const std::string& defines = "") {
    return Use("fill.vert", fragment_shader, defines);
  }

  /// Runs the current program once for each pixel of the pass.
  void Fill() const;

  /// The same, for these parts of it.
  void Fill(std::span<const cv::Rect> parts);

  /// Reads `area` of one of the pass's colour textures, as RGBA of one of OpenCV's depths.
  static cv::Mat Read(const cv::Rect& area, int depth = CV_8U, unsigned attachment = 0);

 private:
  Name framebuffer_;
  cv::Size size_;
  Mesh triangle_;
  Mesh parts_;
  std::map<std::string, Program> programs_;
};

}  // namespace gnomon::render::gl
