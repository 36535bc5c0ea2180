# Scratch folders, child processes and the real daemon, for any suite.
gnomon_library(gnomon_test_processes SOURCES support/process.cpp support/scratch.cpp PRIVATE gnomon_base)
target_compile_definitions(gnomon_test_processes PRIVATE GNOMON_PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

gnomon_library(gnomon_test_service
  SOURCES support/fixtures.cpp support/pusher.cpp
  PUBLIC gnomon_client gnomon_demo gnomon_messages gnomon_pictures gnomon_test_processes
  PRIVATE gnomon_proto_grpc)
target_compile_definitions(gnomon_test_service
  PUBLIC GNOMON_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" GNOMON_BUILD_FOLDER="${PROJECT_BINARY_DIR}")

gnomon_program(example-subscriber SOURCES ${PROJECT_SOURCE_DIR}/examples/cpp/subscriber.cpp PRIVATE gnomon_client)

# The parts, within the test's process.
gnomon_test(server_test
  SOURCES messages_test.cpp on_air_test.cpp pipeline_test.cpp camera_session_test.cpp state_files_test.cpp
          streams_test.cpp
  PRIVATE gnomon_daemon gnomon_test_service)

# The programs, as users run them.
gnomon_test(programs_test
  SOURCES cli_test.cpp daemon_test.cpp end_to_end_test.cpp examples_test.cpp http_test.cpp osc_test.cpp
          rig_change_test.cpp tls_test.cpp
  PRIVATE gnomon_test_service gRPC::grpc++)
add_dependencies(programs_test example-subscriber gnomon gnomon-render gnomon_python gnomond)

foreach(suite Access Jobs)
  add_test(NAME SetupPage.${suite}
           COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/setup_page_test.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${suite})
  set_tests_properties(SetupPage.${suite} PROPERTIES TIMEOUT 900)
endforeach()

if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)  # Other projects cannot link an instrumented library.
  add_test(NAME Package.RunsTheDemoAndTheExamplesOutsideTheCheckout
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
  set_tests_properties(Package.RunsTheDemoAndTheExamplesOutsideTheCheckout PROPERTIES TIMEOUT 900)
endif()

# These mostly wait for other processes, so compiling them is the larger cost.
foreach(target example-subscriber gnomon_test_processes gnomon_test_service programs_test server_test)
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()

# Run by hand, and built only when named.
gnomon_program(gnomon-service-bench SOURCES service_benchmark.cpp PRIVATE gnomon_demo gnomon_server spdlog::spdlog)
gnomon_program(gnomon-soak SOURCES soak.cpp PRIVATE gnomon_test_service)
add_dependencies(gnomon-soak gnomon gnomond)
set_target_properties(gnomon-service-bench gnomon-soak PROPERTIES EXCLUDE_FROM_ALL ON)
