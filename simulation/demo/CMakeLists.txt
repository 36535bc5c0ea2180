gnomon_library(gnomon_demo
  SOURCES ambient_light.cpp crowd.cpp demo_source.cpp materials.cpp sensor.cpp shapes.cpp still_view.cpp
          street.cpp walker_light.cpp walkers.cpp weather.cpp
  PUBLIC gnomon_camera_types gnomon_daylight
  PRIVATE opencv_imgproc)
# As one translation unit it reads Eigen once, and its small per-pixel functions are inlined across files.
set_target_properties(gnomon_demo PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(gnomon_demo PRIVATE -O3 -fno-trapping-math -fno-tree-slp-vectorize)
