add_subdirectory(daylight)

gnomon_library(gnomon_estimation_kernels SOURCES kernels.cpp PRIVATE hwy::hwy)
target_compile_options(gnomon_estimation_kernels PRIVATE -ffp-contract=off $<$<CONFIG:Release>:-O3>)

gnomon_library(gnomon_estimation
  SOURCES
    estimator.cpp
    histogram.cpp
    light/albedo_map.cpp
    light/ambience.cpp
    light/anchor.cpp
    light/ground_mean.cpp
    light/light_meter.cpp
    light/sampler.cpp
    light/scale.cpp
    light/sky_fit.cpp
    light/sunlit_map.cpp
    light/tracker.cpp
    light/votes.cpp
    light/wall_witness.cpp
    picture/background.cpp
    picture/exposure.cpp
    picture/steadier.cpp
    picture/tone.cpp
    scene/ground_finder.cpp
    scene/placement.cpp
    scene/surfaces.cpp
    scene/view.cpp
    shadows/appearance.cpp
    shadows/casters.cpp
    shadows/compass.cpp
    shadows/detector.cpp
    shadows/shadow_fit.cpp
    shadows/tint.cpp
    view_estimator.cpp
    view_report.cpp
  PUBLIC gnomon_camera_types gnomon_daylight
  PRIVATE gnomon_estimation_kernels opencv_imgproc)
target_compile_options(gnomon_estimation PRIVATE $<$<CONFIG:Release>:-O3 -fno-trapping-math>)
