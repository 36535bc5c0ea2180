pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavcodec libavformat libavutil libswresample libswscale)
find_package(OpenSSL REQUIRED)

# Programs find the module from their own place: PREFIX/bin/PROGRAM loads PREFIX/lib/gnomon/gnomon-video.so.
set(module_folder lib/gnomon)

add_library(gnomon_video_module MODULE)
gnomon_configure_target(gnomon_video_module
  SOURCES ffmpeg.cpp ffmpeg_codecs.cpp ffmpeg_decoder.cpp ffmpeg_encoder.cpp ffmpeg_input.cpp ffmpeg_muxer.cpp
          ffmpeg_original.cpp ffmpeg_overlay.cpp ffmpeg_picture.cpp ffmpeg_sender.cpp ffmpeg_sound.cpp tls_tunnel.cpp
          ${PROJECT_SOURCE_DIR}/base/picture_size.cpp ${PROJECT_SOURCE_DIR}/camera/response.cpp
  PRIVATE fmt::fmt gnomon_yuv opencv_core opencv_imgproc OpenSSL::Crypto PkgConfig::FFMPEG Threads::Threads)
set_target_properties(gnomon_video_module PROPERTIES
  PREFIX "" OUTPUT_NAME gnomon-video LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${module_folder})
install(TARGETS gnomon_video_module LIBRARY DESTINATION ${module_folder})

# The tests' programs lie in tests/bin.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
file(CREATE_LINK ../lib ${PROJECT_BINARY_DIR}/tests/lib SYMBOLIC)

gnomon_library(gnomon_video
  SOURCES load_module.cpp
  PUBLIC opencv_core
  PRIVATE gnomon_base ${CMAKE_DL_LIBS})
target_compile_definitions(gnomon_video PRIVATE GNOMON_VIDEO_MODULE="${module_folder}/gnomon-video.so")
add_dependencies(gnomon_video gnomon_video_module)
