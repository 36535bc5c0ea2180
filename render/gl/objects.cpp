#include "render/gl/objects.h"

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>
#include <string>

namespace gnomon::render::gl {
namespace {

void CopyPixels(GLuint texture, const cv::Mat& pixels, cv::Point origin) {
  constexpr std::array<GLenum, 4> kLayouts = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  const GLenum channels = kLayouts.at(static_cast<std::size_t>(pixels.channels() - 1));
  const GLenum type = TypeOfDepth(pixels.depth());
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<GLint>(pixels.step / pixels.elemSize()));
  glTextureSubImage2D(texture, 0, origin.x, origin.y, pixels.cols, pixels.rows, channels, type, pixels.data);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

}  // namespace

GLenum TypeOfDepth(int depth) {
  if (depth == CV_32F) return GL_FLOAT;
  return depth == CV_16U ? GL_UNSIGNED_SHORT : depth == CV_8S ? GL_BYTE : GL_UNSIGNED_BYTE;
}

void Texture::Create(GLenum target, cv::Size size) {
  GLint limit = 0;
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
  if (std::max(size.width, size.height) > limit) {
    throw std::runtime_error("a texture of " + std::to_string(size.width) + " x " +
                             std::to_string(size.height) + " is needed, but this OpenGL stops at " +
                             std::to_string(limit) + " a side (use a smaller picture or --antialias)");
  }
  GLuint id = 0;
  glCreateTextures(target, 1, &id);
  name_ = Name(id, [](GLuint old) { glDeleteTextures(1, &old); });
  size_ = size;
  glTextureParameteri(id, GL_TEXTURE_MIN_FILTER, static_cast<GLint>(filter_));
  glTextureParameteri(id, GL_TEXTURE_MAG_FILTER, static_cast<GLint>(filter_));
  glTextureParameteri(id, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTextureParameteri(id, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

void Texture::Reserve(cv::Size size) {
  if (size.width <= size_.width && size.height <= size_.height) return;
  Create(GL_TEXTURE_2D, {std::max(size.width, size_.width), std::max(size.height, size_.height)});
  glTextureStorage2D(id(), 1, format_, size_.width, size_.height);
}

void Texture::Upload(const cv::Mat& pixels, cv::Point origin) {
  Reserve(pixels.size() + cv::Size(origin));
  CopyPixels(id(), pixels, origin);
}

void Texture::UploadMipmapped(const cv::Mat& pixels, GLenum wrap_down) {
  if (pixels.size() != size_) {
    Create(GL_TEXTURE_2D, pixels.size());
    const auto levels = std::bit_width(static_cast<unsigned>(std::max(size_.width, size_.height)));
    glTextureStorage2D(id(), static_cast<GLsizei>(levels), format_, size_.width, size_.height);
    glTextureParameteri(id(), GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTextureParameteri(id(), GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    glTextureParameteri(id(), GL_TEXTURE_WRAP_S, GL_REPEAT);
    glTextureParameteri(id(), GL_TEXTURE_WRAP_T, static_cast<GLint>(wrap_down));
  }
  CopyPixels(id(), pixels, {});
  glGenerateTextureMipmap(id());
}

void Texture::UploadLayers(std::span<const std::uint8_t> texels, cv::Size size) {
  Create(GL_TEXTURE_2D_ARRAY, size);
  const auto layers = static_cast<GLsizei>(texels.size() / 4 / static_cast<std::size_t>(size.area()));
  glTextureStorage3D(id(), 1, format_, size.width, size.height, layers);
  glTextureSubImage3D(id(), 0, 0, 0, 0, size.width, size.height, layers, GL_RGBA, GL_UNSIGNED_BYTE,
                      texels.data());
}

Buffer::Buffer() {
  GLuint id = 0;
  glCreateBuffers(1, &id);
  name_ = Name(id, [](GLuint old) { glDeleteBuffers(1, &old); });
}

void Buffer::Allocate(std::size_t bytes, const void* data) {
  glNamedBufferData(id(), static_cast<GLsizeiptr>(bytes), data, GL_DYNAMIC_DRAW);
  bytes_ = bytes;
}

Mesh::Mesh(std::size_t vertex_bytes, std::initializer_list<Attribute> attributes) {
  GLuint id = 0;
  glCreateVertexArrays(1, &id);
  layout_ = Name(id, [](GLuint old) { glDeleteVertexArrays(1, &old); });
  glVertexArrayVertexBuffer(id, 0, vertices.id(), 0, static_cast<GLsizei>(vertex_bytes));
  glVertexArrayElementBuffer(id, indices.id());
  GLuint location = 0;
  for (const Attribute& attribute : attributes) {
    glEnableVertexArrayAttrib(id, location);
    glVertexArrayAttribFormat(id, location, attribute.components, attribute.type, attribute.type != GL_FLOAT,
                              static_cast<GLuint>(attribute.offset));
    glVertexArrayAttribBinding(id, location++, 0);
  }
}

void Mesh::Draw(std::size_t first, std::size_t count) const {
  glBindVertexArray(layout_.id());
  // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer.
  const auto* offset = reinterpret_cast<const void*>(first * sizeof(std::uint32_t));
  glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(count), GL_UNSIGNED_INT, offset);
}

}  // namespace gnomon::render::gl
