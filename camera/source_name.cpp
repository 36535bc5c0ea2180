#include "camera/source_name.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "camera/files/text.h"

namespace gnomon {
namespace {

constexpr std::string_view kSchemeEnd = "://";
constexpr size_t kAbsent = std::string::npos;

// A URL whose scheme was mistyped or forgotten still holds its password.
std::string PrintableWithoutScheme(const std::string& source) {
  std::error_code error;
  if (source.starts_with("usb:") || std::filesystem::exists(source, error)) return source;
  if (const size_t equals = source.rfind('='); equals != kAbsent) {
    const std::string keys = Lowercased(source.substr(0, equals));
    if (keys.find('?') != kAbsent || keys.find("pass") != kAbsent || keys.find("pwd") != kAbsent)
      return "...";
  }
  const size_t at_sign = source.rfind('@');
  if (at_sign == kAbsent || source.find(':') > at_sign) return source;
  return "..." + source.substr(at_sign, source.find_first_of("/?", at_sign) - at_sign);
}

// A shell ends an unquoted URL at an "&" or ";" in its password, which then stands where a port would.
bool HasLettersForPort(std::string_view host) {
  const size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
  return colon != kAbsent && std::ranges::any_of(host.substr(colon), [](unsigned char letter) {
           return std::isalpha(letter) != 0;
         });
}

// Some cameras take "password=" in the path, some recorders a random token, and RTMP the stream's key.
bool MayHoldSecret(std::string_view scheme, std::string_view path) {
  constexpr size_t kShortestToken = 16;  // Letters and digits in a row; the names of streams have fewer.
  size_t run = 0;
  for (const char letter : path) {
    run = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? run + 1 : 0;
    if (letter == '=' || run == kShortestToken) return true;
  }
  return Lowercased(scheme).starts_with("rtmp");
}

}  // namespace

bool IsUrl(const std::string& source) { return source.find(kSchemeEnd) != kAbsent; }

std::string PrintableSource(const std::string& source) {
  const size_t scheme_end = source.find(kSchemeEnd);
  const size_t at_sign = source.rfind('@');
  if (scheme_end == kAbsent || source.find('@') < scheme_end) return PrintableWithoutScheme(source);

  const std::string scheme = source.substr(0, scheme_end + kSchemeEnd.size());
  const size_t path_start = std::min(source.find_first_of("/?#", scheme.size()), source.size());
  // Either the password holds a slash or the path holds an at sign, and then no part is safe to show.
  if (at_sign != kAbsent && at_sign > path_start) return scheme + "...";

  const size_t host_start = at_sign == kAbsent ? scheme.size() : at_sign + 1;
  const std::string host = source.substr(host_start, path_start - host_start);
  if (HasLettersForPort(host)) return scheme + "...";
  const std::string path = source.substr(path_start, source.find_first_of("?#", path_start) - path_start);
  return scheme + host + (MayHoldSecret(scheme, path) ? "/..." : path);
}

}  // namespace gnomon
