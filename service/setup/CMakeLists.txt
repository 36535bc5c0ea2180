find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(qrencode REQUIRED IMPORTED_TARGET GLOBAL libqrencode)

gnomon_embed(page_files gnomon::setup::PageFile
  page/index.html page/style.css page/chart.js page/geometry.js page/main.js page/overlay.js page/tools.js)

gnomon_library(gnomon_setup
  SOURCES access.cpp checklist.cpp page_feed.cpp page_server.cpp qr_code.cpp rig_editor.cpp setup_command.cpp
          ${page_files}
  PUBLIC gnomon_cli_support
  PRIVATE absl::strings gnomon_engines gnomon_server gnomon_web nlohmann_json::nlohmann_json opencv_imgproc
          OpenSSL::Crypto PkgConfig::qrencode yaml-cpp)
# Small files with large headers: as one translation unit they compile in a third of the time.
set_target_properties(gnomon_setup PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
