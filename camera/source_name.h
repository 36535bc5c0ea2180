#pragma once

#include <string>

namespace gnomon {

bool IsUrl(const std::string& source);

/// The source as it may be shown in a log, an error or a status: a URL, even a mistyped one, loses its user,
/// password and query, and a path that may hold a secret. Other text stays as it is.
std::string PrintableSource(const std::string& source);

/// What tells a camera from others, and stays when its password changes. It is not fit to be shown. Saved
/// scenes are found by it, so it must be the same in every release.
std::string SourceIdentity(const std::string& source);

/// What releases up to 0.1.1 found a saved scene by. It is the same for all channels of some recorders.
std::string FormerSourceIdentity(const std::string& source);

}  // namespace gnomon
