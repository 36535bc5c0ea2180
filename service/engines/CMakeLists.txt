# The light in the terms of other programs, for `gnomon export` and the daemon's OSC.
gnomon_library(gnomon_engines SOURCES conventions.cpp known.cpp PUBLIC gnomon_daylight gnomon_camera_types PRIVATE gnomon_messages)
