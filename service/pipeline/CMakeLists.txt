gnomon_library(gnomon_pipeline
  SOURCES black_bars.cpp estimate_log.cpp freeze_detector.cpp light_track.cpp pipeline.cpp solved_clip.cpp
  PUBLIC gnomon_estimation gnomon_stereo
  PRIVATE spdlog::spdlog)

gnomon_library(gnomon_sources
  SOURCES rig_follower.cpp sources.cpp
  PUBLIC gnomon_camera_types
  PRIVATE gnomon_camera gnomon_demo spdlog::spdlog)
