gnomon_test(analysis_test
  SOURCES export_test.cpp pictures_test.cpp
  PRIVATE gnomon_analysis gnomon_test_processes nlohmann_json::nlohmann_json PkgConfig::panorama_formats)
set_target_properties(analysis_test PROPERTIES UNITY_BUILD ON)
