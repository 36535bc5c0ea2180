#pragma once

#include <memory>

#include "render/app/feed.h"

namespace gnomon {
class Connection;
}

namespace gnomon::render {

/// The frames of a daemon, or of a hosted service, which gives every frame unless it `is_live`. While a frame
/// has no light or pose, as after a restart, it gets the last ones and the status is stale.
std::unique_ptr<Feed> OpenServiceFeed(const Connection& connection, bool is_live,
                                      std::optional<std::int64_t> length);

}  // namespace gnomon::render
