#pragma once

#include <string>
#include <string_view>

#include "camera/frame.h"

namespace gnomon {

/// Reads ISO 8601 with a zone, such as "2026-06-10T07:55:00.7Z", "2026-06-10 09:55+02:00" or "2026-06-10
/// 09:55 Europe/Paris", of the years 1900 to 2199. Throws with the cause: a time without a zone would put the
/// sun hours off.
UtcTime ParseUtcTime(std::string_view text);

/// "2026-06-10T07:55:00.700000000Z"
std::string FormatUtcTime(UtcTime time);

}  // namespace gnomon
