find_package(PkgConfig REQUIRED)
pkg_check_modules(lo REQUIRED IMPORTED_TARGET GLOBAL liblo)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET GLOBAL libsystemd)

gnomon_library(gnomon_web SOURCES web_server.cpp web_stream.cpp PRIVATE gnomon_server PkgConfig::microhttpd)

gnomon_library(gnomon_daemon
  SOURCES config.cpp daemon.cpp http_endpoint.cpp metrics.cpp osc_output.cpp state_files.cpp
  PUBLIC gnomon_server gnomon_web
  PRIVATE gnomon_camera gnomon_engines PkgConfig::lo PkgConfig::prometheus PkgConfig::systemd spdlog::spdlog)

gnomon_program(gnomond SOURCES main.cpp PRIVATE gnomon_cli_support gnomon_daemon)
target_compile_options(gnomond PRIVATE -O0)  # Only flags are parsed here, and CLI11 is slow to optimise.
