# find_package(Gnomon) gives Gnomon::client, the client library, and Gnomon::proto, the messages alone.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Protobuf)
find_dependency(gRPC CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/GnomonTargets.cmake)
