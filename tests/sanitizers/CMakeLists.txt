# What the sanitizers need in every program to see past Debian's libraries, which are not instrumented.

add_library(gnomon_library_ordering OBJECT EXCLUDE_FROM_ALL)
gnomon_configure_target(gnomon_library_ordering
  SOURCES grpc_ordering.cpp opencv_ordering.cpp
  PRIVATE gRPC::grpc++ opencv_core)

add_library(gnomon_keep_libraries OBJECT EXCLUDE_FROM_ALL)
gnomon_configure_target(gnomon_keep_libraries SOURCES keep_libraries.cpp)
