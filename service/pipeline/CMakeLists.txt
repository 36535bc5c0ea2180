gnomon_library(gnomon_pipeline
  SOURCES estimate_log.cpp pipeline.cpp
  PUBLIC gnomon_estimation gnomon_stereo
  PRIVATE spdlog::spdlog)

gnomon_library(gnomon_sources
  SOURCES sources.cpp
  PUBLIC gnomon_camera_types
  PRIVATE gnomon_camera gnomon_demo)
