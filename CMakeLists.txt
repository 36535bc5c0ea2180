cmake_minimum_required(VERSION 3.25)
project(Gnomon VERSION 0.2.0 DESCRIPTION "Sun and sky light from moving shadows" LANGUAGES C CXX)

option(GNOMON_TESTS "Build the test suites" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Targets.cmake)

# What several parts use; a part finds the rest itself.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenCV REQUIRED)
find_package(hwy REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(base)
add_subdirectory(camera)
add_subdirectory(estimation)
add_subdirectory(simulation)
add_subdirectory(proto)
add_subdirectory(service)
add_subdirectory(render)
add_subdirectory(tests/benchmarks)

if(GNOMON_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

add_subdirectory(deploy)
