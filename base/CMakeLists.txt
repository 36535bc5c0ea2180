find_package(PkgConfig REQUIRED)
find_package(absl REQUIRED GLOBAL)
find_package(date REQUIRED)
find_package(fmt REQUIRED GLOBAL)
find_package(yaml-cpp REQUIRED GLOBAL)
pkg_check_modules(PICTURE_CODECS REQUIRED IMPORTED_TARGET spng libexif libjpeg libturbojpeg stb)

# Errors, logs, whole files, ISO 8601 times, hand-written YAML, signals and the thread pool.
gnomon_library(gnomon_base
  SOURCES atomic_file.cpp file.cpp log.cpp progress.cpp quantity.cpp settings.cpp stop_signal.cpp text.cpp
          thread_pool.cpp utc_text.cpp yaml_file.cpp
  PUBLIC fmt::fmt opencv_core
  PRIVATE absl::strings absl::time date::date spdlog::spdlog Threads::Threads yaml-cpp)

gnomon_library(gnomon_pictures
  SOURCES exif.cpp jpeg_decoder.cpp picture_file.cpp picture_size.cpp
  PUBLIC gnomon_base
  PRIVATE opencv_imgproc PkgConfig::PICTURE_CODECS)
