#include "base/jpeg_decoder.h"

// clang-format off
#include <cstdio>  // jpeglib.h needs it first.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "base/fail.h"

// libjpeg itself, since TurboJPEG tells only of a picture's first warning, and only in words.

namespace gnomon {
namespace {

// What a camera may leave between a scan and the next marker, unless it is zeros. More means that the decoder
// lost its way in damaged data.
constexpr int kMostPaddingBytes = 8;

// More zeros than the decoder reads ahead.
constexpr std::size_t kZerosTakenForData = 12;

constexpr int kMostScans = 500;  // Each takes a pass over the whole picture.

class JpegDecoder {
 public:
  explicit JpegDecoder(std::string_view bytes) : bytes_(bytes) {
    state_.err = jpeg_std_error(&errors_);
    state_.client_data = this;
    errors_.error_exit = [](j_common_ptr state) { Of(state).FailWithMessage(); };
    errors_.emit_message = [](j_common_ptr state, int level) {
      if (level < 0 && !Of(state).IsHarmlessWarning()) Of(state).FailWithMessage();
    };
    progress_.progress_monitor = [](j_common_ptr state) {
      if (Of(state).state_.input_scan_number > kMostScans)
        Fail("a JPEG of more than the limit of {} scans", kMostScans);
    };
    jpeg_create_decompress(&state_);
    state_.progress = &progress_;
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&state_); }

  cv::Mat3b Decode(const SizeCheck& check_size) {
    jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
    jpeg_read_header(&state_, TRUE);
    check_size(state_.image_width, state_.image_height);
    state_.out_color_space = JCS_EXT_BGR;
    jpeg_start_decompress(&state_);
    cv::Mat3b picture(static_cast<int>(state_.output_height), static_cast<int>(state_.output_width));
    for (int row = 0; row < picture.rows; ++row) {
      JSAMPROW pixels = picture.ptr(row);
      jpeg_read_scanlines(&state_, &pixels, 1);
    }
    // Zeros are valid data, so a padded frame that lost some fills its last blocks with them.
    if ((has_run_out_ || state_.unread_marker == 0) && !HasSeveralScans() &&
        HasJustReadZeros(kZerosTakenForData)) {
      Fail("damaged JPEG: its data ends before the picture does");
    }
    jpeg_finish_decompress(&state_);
    return picture;
  }

 private:
  static JpegDecoder& Of(j_common_ptr state) { return *static_cast<JpegDecoder*>(state->client_data); }

  bool HasSeveralScans() { return jpeg_has_multiple_scans(&state_) != FALSE; }

  // Whether the last `count` bytes that were read are zeros.
  bool HasJustReadZeros(std::size_t count) const {
    const std::string_view read =
        bytes_.substr(0, bytes_.size() - (has_run_out_ ? 0 : state_.src->bytes_in_buffer));
    return read.size() >= count &&
           read.find_first_not_of('\0', read.size() - count) == std::string_view::npos;
  }

  bool IsHarmlessWarning() {
    const bool is_in_header = state_.input_scan_number == 0;
    switch (errors_.msg_code) {
      case JWRN_JFIF_MAJOR:
      case JWRN_ADOBE_XFORM:
      case JWRN_NOT_SEQUENTIAL:
        return true;
      case JWRN_JPEG_EOF:  // If a single scan lacks more than its end marker, another warning follows.
        has_run_out_ = true;
        return !is_in_header && !HasSeveralScans();
      case JWRN_EXTRANEOUS_DATA:
        return is_in_header || errors_.msg_parm.i[0] <= kMostPaddingBytes || HasJustReadZeros(4);
      default:
        return false;
    }
  }

  [[noreturn]] void FailWithMessage() {
    char message[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), message);
    Fail("damaged JPEG: {}", +message);
  }

  std::string_view bytes_;
  bool has_run_out_ = false;
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  jpeg_decompress_struct state_{};
};

}  // namespace

cv::Mat3b DecodeJpeg(std::string_view bytes, const SizeCheck& check_size) {
  return JpegDecoder(bytes).Decode(check_size);
}

}  // namespace gnomon
