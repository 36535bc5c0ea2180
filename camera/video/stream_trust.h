#pragma once

#include <filesystem>

namespace gnomon {

/// How a stream's TLS server proves who it is. By default an authority of the system vouches for its name.
struct StreamTrust {
  std::filesystem::path certificate{};  ///< The camera's own, in PEM form, which counts at any address.
  bool verify = true;
};

}  // namespace gnomon
