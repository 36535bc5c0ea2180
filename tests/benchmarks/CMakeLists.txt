gnomon_program(gnomon-bench
  SOURCES main.cpp pipeline_bench.cpp
  PRIVATE gnomon_cli_support gnomon_demo gnomon_base gnomon_pipeline opencv_calib3d opencv_imgproc opencv_video)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise.

if(GNOMON_TESTS)
  gnomon_program(stereo_accuracy
    SOURCES stereo_accuracy.cpp
    PRIVATE gnomon_pictures gnomon_stereo opencv_calib3d opencv_imgproc)
  set_target_properties(stereo_accuracy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endif()
