gnomon_library(gnomon_camera_commands
  SOURCES calibrate_command.cpp commands.cpp curve_command.cpp devices_command.cpp record_command.cpp
  PRIVATE gnomon_camera gnomon_cli_support nlohmann_json::nlohmann_json)
set_source_files_properties(commands.cpp devices_command.cpp PROPERTIES COMPILE_OPTIONS -O0)  # Slow to optimise.
