gnomon_test(analysis_test
  SOURCES bench_test.cpp export_test.cpp pictures_test.cpp programs_test.cpp
  PRIVATE absl::strings gnomon_analysis gnomon_test_processes nlohmann_json::nlohmann_json PkgConfig::panorama_formats)
set_target_properties(analysis_test PROPERTIES UNITY_BUILD ON)
target_compile_definitions(analysis_test
  PRIVATE GNOMON_THREE_JS_PAGE="${PROJECT_SOURCE_DIR}/examples/threejs/index.html")
add_dependencies(analysis_test gnomon gnomon-bench gnomond)
