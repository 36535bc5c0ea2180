gnomon_library(gnomon_camera_commands
  SOURCES calibrate_command.cpp commands.cpp devices_command.cpp record_command.cpp
  PRIVATE gnomon_camera gnomon_cli_support protobuf::libprotobuf)
set_source_files_properties(commands.cpp PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise.
