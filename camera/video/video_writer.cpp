#include "camera/video/video_writer.h"

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/log.h"
#include "camera/video/codec.h"

namespace gnomon {

VideoWriter::VideoWriter(const std::filesystem::path& file, cv::Size size, double fps)
    : file_(file), encoder_(At(file.string(), [&] {
        return LoadVideoModule().open_encoder("file:" + file.string(), size, fps);
      })) {}

VideoWriter::~VideoWriter() {
  try {
    Finish();
  } catch (const std::exception&) {
    // Whoever wants to hear of this calls Finish.
  }
}

void VideoWriter::Write(const cv::Mat3b& picture) {
  CV_Assert(encoder_ != nullptr);
  At(file_.string(), [&] { encoder_->Write(picture); });
}

void VideoWriter::Finish() {
  const std::unique_ptr<VideoEncoder> encoder = std::move(encoder_);
  if (!encoder) return;
  At(file_.string(), [&] { encoder->Finish(); });
  if (!encoder->IsFragmented() || !std::filesystem::is_regular_file(file_)) return;
  try {
    AtomicFile plain(file_);
    encoder->CopyUnfragmented("file:" + plain.draft().string());
    plain.Commit();
  } catch (const std::runtime_error& error) {
    LogWarning(fmt::format("{} is whole, but stays fragmented: {}", file_.string(), error.what()));
  }
}

}  // namespace gnomon
