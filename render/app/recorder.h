#pragma once

#include <future>

#include "render/app/request.h"

namespace gnomon::render {

/// Writes pictures, each on another thread while the next is drawn.
class Recorder {
 public:
  /// Makes the folders.
  explicit Recorder(OutputOptions options);

  /// Throws if the picture before could not be written.
  void Write(const Take& take, const cv::Mat3b& composite);
  void Finish();

 private:
  OutputOptions options_;
  std::int64_t next_number_ = 0;
  std::int64_t shift_ = 0;
  std::future<void> writing_;
};

}  // namespace gnomon::render
