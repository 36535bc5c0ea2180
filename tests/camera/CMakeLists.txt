add_subdirectory(fuzz)

find_package(PkgConfig REQUIRED)
pkg_check_modules(UMOCKDEV REQUIRED IMPORTED_TARGET umockdev-1.0)

gnomon_library(gnomon_camera_test_support
  SOURCES support/emulated_camera.cpp support/emulated_uvc.cpp support/emulated_v4l2.cpp support/pictures.cpp
          support/rtsp_server.cpp support/uvc_descriptor_builder.cpp
  PUBLIC gnomon_camera gnomon_test_processes opencv_calib3d opencv_imgproc
  PRIVATE PkgConfig::UMOCKDEV)
target_compile_options(gnomon_camera_test_support PRIVATE -O1)

gnomon_test(camera_tests
  SOURCES calibration_test.cpp commands_test.cpp live_source_test.cpp recording_test.cpp
          remap_test.cpp response_fit_test.cpp rig_file_test.cpp stream_tls_test.cpp tone_test.cpp uvc_test.cpp video_oddities_test.cpp video_test.cpp
  PRIVATE gnomon_camera_test_support gnomon_uvc_invariants hwy::hwy rapidcheck_gtest)
target_compile_definitions(camera_tests PRIVATE GNOMON_TLS_FRONT="${CMAKE_CURRENT_SOURCE_DIR}/support/tls_front.py")
add_dependencies(camera_tests gnomon gnomond)

pkg_check_modules(LIBUSB REQUIRED IMPORTED_TARGET libusb-1.0)
gnomon_test(camera_emulated_tests
  SOURCES emulated_bracket_test.cpp emulated_camera_test.cpp emulated_daemon_test.cpp support/emulated_main.cpp
  PRIVATE gnomon_camera_test_support gnomon_demo gnomon_messages gnomon_pipeline gnomon_simulation gnomon_client
          PkgConfig::LIBUSB)
add_dependencies(camera_emulated_tests gnomon gnomond)

find_package(benchmark REQUIRED)
gnomon_program(camera_benchmark
  SOURCES camera_benchmark.cpp
  PRIVATE benchmark::benchmark_main gnomon_camera_test_support gnomon_demo gnomon_pipeline)
set_target_properties(camera_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
