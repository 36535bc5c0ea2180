#pragma once

#include <string>

#include "service/client/endpoint.h"

namespace gnomon {

/// The contents of TlsFiles.
struct TlsTexts {
  std::string authority;
  std::string certificate;
  std::string key;
};

/// Throws ServiceError if a file is not named, cannot be read, or is not PEM.
TlsTexts ReadTlsFiles(const TlsFiles& files);

}  // namespace gnomon
