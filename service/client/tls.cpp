#include "service/client/tls.h"

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "service/client/connection.h"

namespace gnomon {
namespace {

std::string ReadPem(const std::filesystem::path& path, const std::string& role, const std::string& label) {
  if (path.empty()) {
    throw ServiceError("TLS needs an authority, a certificate and a key, but the " + role + " is not given");
  }
  const std::ifstream file(path);
  if (!file) {
    throw ServiceError("cannot read the TLS " + role + " " + path.string() + ": " +
                       std::generic_category().message(errno));
  }
  std::ostringstream text;
  text << file.rdbuf();
  if (text.view().find(label + "-----") == std::string::npos) {
    throw ServiceError("the TLS " + role + " " + path.string() + " holds no " + label + " in PEM form");
  }
  return text.str();
}

}  // namespace

TlsTexts ReadTlsFiles(const TlsFiles& files) {
  return {.authority = ReadPem(files.authority, "authority", "CERTIFICATE"),
          .certificate = ReadPem(files.certificate, "certificate", "CERTIFICATE"),
          .key = ReadPem(files.key, "key", "PRIVATE KEY")};
}

}  // namespace gnomon
