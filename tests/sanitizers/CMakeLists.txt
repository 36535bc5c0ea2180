# What the sanitizers need in every program to see past Debian's libraries, which are not instrumented.

add_library(gnomon_grpc_ordering OBJECT EXCLUDE_FROM_ALL)
gnomon_configure_target(gnomon_grpc_ordering SOURCES grpc_ordering.cpp PRIVATE gRPC::grpc++)

add_library(gnomon_keep_libraries OBJECT EXCLUDE_FROM_ALL)
gnomon_configure_target(gnomon_keep_libraries SOURCES keep_libraries.cpp)
