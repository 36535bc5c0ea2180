add_subdirectory(demo)

if(GNOMON_TESTS)
  # Random scenes and a model of real cameras, for tests/evaluation and the segmenter's training.
  find_package(embree 3 REQUIRED)
  gnomon_library(gnomon_simulation
    SOURCES simulated_camera.cpp random/ground.cpp random/layout.cpp random/mesh.cpp random/movers.cpp
            random/perez_sky.cpp random/random_scene.cpp random/renderer.cpp random/tracer.cpp random/weather.cpp
    PUBLIC gnomon_estimation opencv_imgproc
    PRIVATE embree gnomon_pictures)
  set_target_properties(gnomon_simulation PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

  gnomon_program(make-examples SOURCES segmenter/make_examples.cpp PRIVATE gnomon_simulation)
  set_target_properties(make-examples PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endif()
