# The value types alone, which is all that estimation/ may use.
gnomon_library(gnomon_camera_types SOURCES response.cpp PUBLIC opencv_core)

add_subdirectory(stereo)
