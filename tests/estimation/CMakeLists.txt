gnomon_test(estimation_test
  SOURCES
    camera_test.cpp
    daylight_test.cpp
    geometry_test.cpp
    kernels_test.cpp
    time_lapse_test.cpp
    voting_test.cpp
    weather_test.cpp
  PRIVATE gnomon_estimation gnomon_estimation_kernels gnomon_demo hwy::hwy opencv_imgproc)
