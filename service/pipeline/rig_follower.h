#pragma once

#include <functional>
#include <memory>

#include "camera/rig_file.h"
#include "camera/source.h"

namespace gnomon {

struct RigFollowing {
  RigFile first;  ///< Its `path` is the file to follow, which need not exist yet.
  std::function<std::shared_ptr<FrameSource>(const RigFile&)> open;
  bool is_exclusive = false;  ///< The source must be closed before it can be opened again, as a camera must.
};

/// Opens the source anew when its rig file changes, or a file that this names. A rig that is wrong, or would
/// change the pictures' size, is logged and the old one stays. Index and elapsed time run on.
std::unique_ptr<FrameSource> FollowingItsRig(RigFollowing following);

}  // namespace gnomon
