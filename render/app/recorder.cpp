#include "render/app/recorder.h"

#include "camera/files/fail.h"
#include "camera/files/picture_file.h"

namespace gnomon::render {

Recorder::Recorder(OutputOptions options) : options_(std::move(options)) {
  std::error_code error;
  std::filesystem::create_directories(options_.folder, error);
  if (error) Fail("cannot make the folder {}: {}", options_.folder.string(), error.message());
}

void Recorder::Write(const Take& take, const cv::Mat3b& composite) {
  // A daemon that restarts counts from 0 again, which must not overwrite the earlier pictures.
  shift_ = std::max(shift_, next_number_ - take.index);
  const std::int64_t number = take.index + shift_;
  next_number_ = number + 1;
  Finish();
  writing_ = std::async(std::launch::async, [this, number, composite] {
    WritePicture(options_.folder / fmt::format("{:06}.png", number), composite);
  });
}

void Recorder::Finish() {
  if (writing_.valid()) writing_.get();
}

}  // namespace gnomon::render
