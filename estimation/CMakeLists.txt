add_subdirectory(daylight)

# What the compositor shares; geometry/ray_marching.h goes with it.
gnomon_library(gnomon_depth_maps SOURCES geometry/hole_filling.cpp PUBLIC Eigen3::Eigen opencv_core)

gnomon_library(gnomon_estimation_kernels SOURCES kernels.cpp PRIVATE hwy::hwy)
target_compile_options(gnomon_estimation_kernels PRIVATE -ffp-contract=off $<$<CONFIG:Release>:-O3>)

gnomon_library(gnomon_estimation
  SOURCES
    estimator.cpp
    illumination/histogram.cpp
    illumination/albedo_map.cpp
    illumination/ambient_terms.cpp
    illumination/scale_prior.cpp
    illumination/ground_mean.cpp
    illumination/illumination_filter.cpp
    illumination/sampler.cpp
    illumination/scale.cpp
    illumination/sky_fit.cpp
    illumination/sunlit_map.cpp
    illumination/tracker.cpp
    illumination/votes.cpp
    illumination/wall_measurement.cpp
    background/background.cpp
    photometry/exposure.cpp
    stabilization/stabilizer.cpp
    photometry/response_table.cpp
    geometry/ground_finder.cpp
    geometry/pose_estimator.cpp
    geometry/surfaces.cpp
    geometry/ground_camera.cpp
    shadows/appearance.cpp
    shadows/casters.cpp
    sun/sun_direction.cpp
    shadows/detector.cpp
    sun/shadow_fit.cpp
    shadows/tint.cpp
    view_estimator.cpp
    view_report.cpp
  PUBLIC gnomon_camera_types gnomon_daylight
  PRIVATE gnomon_estimation_kernels opencv_imgproc)
target_compile_options(gnomon_estimation PRIVATE $<$<CONFIG:Release>:-O3 -fno-trapping-math>)
