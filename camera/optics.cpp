#include "camera/optics.h"

#include "camera/files/fail.h"
#include "camera/limits.h"

namespace gnomon {

Rig FitRig(const RigFile& file, cv::Size size, DepthInput depth) {
  Rig rig = file.rig;
  if (!rig.size.empty() && rig.size != size) {
    Fail("{}: camera.width and camera.height say {}, but the pictures are {}", file.Name(),
         SizeText(rig.size), SizeText(size));
  }
  rig.size = size;
  if (depth == DepthInput::kNone) rig.baseline_m.reset();
  if (depth != DepthInput::kNone && !(rig.intrinsics && rig.baseline_m)) {
    Fail("{}: a stereo source needs camera.fx, fy, cx, cy and baseline", file.Name());
  }
  return rig;
}

}  // namespace gnomon
