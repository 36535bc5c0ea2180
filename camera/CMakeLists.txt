find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBUSB REQUIRED IMPORTED_TARGET libusb-1.0)

# The value types alone, which with gnomon_remap is all that estimation/ may use.
gnomon_library(gnomon_camera_types SOURCES camera_model.cpp response.cpp PUBLIC opencv_core)

gnomon_library(gnomon_yuv SOURCES yuv.cpp PUBLIC opencv_core PRIVATE hwy::hwy)
set_target_properties(gnomon_yuv PROPERTIES POSITION_INDEPENDENT_CODE ON)  # The video module links it too.

add_subdirectory(video)

gnomon_library(gnomon_remap SOURCES remap.cpp PUBLIC gnomon_yuv PRIVATE fmt::fmt hwy::hwy)

gnomon_library(gnomon_tone_kernel SOURCES tone/tone_kernel.cpp PUBLIC opencv_core PRIVATE hwy::hwy)

# Rig files, calibrations, and what they do to pictures.
gnomon_library(gnomon_rectifier
  SOURCES geometry.cpp rectifier.cpp rig_file.cpp
          calibration/calibration.cpp calibration/checkerboard.cpp
          calibration/rectification.cpp calibration/table.cpp stereo/eye_order.cpp
          tone/cube_file.cpp tone/response_fit.cpp tone/tone_keys.cpp tone/tone_mapper.cpp
  PUBLIC gnomon_camera_types gnomon_pictures gnomon_remap
  PRIVATE gnomon_stereo gnomon_tone_kernel opencv_calib3d opencv_imgproc spdlog::spdlog yaml-cpp)

# The parsers of what a USB camera sends, which depend on nothing, so that they can be fuzzed alone.
gnomon_library(gnomon_uvc SOURCES usb/uvc_descriptors.cpp usb/uvc_payloads.cpp)

# Every source of frames.
gnomon_library(gnomon_camera
  SOURCES open_source.cpp output_guard.cpp source_name.cpp
          live/bracket.cpp live/controls.cpp live/live_source.cpp live/modes.cpp
          recording/photo.cpp recording/picture_folder.cpp recording/recording_source.cpp recording/recording_writer.cpp
          recording/timeline.cpp
          usb/usb_device.cpp usb/usb_source.cpp usb/uvc_camera.cpp usb/uvc_stream.cpp
          v4l2/v4l2_device.cpp v4l2/v4l2_source.cpp
          video/login_backoff.cpp video/video_source.cpp video/video_writer.cpp
  PUBLIC gnomon_rectifier
  PRIVATE gnomon_uvc gnomon_video PkgConfig::LIBUSB Threads::Threads)

add_subdirectory(stereo)
