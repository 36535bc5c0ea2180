gnomon_library(gnomon_camera_commands
  SOURCES calibrate_command.cpp commands.cpp curve_command.cpp devices_command.cpp record_command.cpp
          scene_command.cpp
  PRIVATE gnomon_camera gnomon_cli_support gnomon_pipeline nlohmann_json::nlohmann_json yaml-cpp)
set_source_files_properties(commands.cpp devices_command.cpp PROPERTIES COMPILE_OPTIONS -O0)  # Slow to optimise.
