find_package(assimp REQUIRED)

gnomon_library(gnomon_render_references SOURCES many_pass.cpp shapes.cpp PUBLIC gnomon_compositor)
target_compile_options(gnomon_render_references PRIVATE -O1)

gnomon_test(gnomon_render_tests
  SOURCES animation_test.cpp cuts_test.cpp delivery_test.cpp load_model_test.cpp look_test.cpp panorama_test.cpp
          planes_test.cpp program_test.cpp real_scene_test.cpp sky_test.cpp solved_clip_test.cpp
          staging_test.cpp sun_test.cpp window_test.cpp
  PRIVATE assimp::assimp gnomon_camera gnomon_demo gnomon_pictures gnomon_pipeline gnomon_render_app
          gnomon_render_references gnomon_test_processes PkgConfig::openexr PkgConfig::stb)
add_dependencies(gnomon_render_tests gnomon gnomond gnomon-render)
# One translation unit reads GoogleMock and Eigen once, which takes a third of the time.
set_target_properties(gnomon_render_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(gnomon_render_tests PRIVATE -O0)

gnomon_program(gnomon-render-bench SOURCES benchmark.cpp
  PRIVATE gnomon_render_references gnomon_test_processes spdlog::spdlog)
target_compile_options(gnomon-render-bench PRIVATE -O0)  # All that it times is in the libraries.
