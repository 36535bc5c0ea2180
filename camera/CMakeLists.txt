find_package(PkgConfig REQUIRED)
find_package(date REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(PICTURE_CODECS REQUIRED IMPORTED_TARGET spng libturbojpeg)

# The value types alone, which is all that estimation/ may use.
gnomon_library(gnomon_camera_types SOURCES response.cpp PUBLIC opencv_core)

# Whole files, ISO 8601 times and hand-written YAML.
gnomon_library(gnomon_files
  SOURCES files/file.cpp files/settings.cpp files/text.cpp files/utc_text.cpp
  PUBLIC fmt::fmt opencv_core
  PRIVATE date::date yaml-cpp)

# PNG and JPEG.
gnomon_library(gnomon_pictures
  SOURCES files/picture_file.cpp limits.cpp
  PUBLIC gnomon_files
  PRIVATE opencv_imgproc PkgConfig::PICTURE_CODECS)

add_subdirectory(video)

gnomon_library(gnomon_remap SOURCES remap.cpp PUBLIC opencv_core PRIVATE fmt::fmt hwy::hwy)

# Rig files, calibrations, and what they do to pictures.
gnomon_library(gnomon_optics
  SOURCES geometry.cpp log.cpp optics.cpp rig_file.cpp
          calibration/calibration.cpp calibration/rectification.cpp calibration/table.cpp
  PUBLIC gnomon_camera_types gnomon_pictures gnomon_remap
  PRIVATE opencv_calib3d opencv_imgproc spdlog::spdlog yaml-cpp)

# Every source of frames.
gnomon_library(gnomon_camera
  SOURCES open_source.cpp
          live/live_source.cpp
          recording/picture_folder.cpp recording/recording_source.cpp recording/timeline.cpp
          video/video_source.cpp
  PUBLIC gnomon_optics
  PRIVATE gnomon_video Threads::Threads)

add_subdirectory(stereo)
