#pragma once

#include "tests/service/support/process.h"

namespace gnomon {

/// Serves a folder over HTTP on a free loopback port.
class FolderServer : public Process {
 public:
  explicit FolderServer(const std::filesystem::path& folder)
      : Process({"python3", "-c",
                 "import http.server as h, os, sys\n"
                 "os.chdir(sys.argv[1])\n"
                 "s = h.ThreadingHTTPServer(('127.0.0.1', 0), h.SimpleHTTPRequestHandler)\n"
                 "print('port', s.server_port, file=sys.stderr, flush=True)\n"
                 "s.serve_forever()",
                 folder}) {}

  const std::string port = WordInLogAfter("port ");
};

}  // namespace gnomon
