#pragma once

#include <string>

namespace gnomon::setup {

/// Lines of half blocks: black on white on a terminal, and else for light text on a dark ground.
std::string QrCodeText(const std::string& content);

}  // namespace gnomon::setup
