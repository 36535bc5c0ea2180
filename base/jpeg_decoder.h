#pragma once

#include "base/picture_file.h"

namespace gnomon {

/// Takes the oddities of cameras that leave every pixel whole: padding, no end marker, a strange header.
/// Throws if data was lost.
cv::Mat3b DecodeJpeg(std::string_view bytes, const SizeCheck& check_size);

}  // namespace gnomon
