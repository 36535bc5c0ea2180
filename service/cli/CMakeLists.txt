find_package(CLI11 REQUIRED GLOBAL)

# What the commands here and in the subfolders share with each other and with the other two programs.
gnomon_library(gnomon_cli_support
  SOURCES input.cpp program.cpp
  PUBLIC CLI11::CLI11 gnomon_client gnomon_daylight gnomon_base gnomon_camera gnomon_sources
  PRIVATE gnomon_messages gnomon_pipeline gRPC::gpr spdlog::spdlog)
target_compile_definitions(gnomon_cli_support PRIVATE GNOMON_VERSION="${PROJECT_VERSION}")

add_subdirectory(analysis)

gnomon_library(gnomon_commands
  SOURCES daemon_commands.cpp estimate_command.cpp estimate_text.cpp sun_command.cpp
  PUBLIC gnomon_cli_support
  PRIVATE gnomon_analysis gnomon_camera gnomon_messages gnomon_pictures gnomon_pipeline spdlog::spdlog)

add_subdirectory(camera)

gnomon_program(gnomon
  SOURCES main.cpp
  PRIVATE
    gnomon_analysis
    gnomon_camera_commands
    gnomon_commands
    gnomon_setup)
target_compile_options(gnomon PRIVATE -O0)  # Only flags are parsed here, and CLI11 is slow to optimise.
