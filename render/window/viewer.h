#pragma once

#include "render/app/request.h"

namespace gnomon::render {

/// Shows the feed with the scene in it, until the feed ends or the user stops.
void ShowInWindow(const Request& request, StagedScene& staged, Feed& feed);

}  // namespace gnomon::render
