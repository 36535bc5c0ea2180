gnomon_test(estimation_test
  SOURCES
    camera_test.cpp
    daylight_test.cpp
    days_test.cpp
    filter_test.cpp
    geometry_test.cpp
    kernels_test.cpp
    measurements_test.cpp
    photometry_test.cpp
    segmenter_test.cpp
    self_calibration_test.cpp
    stages_test.cpp
    still_shadows_test.cpp
    turning_test.cpp
    uncertainty_test.cpp
    voting_test.cpp
    weather_test.cpp
  PRIVATE gnomon_estimation gnomon_estimation_kernels gnomon_demo gnomon_depth_maps gnomon_pipeline hwy::hwy opencv_imgproc)
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(estimation_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5)
endif()
