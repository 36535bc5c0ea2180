# Scratch folders, child processes and the real daemon, for any suite.
gnomon_library(gnomon_test_processes SOURCES support/process.cpp support/scratch.cpp PRIVATE gnomon_files)
target_compile_definitions(gnomon_test_processes PRIVATE GNOMON_PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
