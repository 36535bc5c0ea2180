#pragma once

#include <epoxy/gl.h>

#include <opencv2/core/mat.hpp>
#include <span>
#include <utility>

namespace gnomon::render::gl {

/// OpenGL's name for CV_8U, CV_8S, CV_16U or CV_32F.
GLenum TypeOfDepth(int depth);

/// Owns the name of one OpenGL object.
class Name {
 public:
  using Deleter = void (*)(GLuint);

  Name() = default;
  Name(GLuint id, Deleter deleter) : id_(id), deleter_(deleter) {}
  Name(Name&& other) noexcept : id_(std::exchange(other.id_, 0)), deleter_(other.deleter_) {}
  Name& operator=(Name&& other) noexcept {
    std::swap(id_, other.id_);
    std::swap(deleter_, other.deleter_);
    return *this;
  }
  ~Name() {
    if (id_ != 0) deleter_(id_);
  }

  GLuint id() const { return id_; }

 private:
  GLuint id_ = 0;
  Deleter deleter_ = nullptr;
};

/// Row 0 of every texture and framebuffer is the top of the picture.
class Texture {
 public:
  explicit Texture(GLenum format, GLenum filter = GL_NEAREST) : format_(format), filter_(filter) {}

  /// Makes it at least this large. Growing loses the contents.
  void Reserve(cv::Size size);

  /// Copies pixels of 1 to 4 channels, red first, to `origin`; the texture grows to hold them.
  void Upload(const cv::Mat& pixels, cv::Point origin = {});

  /// Becomes exactly `pixels`, with mipmaps, repeating across and as `wrap_down` says downwards.
  void UploadMipmapped(const cv::Mat& pixels, GLenum wrap_down = GL_REPEAT);

  /// Becomes an array of RGBA layers of `size`.
  void UploadLayers(std::span<const std::uint8_t> texels, cv::Size size);

  GLuint id() const { return name_.id(); }
  cv::Size size() const { return size_; }

 private:
  void Create(GLenum target, cv::Size size);

  GLenum format_;
  GLenum filter_;
  Name name_;
  cv::Size size_;
};

class Buffer {
 public:
  Buffer();

  template <typename Range>
  void Upload(const Range& values) {
    Allocate(std::size(values) * sizeof(*std::data(values)), std::data(values));
  }

  /// Takes a new size, with undefined contents if `data` is null.
  void Allocate(std::size_t bytes, const void* data = nullptr);

  GLuint id() const { return name_.id(); }
  std::size_t bytes() const { return bytes_; }

 private:
  Name name_;
  std::size_t bytes_ = 0;
};

/// Indexed triangles.
class Mesh {
 public:
  struct Attribute {
    int components;
    std::size_t offset;
    GLenum type = GL_FLOAT;  ///< Integers are read as 0..1.
  };

  /// The attributes get the locations 0, 1, ...
  Mesh(std::size_t vertex_bytes, std::initializer_list<Attribute> attributes);

  /// Draws `count` of the 32-bit `indices`, from `first` on.
  void Draw(std::size_t first, std::size_t count) const;

  Buffer vertices;
  Buffer indices;

 private:
  Name layout_;
};

}  // namespace gnomon::render::gl
