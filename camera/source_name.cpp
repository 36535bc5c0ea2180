#include "camera/source_name.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/text.h"

namespace gnomon {
namespace {

constexpr std::string_view kSchemeEnd = "://";
constexpr size_t kAbsent = std::string::npos;
constexpr std::string_view kCredentialWords[] = {"pass", "pwd", "user", "token", "auth", "sig", "expire"};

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

// Some recorders take a random token for a path.
bool HoldsToken(std::string_view path) {
  constexpr size_t kShortestToken = 16;  // Letters and digits in a row; the names of streams have fewer.
  size_t run = 0;
  return std::ranges::any_of(path, [&](unsigned char letter) {
    run = std::isalnum(letter) != 0 ? run + 1 : 0;
    return run == kShortestToken;
  });
}

enum class Tokens { kKeep, kHide };

std::string WithoutSecrets(const std::string& source, Tokens tokens) {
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
  // Some cameras take "password=" in the path, and an RTMP path ends in the stream's key.
  const bool is_secret = path.find('=') != kAbsent || Lowercased(scheme).starts_with("rtmp") ||
                         (tokens == Tokens::kHide && HoldsToken(path));
  return scheme + host + (is_secret ? "/..." : path);
}

}  // namespace

bool IsUrl(const std::string& source) { return source.find(kSchemeEnd) != kAbsent; }

std::string PrintableSource(const std::string& source) { return WithoutSecrets(source, Tokens::kHide); }

std::string SourceIdentity(const std::string& source) {
  if (!IsUrl(source)) return source;
  const size_t host = source.find(kSchemeEnd) + kSchemeEnd.size();
  const size_t at_sign = source.rfind('@', source.find_first_of("/?#", host));
  std::string identity = source.substr(0, host);
  // The pieces of path and query, but for the values of credentials. Some cameras join pairs with "_".
  std::string_view rest =
      std::string_view(source).substr(at_sign == kAbsent || at_sign < host ? host : at_sign + 1);
  while (!rest.empty()) {
    const std::string_view piece = rest.substr(0, rest.find_first_of("/?&;_", 1));
    rest.remove_prefix(piece.size());
    const std::string key = Lowercased(piece.substr(0, piece.find('=')));
    const auto names = [&](std::string_view word) { return key.find(word) != kAbsent; };
    identity += std::ranges::any_of(kCredentialWords, names) ? piece.substr(0, key.size()) : piece;
  }
  return identity;
}

std::string FormerSourceIdentity(const std::string& source) { return WithoutSecrets(source, Tokens::kKeep); }

}  // namespace gnomon
