add_subdirectory(daylight)

gnomon_library(gnomon_estimation
  SOURCES estimator.cpp
  PUBLIC gnomon_camera_types gnomon_daylight
  PRIVATE opencv_imgproc hwy::hwy)
