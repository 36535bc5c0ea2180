#include "camera/video/video_writer.h"

#include "base/atomic_file.h"
#include "base/fail.h"
#include "base/log.h"
#include "camera/source_name.h"
#include "camera/video/codec.h"

namespace gnomon {
namespace {

std::string AddressOf(const std::string& target) {
  if (IsUrl(target) && !IsLiveTarget(target)) Fail("a live output is srt://, rtmp:// or udp://");
  return target == "-" ? "pipe:1" : IsLiveTarget(target) ? target : "file:" + target;
}

std::string NameOfTarget(const std::string& target) {
  return target == "-" ? "standard output" : PrintableSource(target);
}

}  // namespace

bool IsLiveTarget(const std::string& target) {
  return target == "-" || target.starts_with("srt://") || target.starts_with("rtmp://") ||
         target.starts_with("udp://");
}

VideoWriter::VideoWriter(const std::string& target, cv::Size size, double fps, VideoOptions options)
    : target_(target) {
  options.warn = [name = NameOfTarget(target)](const std::string& message) {
    LogWarning(name + ": " + message);
  };
  encoder_ = At(NameOfTarget(target),
                [&] { return LoadVideoModule().open_encoder(AddressOf(target), size, fps, options); });
}

void VideoWriter::Check(const std::string& target, const VideoOptions& options) {
  At(NameOfTarget(target), [&] { LoadVideoModule().check_output(AddressOf(target), options); });
}

bool VideoWriter::IsUnread() const { return encoder_ && encoder_->IsUnread(); }

VideoWriter::~VideoWriter() {
  try {
    Finish();
  } catch (const std::exception&) {
    // Whoever wants to hear of this calls Finish.
  }
}

void VideoWriter::Write(const cv::Mat& picture, const Layers& layers) {
  CV_Assert(encoder_ != nullptr);
  At(NameOfTarget(target_), [&] { encoder_->Write(picture, layers); });
}

void VideoWriter::Finish() {
  const std::unique_ptr<VideoEncoder> encoder = std::move(encoder_);
  if (!encoder) return;
  At(NameOfTarget(target_), [&] { encoder->Finish(); });
  if (!encoder->IsFragmented() || !std::filesystem::is_regular_file(target_)) return;
  try {
    AtomicFile plain(target_);
    encoder->CopyUnfragmented("file:" + plain.draft().string());
    plain.Commit();
  } catch (const std::runtime_error& error) {
    LogWarning(fmt::format("{} is whole, but stays fragmented: {}", target_, error.what()));
  }
}

}  // namespace gnomon
