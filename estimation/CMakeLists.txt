add_subdirectory(daylight)

# What the compositor shares; geometry/ray_marching.h goes with it.
gnomon_library(gnomon_depth_maps SOURCES geometry/hole_filling.cpp PUBLIC Eigen3::Eigen opencv_core)

gnomon_library(gnomon_estimation_kernels SOURCES kernels.cpp shadows/convolution_kernel.cpp PRIVATE hwy::hwy)
target_compile_options(gnomon_estimation_kernels PRIVATE -ffp-contract=off $<$<CONFIG:Release>:-O3>)
# Highway reads each of these once for every target.
set_source_files_properties(shadows/convolution_kernel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

gnomon_library(gnomon_estimation
  SOURCES
    background/background.cpp
    background/background_stages.cpp
    background/background_turn.cpp
    estimator.cpp
    geometry/camera_residuals.cpp
    geometry/camera_solver.cpp
    geometry/figure_tracks.cpp
    geometry/figures.cpp
    geometry/ground_camera.cpp
    geometry/ground_finder.cpp
    geometry/pose_estimator.cpp
    geometry/robust_fit.cpp
    geometry/self_calibration.cpp
    geometry/skyline.cpp
    geometry/surfaces.cpp
    geometry/survey_geometry.cpp
    geometry/vanishing_points.cpp
    illumination/albedo_map.cpp
    illumination/ambient_terms.cpp
    illumination/ground_mean.cpp
    illumination/histogram.cpp
    illumination/illumination_filter.cpp
    illumination/measure_scale.cpp
    illumination/measure_shadows.cpp
    illumination/measure_still_shadows.cpp
    illumination/measurements/consensus.cpp
    illumination/measurements/grey_card.cpp
    illumination/measurements/ground.cpp
    illumination/measurements/priors.cpp
    illumination/measurements/shade.cpp
    illumination/measurements/sky.cpp
    illumination/measurements/sky_shape.cpp
    illumination/measurements/walls.cpp
    illumination/review_albedos.cpp
    illumination/sampler.cpp
    illumination/shadow_look.cpp
    illumination/sunlit_map.cpp
    illumination/track_light.cpp
    illumination/votes.cpp
    illumination/weather.cpp
    learned_scene.cpp
    photometry/curve_estimator.cpp
    photometry/curve_family.cpp
    photometry/exposure.cpp
    photometry/glare.cpp
    photometry/infer_camera.cpp
    photometry/noise_profile.cpp
    photometry/response_table.cpp
    report.cpp
    report_maps.cpp
    report_place.cpp
    scene_state.cpp
    shadows/casters.cpp
    shadows/changed_regions.cpp
    shadows/convolution.cpp
    shadows/depth_labeller.cpp
    shadows/label_pixels.cpp
    shadows/mover_map.cpp
    shadows/segmenter.cpp
    shadows/segmenter_input.cpp
    shadows/segmenter_network.cpp
    shadows/shadow_reach.cpp
    shadows/still_edges.cpp
    shadows/still_shadows.cpp
    shadows/tint.cpp
    stabilization/follow_turn.cpp
    stabilization/stabilize.cpp
    stabilization/stabilizer.cpp
    stabilization/warp.cpp
    sun/figure_shadows.cpp
    sun/locate_sun.cpp
    sun/shadow_fit.cpp
    sun/sun_direction.cpp
    uncertainty.cpp
    view_keeper.cpp
  PUBLIC gnomon_camera_types gnomon_daylight
  PRIVATE fmt::fmt gnomon_depth_maps gnomon_estimation_kernels gnomon_remap opencv_imgproc)
# Many small files that all read Eigen: in batches they compile in a quarter of the time.
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(gnomon_estimation PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
endif()
set(weights ${CMAKE_CURRENT_SOURCE_DIR}/shadows/segmenter.weights)
set_source_files_properties(shadows/segmenter_network.cpp PROPERTIES
  COMPILE_DEFINITIONS GNOMON_SEGMENTER_WEIGHTS="${weights}" OBJECT_DEPENDS ${weights})
target_compile_options(gnomon_estimation PRIVATE $<$<CONFIG:Release>:-O3 -fno-trapping-math>)
