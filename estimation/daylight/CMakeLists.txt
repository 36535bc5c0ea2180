find_package(PkgConfig REQUIRED)
pkg_check_modules(erfa REQUIRED IMPORTED_TARGET GLOBAL erfa)

gnomon_library(gnomon_daylight
  SOURCES directions.cpp harmonics.cpp sky.cpp sun_position.cpp
  PUBLIC Eigen3::Eigen
  PRIVATE PkgConfig::erfa)
