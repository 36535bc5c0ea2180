#pragma once

#include "service/cli/input.h"

namespace gnomon::setup {

struct SetupCommand {
  Input input;  ///< Its rig file is the one that the page changes, for a daemon too.
  std::string address = "127.0.0.1:0";
  std::filesystem::path certificate;  ///< Empty, like the key: self-signed, where one is needed.
  std::filesystem::path key;
};

/// Prints the page's address, and serves it until a signal comes.
void RunSetup(const SetupCommand& command);

}  // namespace gnomon::setup
