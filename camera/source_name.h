#pragma once

#include <string>

namespace gnomon {

bool IsUrl(const std::string& source);

/// The source as it may be shown in a log, an error or a status: a URL, even a mistyped one, loses its user,
/// password and query, and a path that may hold a secret. Other text stays as it is.
std::string PrintableSource(const std::string& source);

}  // namespace gnomon
