find_package(PkgConfig REQUIRED)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET GLOBAL libsystemd)

gnomon_library(gnomon_daemon
  SOURCES config.cpp daemon.cpp http_endpoint.cpp metrics.cpp state_files.cpp web_stream.cpp web_server.cpp
  PUBLIC gnomon_server
  PRIVATE gnomon_camera PkgConfig::microhttpd PkgConfig::prometheus PkgConfig::systemd spdlog::spdlog)

gnomon_program(gnomond SOURCES main.cpp PRIVATE gnomon_cli_support gnomon_daemon)
target_compile_options(gnomond PRIVATE -O0)  # Only flags are parsed here, and CLI11 is slow to optimise.
