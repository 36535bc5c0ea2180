find_package(fmt REQUIRED)

gnomon_library(gnomon_pipeline
  SOURCES pipeline.cpp
  PUBLIC gnomon_estimation gnomon_stereo
  PRIVATE fmt::fmt)

gnomon_library(gnomon_messages
  SOURCES estimate_message.cpp frame_message.cpp
  PUBLIC gnomon_proto gnomon_camera_types gnomon_daylight
  PRIVATE fmt::fmt opencv_imgproc)
