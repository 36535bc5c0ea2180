gnomon_library(gnomon_stereo
  SOURCES matcher.cpp
  PUBLIC gnomon_camera_types
  PRIVATE opencv_calib3d opencv_imgproc)
