#include "render/gl/device.h"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>
#include <stdexcept>

namespace gnomon::render::gl {
namespace {

constexpr std::size_t kMaxColourTargets = 4;

/// Appends a shader's text, with each `#include "NAME.glsl"` replaced once by that file.
void AppendShader(std::string_view name, std::set<std::string>& included, std::string& text) {
  constexpr std::string_view kInclude = "#include \"";
  if (!included.emplace(name).second) return;
  std::istringstream lines{std::string(ShaderText(name))};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kInclude)) {
      AppendShader(line.substr(kInclude.size(), line.rfind(".glsl") - kInclude.size()), included, text);
    } else {
      text += line + '\n';
    }
  }
}

std::string Preamble(const std::string& defines) {
  std::string text = "#version 450 core\nconst float kNearPlane = " + std::to_string(kNearPlaneM) + ";\n";
  std::istringstream macros(defines);
  for (std::string macro; macros >> macro;) text += "#define " + macro + '\n';
  return text;
}

std::string BodyOf(std::string_view name) {
  std::set<std::string> included;
  std::string text;
  AppendShader(name, included, text);
  return text;
}

Name Compile(GLenum stage, std::string_view name, const std::string& text) {
  Name shader(glCreateShader(stage), [](GLuint old) { glDeleteShader(old); });
  const char* source = text.c_str();
  glShaderSource(shader.id(), 1, &source, nullptr);
  glCompileShader(shader.id());
  GLint compiled = 0;
  glGetShaderiv(shader.id(), GL_COMPILE_STATUS, &compiled);
  if (compiled == 0) {
    std::array<char, 4096> log{};
    glGetShaderInfoLog(shader.id(), log.size(), nullptr, log.data());
    throw std::runtime_error("OpenGL cannot compile " + std::string(name) + ".glsl: " + log.data());
  }
  return shader;
}

}  // namespace

Program::Program(std::string_view vertex_shader, std::string_view fragment_shader, const std::string& defines)
    : name_(glCreateProgram(), [](GLuint old) { glDeleteProgram(old); }) {
  for (const auto& [stage, shader] : {std::pair<GLenum, std::string_view>{GL_VERTEX_SHADER, vertex_shader},
                                      {GL_FRAGMENT_SHADER, fragment_shader}}) {
    glAttachShader(id(), Compile(stage, shader, Preamble(defines) + BodyOf(shader)).id());
  }
  glLinkProgram(id());
  GLint linked = 0;
  glGetProgramiv(id(), GL_LINK_STATUS, &linked);
  if (linked == 0) {
    std::array<char, 4096> log{};
    glGetProgramInfoLog(id(), log.size(), nullptr, log.data());
    throw std::runtime_error("OpenGL cannot link " + std::string(fragment_shader) + ".glsl: " + log.data());
  }
}

Program& Program::Set(const char* name, int value) {
  glProgramUniform1i(id(), Location(name), value);
  return *this;
}

Program& Program::Set(const char* name, float value) {
  glProgramUniform1f(id(), Location(name), value);
  return *this;
}

Program& Program::Set(const char* name, cv::Point value) {
  glProgramUniform2i(id(), Location(name), value.x, value.y);
  return *this;
}

Program& Program::Set(const char* name, const Eigen::Vector2f& value) {
  glProgramUniform2fv(id(), Location(name), 1, value.data());
  return *this;
}

Program& Program::Set(const char* name, const Eigen::Vector3f& value) {
  glProgramUniform3fv(id(), Location(name), 1, value.data());
  return *this;
}

Program& Program::Set(const char* name, const Eigen::Array3f& value) {
  return Set(name, std::span(&value, 1));
}

Program& Program::Set(const char* name, const Eigen::Vector4f& value) {
  return Set(name, std::span(&value, 1));
}

Program& Program::Set(const char* name, const Eigen::Matrix3f& value) {
  glProgramUniformMatrix3fv(id(), Location(name), 1, GL_FALSE, value.data());
  return *this;
}

Program& Program::Set(const char* name, const Eigen::Affine3f& value) {
  const Eigen::Matrix<float, 3, 4> rows = value.affine();
  glProgramUniformMatrix4x3fv(id(), Location(name), 1, GL_FALSE, rows.data());
  return *this;
}

Program& Program::Set(const char* name, std::span<const Eigen::Array3f> values) {
  glProgramUniform3fv(id(), Location(name), static_cast<GLsizei>(values.size()), values.front().data());
  return *this;
}

Program& Program::Set(const char* name, std::span<const Eigen::Vector4f> values) {
  glProgramUniform4fv(id(), Location(name), static_cast<GLsizei>(values.size()), values.front().data());
  return *this;
}

Program& Program::Set(const char* name, const Texture& texture) {
  const GLint location = Location(name);
  if (location < 0) return *this;
  const auto unit = static_cast<GLuint>(std::ranges::find(samplers_, location) - samplers_.begin());
  if (unit == samplers_.size()) {
    samplers_.push_back(location);
    glProgramUniform1i(id(), location, static_cast<GLint>(unit));
  }
  glBindTextureUnit(unit, texture.id());
  return *this;
}

Program& Program::Set(const View& view) {
  Eigen::Matrix3f pixel_from_camera;  // OpenGL has pixel centres at halves.
  pixel_from_camera << view.fx, 0, view.cx + 0.5F, 0, view.fy, view.cy + 0.5F, 0, 0, 1;
  return Set("pixel_from_ray", Eigen::Matrix3f(pixel_from_camera * view.world_from_camera.transpose()))
      .Set("ray_from_pixel", Eigen::Matrix3f(view.world_from_camera * pixel_from_camera.inverse()))
      .Set("eye", view.eye)
      .Set("view_size", Eigen::Vector2f(view.size.width, view.size.height))
      .Set("focal_length", view.fx);
}

Device::Device() : triangle_(sizeof(Eigen::Vector2f), {{2, 0}}), parts_(sizeof(Eigen::Vector2f), {{2, 0}}) {
  GLuint id = 0;
  glCreateFramebuffers(1, &id);
  framebuffer_ = Name(id, [](GLuint old) { glDeleteFramebuffers(1, &old); });
  triangle_.vertices.Upload(std::array<float, 6>{-1, -1, 3, -1, -1, 3});
  triangle_.indices.Upload(std::array<std::uint32_t, 3>{0, 1, 2});
}

void Device::Begin(const Target& target) {
  const auto attach = [&](GLenum attachment, Texture* texture) {
    if (texture != nullptr) texture->Reserve(target.size);
    glNamedFramebufferTexture(framebuffer_.id(), attachment, texture != nullptr ? texture->id() : 0, 0);
  };
  std::array<GLenum, kMaxColourTargets> outputs{};
  for (GLenum i = 0; i < kMaxColourTargets; ++i) {
    Texture* texture = i < target.colours.size() ? target.colours[i] : nullptr;
    attach(GL_COLOR_ATTACHMENT0 + i, texture);
    outputs[i] = texture != nullptr ? GL_COLOR_ATTACHMENT0 + i : GL_NONE;
  }
  attach(GL_DEPTH_STENCIL_ATTACHMENT, target.depth);
  glNamedFramebufferDrawBuffers(framebuffer_.id(), static_cast<GLsizei>(target.colours.size()),
                                outputs.data());
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.id());

  for (const GLenum feature : std::array<GLenum, 7>{GL_BLEND, GL_CULL_FACE, GL_DEPTH_TEST, GL_STENCIL_TEST,
                                                    GL_DEPTH_CLAMP, GL_CLIP_DISTANCE0, GL_DITHER}) {
    glDisable(feature);
  }
  glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
  glFrontFace(GL_CW);  // Rows run downwards, which mirrors the winding.
  glDepthFunc(GL_GREATER);
  glDepthMask(GL_TRUE);
  glBlendEquation(GL_FUNC_ADD);
  size_ = target.size;
  glViewport(0, 0, target.size.width, target.size.height);
  Restrict(target.area.value_or(cv::Rect({}, target.size)));
}

void Device::Restrict(const cv::Rect& area) {
  glEnable(GL_SCISSOR_TEST);
  glScissor(area.x, area.y, area.width, area.height);
}

void Device::ClearColour(int attachment, const Eigen::Vector4f& value) {
  glClearBufferfv(GL_COLOR, attachment, value.data());
}

void Device::ClearDepthAndStencil() { glClearBufferfi(GL_DEPTH_STENCIL, 0, 0, 0); }

Program& Device::Use(const std::string& vertex_shader, const std::string& fragment_shader,
                     const std::string& defines) {
  const std::string key = vertex_shader + ' ' + fragment_shader + ' ' + defines;
  Program& program = programs_.try_emplace(key, vertex_shader, fragment_shader, defines).first->second;
  glUseProgram(program.id());
  return program;
}

void Device::Fill() const { triangle_.Draw(0, 3); }

void Device::Fill(std::span<const cv::Rect> parts) {
  std::vector<Eigen::Vector2f> corners;
  std::vector<std::uint32_t> indices;
  for (const cv::Rect& part : parts) {
    for (const std::uint32_t corner : {0U, 1U, 2U, 2U, 1U, 3U})
      indices.push_back(static_cast<std::uint32_t>(corners.size()) + corner);
    for (const int y : {part.y, part.br().y}) {
      for (const int x : {part.x, part.br().x})
        corners.emplace_back(2.0 * x / size_.width - 1, 2.0 * y / size_.height - 1);
    }
  }
  parts_.vertices.Upload(corners);
  parts_.indices.Upload(indices);
  parts_.Draw(0, indices.size());
}

cv::Mat Device::Read(const cv::Rect& area, int depth, unsigned attachment) {
  cv::Mat pixels(area.size(), CV_MAKETYPE(depth, 4));
  glReadBuffer(GL_COLOR_ATTACHMENT0 + attachment);
  glReadPixels(area.x, area.y, area.width, area.height, GL_RGBA, TypeOfDepth(depth), pixels.data);
  if (const GLenum error = glGetError(); error != GL_NO_ERROR) {
    throw std::runtime_error(error == GL_OUT_OF_MEMORY ? "OpenGL is out of memory"
                                                       : "OpenGL reports error " + std::to_string(error));
  }
  return pixels;
}

}  // namespace gnomon::render::gl
