#include "service/setup/qr_code.h"

#include <qrencode.h>
#include <unistd.h>

#include <memory>

#include "base/fail.h"

namespace gnomon::setup {

std::string QrCodeText(const std::string& content) {
  constexpr int kQuietModules = 4;
  const std::unique_ptr<QRcode, decltype(&QRcode_free)> code(
      QRcode_encodeString8bit(content.c_str(), 0, QR_ECLEVEL_L), &QRcode_free);
  if (!code) Fail("the address is too long for a QR code");
  const auto is_dark = [&](int x, int y) {
    return std::min(x, y) >= 0 && std::max(x, y) < code->width && (code->data[y * code->width + x] & 1) != 0;
  };
  const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  std::string text;
  for (int y = -kQuietModules; y < code->width + kQuietModules; y += 2) {
    if (is_terminal) text += "\x1b[97;40m";
    for (int x = -kQuietModules; x < code->width + kQuietModules; ++x) {
      constexpr const char* kBlocks[2][2] = {{"█", "▀"}, {"▄", " "}};
      text += kBlocks[is_dark(x, y) ? 1 : 0][is_dark(x, y + 1) ? 1 : 0];
    }
    text += is_terminal ? "\x1b[0m\n" : "\n";
  }
  return text;
}

}  // namespace gnomon::setup
