#include "render/passes/fragment_lists.h"

#include <algorithm>

namespace gnomon::render {
namespace {

constexpr std::size_t kMostFragments = std::size_t{7} << 20U;
constexpr std::size_t kFragmentBytes = 12;

/// All that OpenGL promises for one storage buffer, and all that llvmpipe gives. Past it, writes are lost.
constexpr std::size_t kMostBufferBytes = std::size_t{1} << 27U;

void Grow(gl::Buffer& buffer, std::size_t bytes) {
  if (buffer.bytes() < bytes) buffer.Allocate(bytes);
}

}  // namespace

bool FragmentLists::Clear(const cv::Rect& samples, std::size_t fragments_a_sample) {
  const auto lists = static_cast<std::size_t>(samples.area());
  const std::size_t capacity = std::min(fragments_a_sample * lists, kMostFragments);
  const std::size_t link_bytes = sizeof(GLuint) * (2 + lists + capacity);
  if (link_bytes > kMostBufferBytes) return false;
  samples_ = samples;
  capacity_ = static_cast<int>(capacity);
  Grow(links_, link_bytes);
  Grow(fragments_, kFragmentBytes * (1 + capacity));
  // llvmpipe would clear the lists under a pass that still reads them.
  glFinish();
  glClearNamedBufferSubData(links_.id(), GL_R32UI, 0, static_cast<GLsizeiptr>(sizeof(GLuint) * (1 + lists)),
                            GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  return true;
}

void FragmentLists::Set(gl::Program& program) const {
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, links_.id());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, fragments_.id());
  program.Set("list_origin", samples_.tl())
      .Set("list_columns", samples_.width)
      .Set("list_count", samples_.area())
      .Set("capacity", capacity_);
}

bool FragmentLists::Overflowed() const {
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
  glFinish();
  GLuint used = 0;
  glGetNamedBufferSubData(links_.id(), 0, sizeof used, &used);
  return used > static_cast<GLuint>(capacity_);
}

}  // namespace gnomon::render
