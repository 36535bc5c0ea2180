#pragma once

#include "tests/service/support/process.h"

namespace gnomon::render {

/// Runs gnomon-render in `folder`, with its model cache there, and on no display but `display`.
inline Arguments RenderCommand(const Scratch& folder, const Arguments& arguments,
                               const std::string& display = "") {
  Arguments command = {"env",
                       "-C",
                       folder.path(),
                       "XDG_CACHE_HOME=" + folder / "cache",
                       "DISPLAY=" + display,
                       Program("gnomon-render")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

}  // namespace gnomon::render
